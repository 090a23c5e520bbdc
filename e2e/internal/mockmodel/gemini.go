package mockmodel

import (
	"encoding/json"
	"fmt"
)

// gemini is a request of Google's API, as Gemini CLI makes it.
type gemini struct {
	Tools    []struct{}
	Contents []struct {
		Role  string
		Parts []struct {
			Text             string
			FunctionResponse *struct{ Response json.RawMessage }
		}
	}

	whole bool // the reply is not a stream
}

func (g *gemini) read() (r Request, side string) {
	if g.whole || len(g.Tools) == 0 {
		return r, `{"next_speaker":"user","reasoning":"It has answered."}`
	}
	for _, turn := range g.Contents {
		if turn.Role == "model" {
			r = r.replied()
			continue
		}
		for _, part := range turn.Parts {
			if part.FunctionResponse != nil {
				r.Results = append(r.Results, string(part.FunctionResponse.Response))
			} else {
				r.Texts = append(r.Texts, part.Text)
			}
		}
	}
	return r, ""
}

func (g *gemini) reply(s *stream, step Step) {
	const (
		part = `{"candidates":[{"content":{"role":"model","parts":[%s]}`
		last = part + `,"finishReason":"STOP"}],"usageMetadata":{"promptTokenCount":900,"candidatesTokenCount":30,"totalTokenCount":930}}`
	)
	if g.whole {
		s.w.Header().Set("Content-Type", "application/json")
		_, _ = fmt.Fprintf(s.w, last, `{"text":`+Quote(step.Text)+`}`)
		return
	}
	for word := range words(step.Text) {
		s.data(part+`}]}`, `{"text":`+word+`}`)
	}
	if call := step.Call; call != nil {
		s.data(part+`}]}`, `{"functionCall":{"name":`+Quote(call.Tool)+`,"args":`+call.Input+`}}`)
	}
	s.data(last, `{"text":""}`)
}

func (*gemini) think(s *stream, thought string) {
	s.data(`{"candidates":[{"content":{"role":"model","parts":[{"thought":true,"text":%s}]}}]}`, Quote(thought))
}
