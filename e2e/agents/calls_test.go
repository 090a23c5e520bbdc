package agents

import (
	"fmt"
	"regexp"
	"strings"

	"tiller/e2e/internal/mockmodel"
)

// longCommand does not fit a small pane, and its start says the most.
var longCommand = "touch first-of-many\n" + numberedLines("echo step %d of the script >/dev/null", 14) + "echo 'the last step, whose line is long enough to wrap in a narrow pane' >/dev/null"

func numberedLines(format string, count int) (text string) {
	for n := range count {
		text += fmt.Sprintf(format+"\n", n+1)
	}
	return text
}

// writing returns the call by which the agent makes a file in its project.
func (a *agent) writing(file, text string) *mockmodel.Call {
	path := a.Path(project + "/" + file)
	switch a.kind {
	case claude:
		return call("Write", `{"file_path":%s,"content":%s}`, path, text)
	case copilot:
		return call("create", `{"path":%s,"file_text":%s}`, path, text)
	case gemini, qwen:
		return call("write_file", `{"file_path":%s,"content":%s}`, path, text)
	case opencode:
		return call("write", `{"filePath":%s,"content":%s}`, path, text)
	}
	added := "+" + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n+")
	return call("exec", `text(await tools.apply_patch(%s))`, "*** Begin Patch\n*** Add File: "+file+"\n"+added+"\n*** End Patch")
}

// form returns a call with two questions. The second is a checklist, in the agents that have one.
func (a *agent) form() *mockmodel.Call {
	members := map[*kind][2]string{
		claude: {`"multiSelect":false`, `"multiSelect":true`}, codex: {`"id":"store"`, `"id":"checks"`},
		gemini: {`"type":"choice"`, `"type":"choice","multiSelect":true`}, opencode: {`"multiple":false`, `"multiple":true`},
	}[a.kind]
	input := `{"questions":[
		{` + members[0] + `,"header":"Store","question":"データベースはどれにしますか？","options":[
			{"label":"SQLite","description":"One file, and no server to look after or to pay for."},{"label":"Postgres","description":"A server."}]},
		{` + members[1] + `,"header":"Checks","question":"Which checks should run before each commit is made?","options":[
			{"label":"Lint","description":"Style."},{"label":"Types","description":"The compiler."},{"label":"Tests","description":"All of them."}]}]}`
	return &mockmodel.Call{Tool: a.ask("", "", "").Tool, Input: strings.NewReplacer("\n", "", "\t", "").Replace(input)}
}

// planFile finds the name that Claude Code has chosen for its plan.
var planFile = regexp.MustCompile(`/\S+/plans/\S+\.md`)

// proposePlan puts the agent in its plan mode, and has it ask for a plan's approval.
func (a *agent) proposePlan(steps int) {
	a.T.Helper()
	planText := "# Plan\n\n" + numberedLines("%d. Do the next thing, with care", steps)
	a.send("/plan", "--wait=done")
	switch a.kind {
	case codex:
		a.model.Script(mockmodel.Step{Text: "<proposed_plan>\n" + planText + "</proposed_plan>"})
	case claude:
		a.model.Script(mockmodel.Step{Call: call("ExitPlanMode", `{"plan":"none"}`)}) // the refusal names the file that it wants
		a.send("Think of a plan", "--wait=done")
		file := planFile.FindString(fmt.Sprint(a.model.Requests()))
		a.Write(strings.TrimPrefix(file, a.Home), planText)
		a.model.Script(mockmodel.Step{Call: call("ExitPlanMode", `{}`)})
	case gemini:
		a.model.Script(
			mockmodel.Step{Call: call("write_file", `{"file_path":"plan.md","content":%s}`, planText)},
			mockmodel.Step{Call: call("exit_plan_mode", `{"plan_filename":"plan.md"}`)},
		)
	}
	a.send("Show the plan")
}
