package mockmodel

import (
	"encoding/json"
	"strings"
)

// responses is a request of OpenAI's Responses API, as Codex makes it.
type responses struct {
	Text  output
	Input []struct {
		Type, Role      string
		Content, Output content
	}
}

func (o *responses) read() (r Request, side string) {
	for _, item := range o.Input {
		switch {
		case item.Role == "assistant", strings.HasSuffix(item.Type, "_call"):
			r = r.replied()
		case item.Role == "user":
			r.Texts = append(r.Texts, item.Content.texts()...)
		case strings.HasSuffix(item.Type, "_call_output"):
			r.Results = append(r.Results, item.Output.text())
		}
	}
	return r, o.Text.filled()
}

func (*responses) reply(s *stream, step Step) {
	response := newID("resp_")
	s.event("response.created", `"response":{"id":%s}`, response)
	if step.Text != "" {
		const message = `"item":{"type":"message","role":"assistant","id":%s,"phase":%q,"content":[%s]}`
		id, phase := newID("msg_"), "final_answer"
		if step.Call != nil {
			phase = "commentary"
		}
		s.event("response.output_item.added", message, id, phase, "")
		for word := range words(step.Text) {
			s.event("response.output_text.delta", `"item_id":%s,"delta":%s`, id, word)
		}
		s.event("response.output_item.done", message, id, phase, `{"type":"output_text","text":`+Quote(step.Text)+`}`)
	}
	if call := step.Call; call != nil {
		kind, field := "custom_tool_call", "input"
		if json.Valid([]byte(call.Input)) {
			kind, field = "function_call", "arguments"
		}
		s.event("response.output_item.done", `"item":{"type":%q,"id":%s,"call_id":%s,"name":%s,%q:%s}`,
			kind, newID("fc_"), newID("call_"), Quote(call.Tool), field, Quote(call.Input))
	}
	s.event("response.completed", `"response":{"id":%s,"usage":{"input_tokens":900,"output_tokens":30,"total_tokens":930}}`, response)
}

func (*responses) think(s *stream, thought string) {
	id := newID("rs_")
	s.event("response.created", `"response":{"id":%s}`, newID("resp_"))
	s.event("response.output_item.added", `"item":{"type":"reasoning","id":%s,"summary":[]}`, id)
	s.event("response.reasoning_summary_text.delta", `"item_id":%s,"summary_index":0,"delta":%s`, id, Quote(thought))
}
