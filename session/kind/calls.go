package kind

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"tiller/session/conversation"
)

// callInput has the fields by which the agents' tools say what they change.
type callInput struct {
	Path      string      `json:"file_path"`
	PathCamel string      `json:"filePath"`
	PathShort string      `json:"path"`
	Notebook  string      `json:"notebook_path"`
	Old       string      `json:"old_string"`
	OldCamel  string      `json:"oldString"`
	OldShort  string      `json:"old_str"`
	OldText   string      `json:"oldText"`
	New       string      `json:"new_string"`
	NewCamel  string      `json:"newString"`
	NewShort  string      `json:"new_str"`
	NewText   string      `json:"newText"`
	Content   string      `json:"content"`
	FileText  string      `json:"file_text"`
	Source    string      `json:"new_source"`
	Edits     []callInput `json:"edits"`
	Patch     string      `json:"patchText"`
	Plan      string      `json:"plan"`
	About     string      `json:"description"`
}

func classOf(tool string) conversation.Class {
	for _, k := range kinds {
		if class, ok := k.vocabulary.tools[tool]; ok {
			return class
		}
		if slices.Contains(k.vocabulary.asking, tool) {
			return conversation.Question
		}
	}
	return conversation.Other
}

// newCall describes a use of a tool whose input is JSON.
func newCall(id, tool string, input json.RawMessage) conversation.Call {
	c := conversation.Call{ID: id, Tool: tool, Class: classOf(tool)}
	c.Key, c.Subject = readCall(input)
	var in callInput
	decode(input, &in)
	switch c.Class {
	case conversation.Command:
		c.Input = c.Subject
	case conversation.Plan:
		c.Input = in.Plan
	case conversation.Delegate:
		c.Subject = cmp.Or(c.Subject, in.About)
	case conversation.Edit:
		if path := cmp.Or(in.Path, in.PathCamel, in.PathShort, in.Notebook); path != "" {
			c.Subject, c.Files, c.Input = path, []string{path}, "--- "+path+"\n+++ "+path+"\n"+in.hunks()
		} else if patch := cmp.Or(in.Patch, c.Subject); strings.HasPrefix(patch, patchStart) {
			describePatch(&c, patch)
		}
	default:
	}
	if c.Input == "" {
		var indented bytes.Buffer
		_ = json.Indent(&indented, input, "", "  ") // a call may have no input
		c.Input = indented.String()
	}
	return c
}

func (in callInput) hunks() string {
	var diff strings.Builder
	for _, edit := range append([]callInput{in}, in.Edits...) {
		removed := cmp.Or(edit.Old, edit.OldCamel, edit.OldShort, edit.OldText)
		added := cmp.Or(edit.New, edit.NewCamel, edit.NewShort, edit.NewText, edit.Content, edit.FileText, edit.Source)
		if removed == "" && added == "" {
			continue
		}
		diff.WriteString("@@\n" + marked("-", removed) + marked("+", added))
	}
	return diff.String()
}

// patchStart begins a patch in the format of OpenAI's models, which more than one agent takes.
const patchStart = "*** Begin Patch"

func describePatch(c *conversation.Call, patch string) {
	c.Class, c.Input = conversation.Edit, patch
	for line := range strings.Lines(patch) {
		for _, mark := range []string{"*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "} {
			if file, ok := strings.CutPrefix(line, mark); ok {
				c.Files = append(c.Files, strings.TrimSpace(file))
			}
		}
	}
	c.Subject = strings.Join(c.Files, " ")
}

// textOf reads content that is either a string or a list of blocks, of which some have a text.
func textOf(content json.RawMessage) string { return strings.Join(textsOf(content), "\n") }

func textsOf(content json.RawMessage) (texts []string) {
	var text string
	if bytes.HasPrefix(content, []byte(`"`)) && decode(content, &text) {
		return []string{text}
	}
	var blocks []struct {
		Text    string `json:"text"`
		Thought bool   `json:"thought"`
	}
	decode(content, &blocks)
	for _, b := range blocks {
		if b.Text != "" && !b.Thought {
			texts = append(texts, b.Text)
		}
	}
	return texts
}

func startsWithAny(text string, starts ...string) bool {
	return slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(text, start) })
}
