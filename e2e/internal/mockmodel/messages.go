package mockmodel

import "cmp"

// messages is a request of Anthropic's API, as Claude Code makes it.
type messages struct {
	Model    string
	Tools    []struct{}
	Output   output `json:"output_config"`
	Messages []struct {
		Role    string
		Content content
	}
}

func (m *messages) read() (r Request, side string) {
	if side = m.Output.filled(); side != "" || len(m.Tools) == 0 {
		return r, cmp.Or(side, title)
	}
	for _, message := range m.Messages {
		switch message.Role {
		case "assistant":
			r = r.replied()
		case "user":
			r.Texts = append(r.Texts, message.Content.texts()...)
			for _, b := range message.Content {
				if b.Type == "tool_result" {
					r.Results = append(r.Results, b.Content.text())
				}
			}
		}
	}
	return r, ""
}

func (m *messages) begin(s *stream) {
	s.event("message_start", `"message":{"id":%s,"type":"message","role":"assistant","model":%s,"content":[],"usage":{"input_tokens":900,"output_tokens":1}}`,
		newID("msg_"), Quote(m.Model))
}

func (m *messages) reply(s *stream, step Step) {
	m.begin(s)
	index, reason := 0, "end_turn"
	if step.Text != "" {
		s.event("content_block_start", `"index":0,"content_block":{"type":"text","text":""}`)
		for word := range words(step.Text) {
			s.event("content_block_delta", `"index":0,"delta":{"type":"text_delta","text":%s}`, word)
		}
		s.event("content_block_stop", `"index":0`)
		index++
	}
	if call := step.Call; call != nil {
		s.event("content_block_start", `"index":%d,"content_block":{"type":"tool_use","id":%s,"name":%s,"input":{}}`, index, newID("toolu_"), Quote(call.Tool))
		s.event("content_block_delta", `"index":%d,"delta":{"type":"input_json_delta","partial_json":%s}`, index, Quote(call.Input))
		s.event("content_block_stop", `"index":%d`, index)
		reason = "tool_use"
	}
	s.event("message_delta", `"delta":{"stop_reason":%q},"usage":{"output_tokens":30}`, reason)
	s.event("message_stop", "")
}

func (m *messages) think(s *stream, thought string) {
	m.begin(s)
	s.event("content_block_start", `"index":0,"content_block":{"type":"thinking","thinking":""}`)
	s.event("content_block_delta", `"index":0,"delta":{"type":"thinking_delta","thinking":%s}`, Quote(thought))
}
