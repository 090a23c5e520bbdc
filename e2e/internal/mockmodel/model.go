// Package mockmodel is a scripted model on loopback, for real agents to talk to.
// It speaks four APIs: Anthropic Messages, OpenAI Responses, Gemini and Chat
// Completions. Each request of an agent's main loop takes the script's next
// step. Side requests, such as for a title, get a canned reply and take none.
package mockmodel

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// Step is one reply of the model.
type Step struct {
	Text  string
	Call  *Call         // a step without one ends the turn
	Delay time.Duration // of thought, before the reply
	// Think makes it begin a thought with this heading, and then say nothing more until the agent hangs up.
	Think string
	Hang  bool // it never replies, until the agent hangs up
	// Limited refuses this request and every later one as over a rate limit, until the next Script.
	Limited bool
}

// Call is a use of one of the agent's tools.
type Call struct {
	Tool  string
	Input string // a JSON object or, for a free-form tool, any other text
}

// Request is what was new in a request of the main loop: what followed the model's last reply.
type Request struct {
	Texts   []string // the user's, and those that the agent adds in the user's name
	Results []string // of tools
	Earlier []string // the Texts of the conversation before that
}

// replied moves on past a reply of the model.
func (r Request) replied() Request { return Request{Earlier: append(r.Earlier, r.Texts...)} }

// Model is a running server.
type Model struct {
	URL string

	mu       sync.Mutex
	script   []Step
	requests []Request
	lastBody []byte
	hanging  int
}

// api is one wire format.
type api interface {
	// read returns what is new in a decoded request, or else the reply to a side request.
	read() (request Request, side string)
	reply(s *stream, step Step)
	think(s *stream, thought string)
}

const title = "Shop upkeep"

// Start serves until the test ends.
func Start(t testing.TB) *Model {
	m := &Model{}
	server := httptest.NewServer(http.HandlerFunc(m.serve))
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	m.URL = server.URL
	return m
}

// Script replaces the steps to come. After the last, each reply is a numbered acknowledgement.
func (m *Model) Script(steps ...Step) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.script = steps
}

// Requests returns those of the main loop so far.
func (m *Model) Requests() []Request {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.requests)
}

// LastBody returns the whole of the last of them, with its instructions and tools.
func (m *Model) LastBody() string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return string(m.lastBody)
}

// Hanging reports whether an agent is waiting on a step that hangs.
func (m *Model) Hanging() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.hanging > 0
}

func (m *Model) next(request Request, body []byte) (step Step) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.lastBody = body
	if m.requests = append(m.requests, request); len(m.script) == 0 {
		return Step{Text: fmt.Sprintf("Noted, as request %d.", len(m.requests))}
	}
	if step = m.script[0]; !step.Limited {
		m.script = m.script[1:]
	}
	return step
}

func (m *Model) countHanging(change int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.hanging += change
}

func apiAt(path string) api {
	switch {
	case strings.HasSuffix(path, "/messages"):
		return &messages{}
	case strings.HasSuffix(path, "/responses"):
		return &responses{}
	case strings.HasSuffix(path, "/chat/completions"):
		return &chat{}
	case strings.HasSuffix(path, ":streamGenerateContent"):
		return &gemini{}
	case strings.HasSuffix(path, ":generateContent"):
		return &gemini{whole: true}
	}
	return nil
}

func (m *Model) serve(w http.ResponseWriter, r *http.Request) {
	format := apiAt(r.URL.Path)
	body, err := io.ReadAll(r.Body) // to its end, or a hang-up would go unnoticed
	if format == nil || err != nil {
		http.NotFound(w, r)
		return
	}
	if err := json.Unmarshal(body, format); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	request, side := format.read()
	step := Step{Text: side}
	if side == "" {
		step = m.next(request, body)
	}
	if step.Limited {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(http.StatusTooManyRequests)
		_, _ = io.WriteString(w, `{"error":{"type":"rate_limit_error","code":"rate_limit_exceeded","message":"Rate limit reached for requests"}}`)
		return
	}
	thought := time.After(step.Delay)
	if step.Hang {
		thought = nil
		m.countHanging(1)
		defer m.countHanging(-1)
	}
	select {
	case <-thought:
		w.Header().Set("Content-Type", "text/event-stream")
		if step.Think != "" {
			format.think(&stream{w}, "**"+step.Think+"**\n\nThis needs care.")
			<-r.Context().Done()
			return
		}
		format.reply(&stream{w}, step)
	case <-r.Context().Done():
	}
}
