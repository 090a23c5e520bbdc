package session

import (
	"strings"
	"sync"
	"time"

	"tiller/detect"
	"tiller/ptyio/keeper"
	"tiller/session/internal/term"
	"tiller/session/kind"
)

// refusalTime is how soon an agent exits that was asked to resume an empty conversation.
const refusalTime = 20 * time.Second

// loadTime is how long a prompt waits for a stored conversation to show, since that may be empty.
const loadTime = 30 * time.Second

// conversation follows an agent from one conversation to the next.
type conversation struct {
	mu    sync.Mutex
	known kind.Conversation
	// doubtedAt is when a run was asked to resume one that may be empty, if it was.
	doubtedAt time.Time
	// blank is kind.Loading's test until the run has loaded its conversation, and blankSince when it first held up a prompt.
	blank      func(screen string) bool
	blankSince time.Time
}

func (c *conversation) get() kind.Conversation {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.known
}

func (c *conversation) open(p kind.Plan) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.known, c.doubtedAt = p.Conversation, time.Time{}
	c.blank, c.blankSince = kind.Loading(p.Argv), time.Time{}
	if p.Outcome == kind.Same && !p.Conversation.Begun {
		c.doubtedAt = time.Now()
	}
}

// loading reports whether an agent that shows its composer has yet to open the conversation that it was given.
func (c *conversation) loading(s term.Snapshot) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.blank == nil {
		return false
	}
	if c.blankSince.IsZero() {
		c.blankSince = time.Now()
	}
	var screen strings.Builder
	for _, line := range s.Screen.Lines {
		screen.WriteString(line.Text + "\n")
	}
	scrolled := s.Row > s.Screen.Cursor.Y
	if scrolled || time.Since(c.blankSince) > loadTime || !c.blank(screen.String()) {
		c.blank = nil
	}
	return c.blank != nil
}

func (c *conversation) begin() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.known.Begun = true
}

// pair takes the follower's word, which is believed over all else.
func (c *conversation) pair(found kind.Conversation) (changed bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	old := c.known
	c.known = old.Then(found)
	return c.known != old
}

// noteHook reports whether a hook is of the agent's own conversation.
func (c *conversation) noteHook(h kind.Hook, midTurn bool) (own, changed bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	old, event := c.known, h.Step.Event
	// In a turn, another conversation is that of an agent which this one has started.
	nested := old.ID != "" && old.Begun && midTurn
	opens := event == detect.StepSession || event == detect.StepPrompt || old.ID == ""
	if h.Session != old.ID && kind.ValidID(h.Session) && opens && !nested {
		c.known = old.Then(kind.Conversation{ID: h.Session})
	}
	if event != detect.StepSession && event != detect.StepOther {
		c.known.Begun = true
	}
	return h.Session == "" || h.Session == c.known.ID, c.known != old
}

// close reads an agent's last screen, and reports whether it has refused to resume.
func (c *conversation) close(argv []string, screen string, exit keeper.Exit) (refused bool) {
	program := kind.Conversing(argv)
	if program == nil {
		return false
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if id := program.PrintedID(screen); id != "" {
		c.known = c.known.Then(kind.Conversation{ID: id, Begun: true})
	}
	failed := exit.Code != nil && *exit.Code != 0
	return failed && !c.known.Begun && time.Since(c.doubtedAt) < refusalTime
}
