package kind

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"sync"

	"tiller/config/plain"
	"tiller/detect"
)

// The most of a file's new text that a request carries, which is about what an inbox shows.
const (
	excerptLines = 40
	excerptRunes = 2000
)

// shellTools are matched whole, since a tool of an MCP server may have "exec" in its name and a "command" that is none.
var shellTools = []string{"bash", "shell", "exec", "exec_command", "run_shell_command"}

// editTools change the file that is their subject.
var editTools = []string{"write", "edit", "multiedit", "apply_patch", "write_file", "replace"}

var patchedFile = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)`)
})

// readRequest adds what is needed to show a request for permission without its dialog.
func (p *hookPayload) readRequest(s *detect.Step) {
	var call struct {
		Type    string `json:"type"`
		Content string `json:"content"`
		Old     string `json:"old_string"`
		New     string `json:"new_string"`
		Diff    string `json:"fileDiff"`
	}
	input, tool := p.Input, p.Tool
	if input == nil {
		input = p.Details
	}
	_ = json.Unmarshal(input, &call) // an input of another shape has no excerpt
	if p.Input == nil {
		tool = call.Type
	}
	s.Shell, s.Edit = slices.Contains(shellTools, strings.ToLower(tool)), slices.Contains(editTools, strings.ToLower(tool))
	_, subject := readCall(input)
	if s.Edit {
		change := cmp.Or(call.Diff, marked("+ ", call.Content), marked("- ", call.Old)+marked("+ ", call.New))
		if files := patchedFile().FindAllStringSubmatch(subject, -1); files != nil {
			var paths []string
			for _, file := range files {
				paths = append(paths, file[1])
			}
			change, subject = strings.TrimPrefix(subject, "*** Begin Patch\n"), strings.Join(paths, "\n")
		}
		s.Excerpt = startOf(change)
	}
	s.Subject = detect.NewStep(s.Source, s.Event, "", subject, "").Subject
}

func marked(mark, text string) string {
	var b strings.Builder
	for line := range strings.Lines(text) {
		b.WriteString(mark + strings.TrimSuffix(line, "\n") + "\n")
	}
	return b.String()
}

func startOf(text string) string {
	text = strings.TrimSuffix(text, "\n")
	lines := strings.SplitN(text, "\n", excerptLines+1)
	runes := []rune(strings.Join(lines[:min(len(lines), excerptLines)], "\n"))
	start := string(runes[:min(len(runes), excerptRunes)])
	if start != text {
		start += "\n…"
	}
	return plain.Spaced(start)
}
