package mockmodel

// chat is a request of the Chat Completions API, as OpenCode makes it.
type chat struct {
	Tools    []struct{}
	Messages []struct {
		Role    string
		Content content
	}
}

func (c *chat) read() (r Request, side string) {
	if len(c.Tools) == 0 {
		return r, title
	}
	for _, message := range c.Messages {
		switch message.Role {
		case "assistant":
			r = r.replied()
		case "user":
			r.Texts = append(r.Texts, message.Content.texts()...)
		case "tool":
			r.Results = append(r.Results, message.Content.text())
		}
	}
	return r, ""
}

func (*chat) reply(s *stream, step Step) {
	const chunk = `{"id":%s,"object":"chat.completion.chunk","choices":[{"index":0,`
	id, reason := newID("chatcmpl-"), "stop"
	for word := range words(step.Text) {
		s.data(chunk+`"delta":{"role":"assistant","content":%s}}]}`, id, word)
	}
	if call := step.Call; call != nil {
		s.data(chunk+`"delta":{"role":"assistant","tool_calls":[{"index":0,"id":%s,"type":"function","function":{"name":%s,"arguments":%s}}]}}]}`,
			id, newID("call_"), Quote(call.Tool), Quote(call.Input))
		reason = "tool_calls"
	}
	s.data(chunk+`"delta":{},"finish_reason":%q}],"usage":{"prompt_tokens":900,"completion_tokens":30,"total_tokens":930}}`, id, reason)
	s.data("[DONE]")
}

func (*chat) think(s *stream, thought string) {
	s.data(`{"id":%s,"object":"chat.completion.chunk","choices":[{"index":0,"delta":{"role":"assistant","reasoning_content":%s}}]}`, newID("chatcmpl-"), Quote(thought))
}
