package mockmodel

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"iter"
	"net/http"
	"strings"
	"time"
)

// wordGap paces a reply, so that an agent draws it piece by piece as it would a real one.
const wordGap = 15 * time.Millisecond

// stream writes server-sent events. A failed write means that the agent hung up, as it may.
type stream struct{ w http.ResponseWriter }

// data sends an event that has no name.
func (s *stream) data(format string, args ...any) {
	_, _ = fmt.Fprintf(s.w, "data: "+format+"\n\n", args...)
	_ = http.NewResponseController(s.w).Flush()
}

// event sends an object whose type is the event's name, with further members.
func (s *stream) event(name, members string, args ...any) {
	_, _ = fmt.Fprintf(s.w, "event: %s\n", name)
	if members != "" {
		members = "," + members
	}
	s.data(`{"type":"`+name+`"`+members+`}`, args...)
}

// words yields a text's words at a model's pace, each as a JSON string.
func words(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for word := range strings.SplitAfterSeq(text, " ") {
			if word != "" && !yield(Quote(word)) {
				return
			}
			time.Sleep(wordGap)
		}
	}
}

// Quote returns a text as a JSON string.
func Quote(text string) string {
	quoted, _ := json.Marshal(text) // a string always can be
	return string(quoted)
}

func newID(prefix string) string { return Quote(prefix + rand.Text()) }

// content is a string or a list of blocks, as three of the APIs allow.
type content []block

type block struct {
	Type, Text string
	Content    content // of a tool's result
}

func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] != '"' {
		return json.Unmarshal(data, (*[]block)(c))
	}
	*c = content{{Type: "text"}}
	return json.Unmarshal(data, &(*c)[0].Text)
}

func (c content) texts() (texts []string) {
	for _, b := range c {
		if b.Text != "" {
			texts = append(texts, b.Text)
		}
	}
	return texts
}

func (c content) text() string { return strings.Join(c.texts(), "\n") }

// output is how a request asks for JSON of a given shape, which only side requests do.
type output struct {
	Format struct {
		Schema struct{ Properties map[string]struct{} }
	}
}

// filled returns an object of that shape, or nothing if none was asked for.
func (o output) filled() string {
	var members []string
	for name := range o.Format.Schema.Properties {
		members = append(members, Quote(name)+":"+Quote(title))
	}
	if members == nil {
		return ""
	}
	return "{" + strings.Join(members, ",") + "}"
}
