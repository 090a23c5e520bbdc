package workflow

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"tiller/config/plain"
	"tiller/session/workflow/internal/shell"
)

// check reports what is wrong between the parts of a workflow.
func (w *Workflow) check() {
	w.checkCycles()
	for _, c := range w.preflight {
		w.checkCommand(c.command)
		w.checkTemplates(c.command, nil)
	}
	for _, s := range w.steps {
		w.checkStep(s)
	}
}

// texts returns all that templates are filled into for a step.
func (w *Workflow) texts(s *step) []text {
	a := w.agentOf(s)
	return []text{s.task, a.task, a.role, s.command, s.branch, s.baseBranch, s.path, w.placeOf(s).cwd, s.verify.value}
}

// Variables lists the names that a run needs values for.
func (w *Workflow) Variables() []string {
	var texts []text
	for _, c := range w.preflight {
		texts = append(texts, c.command)
	}
	for _, s := range w.steps {
		texts = append(texts, w.texts(s)...)
	}
	names := []string{}
	for _, t := range texts {
		for _, template := range templatesOf(t) {
			if _, ofStep := template.step(); !ofStep {
				names = append(names, template.name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func suggest[T any](word string, known map[string]T, advice string) string {
	return plain.Suggest(word, slices.Collect(maps.Keys(known)), advice)
}

func (w *Workflow) checkStep(s *step) {
	src := w.source
	for _, d := range s.dependsOn {
		if w.byName[d.value] == nil {
			src.errorf(d.line, "step %.80q depends on the unknown step %.80q%s", s.name.value, d.value, suggest(d.value, w.byName, "add it, or remove the dependency"))
		}
	}
	if s.agent.line != 0 && w.agents[s.agent.value] == nil {
		src.errorf(s.agent.line, "step %.80q names the unknown agent %.80q%s", s.name.value, s.agent.value, suggest(s.agent.value, w.agents, "add it under agents"))
	}
	upstream := w.upstream(s)
	if dir := w.placeOf(s).workdir; dir.line != 0 && w.paths[dir.value] == (namedPath{}) && (!upstream[dir.value] || w.byName[dir.value].kind != typeWorktree) {
		src.errorf(dir.line, "workdir %.80q is neither in paths nor a worktree step upstream of %.80q%s", dir.value, s.name.value,
			suggest(dir.value, w.paths, "for a plain directory, use cwd"))
	}
	for _, t := range w.texts(s) {
		w.checkTemplates(t, upstream)
	}
	w.checkCommand(s.command)
	switch v := s.verify; {
	case v.kind == verifyCustom:
		w.checkCommand(v.value)
	case s.kind != typeAgent:
	case v.kind == verifyExit && !w.oneShot(s):
		src.report(Warning, v.value.line, "an interactive agent does not exit, so exit_code only checks that it has not failed; set `interactive: false`, or verify something else")
	case v.kind == verifyOutput && !strings.Contains(s.task.value+w.agentOf(s).task.value+w.agentOf(s).role.value, v.value.value):
		src.report(Note, v.value.line, "the task of %.80q does not ask for %.80q, which its answer must hold", s.name.value, v.value.value)
	}
}

// upstream returns the steps that are sure to have ended before one starts.
func (w *Workflow) upstream(s *step) map[string]bool {
	found := map[string]bool{}
	for todo := []*step{s}; len(todo) > 0; todo = todo[1:] {
		for _, d := range todo[0].dependsOn {
			if next := w.byName[d.value]; next != nil && !found[d.value] {
				found[d.value], todo = true, append(todo, next)
			}
		}
	}
	return found
}

func (w *Workflow) checkCycles() {
	done := map[*step]bool{}
	var path []string
	var visit func(*step)
	visit = func(s *step) {
		path = append(path, s.name.value)
		for _, d := range s.dependsOn {
			if at := slices.Index(path, d.value); at >= 0 {
				w.source.errorf(d.line, "dependency cycle: %.400s -> %s; remove one of these dependencies", strings.Join(path[at:], " -> "), d.value)
			} else if next := w.byName[d.value]; next != nil && !done[next] {
				visit(next)
			}
		}
		path, done[s] = path[:len(path)-1], true
	}
	for _, s := range w.steps {
		if !done[s] && w.byName[s.name.value] == s {
			visit(s)
		}
	}
}

// checkTemplates takes a nil upstream for a preflight check.
func (w *Workflow) checkTemplates(t text, upstream map[string]bool) {
	for _, template := range templatesOf(t) {
		problem := ""
		switch name, ofStep := template.step(); {
		case template.filter != "" && template.filter != filterFirstLine:
			problem = "has an unknown filter; the only one is " + filterFirstLine
		case !ofStep:
		case !strings.HasSuffix(template.name, ".output"):
			problem = "is not of the form {{steps.NAME.output}}"
		case w.byName[name] == nil:
			problem = "names an unknown step" + suggest(name, w.byName, "add it, or remove the template")
		case upstream == nil:
			problem = "is in a preflight check, which runs before any step; make the check a step"
		case !upstream[name]:
			problem = "names a step that is not upstream, and so may not have run; add it to dependsOn"
		case w.byName[name].kind == typeCommand && !w.byName[name].captureOutput:
			problem = "names a step whose output is not kept; remove its `captureOutput: false`"
		}
		if problem != "" {
			w.source.errorf(w.source.lineOf(t, template.written), "%.120s %s", template.written, problem)
		}
	}
}

func (w *Workflow) checkCommand(t text) {
	command, templates := slotted(t.value)
	_, err := shell.Bind(command)
	if unsafe, ok := errors.AsType[*shell.UnsafeError](err); ok && unsafe.Slot < len(templates) {
		written := templates[unsafe.Slot].written
		w.source.errorf(w.source.lineOf(t, written), "%.120s would not stay text: it stands %s", written, unsafe.Reason)
	} else if err != nil {
		w.source.errorf(t.line, "values cannot be put into a command that is not valid shell: %v", err)
	} else if _, err := shell.Parse(command); err != nil {
		w.source.report(Warning, t.line, "the command is not valid shell: %v; note that YAML's > joins lines, and | keeps them", err)
	}
}
