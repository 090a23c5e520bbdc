package kind

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"tiller/session/conversation"
)

// opencodeSession follows one session's messages, in order. Their rows are
// updated in place, so each is read again until it can change no more.
type opencodeSession struct {
	id    string
	out   emitter
	after opencodeRow // the last message that can change no more
	told  map[string]bool
}

type opencodeRow struct {
	id      string
	created int64
	data    []byte
}

func (r *opencodeRow) fields() []any { return []any{&r.id, &r.created, &r.data} }

type opencodeMessage struct {
	Role    string          `json:"role"`
	Model   string          `json:"modelID"`
	Finish  string          `json:"finish"`
	Summary json.RawMessage `json:"summary"` // true for a compaction's
	Cost    float64         `json:"cost"`
	Time    struct{ Completed int64 }
	Tokens  struct {
		Input, Output, Reasoning int64
		Cache                    struct{ Read, Write int64 }
	}
	Error struct {
		Name string
		Data struct{ Message string }
	}
}

type opencodePart struct {
	Type      string `json:"type"`
	Text      string `json:"text"`
	Synthetic bool   `json:"synthetic"`
	Tool      string `json:"tool"`
	Time      struct{ End int64 }
	State     struct {
		Status, Output, Error string
		Input                 json.RawMessage
		Metadata              struct{ Exit json.RawMessage }
		Time                  struct{ End int64 }
	}
}

// opencodePage is how many messages are in memory at once.
const opencodePage = 32

func (s *opencodeSession) read(ctx context.Context, db *sql.DB, tell func(conversation.Event)) error {
	s.out.tell = tell
	for {
		rows, err := queryAll(ctx, db, (*opencodeRow).fields,
			`SELECT id, time_created, iif(length(data) > ?, '{}', data) FROM message
			WHERE session_id = ? AND (time_created, id) > (?, ?) ORDER BY time_created, id LIMIT ?`,
			maxLine, s.id, s.after.created, s.after.id, opencodePage)
		if err != nil || len(rows) == 0 {
			return err
		}
		messages, lastReply := make([]opencodeMessage, len(rows)), -1
		for i, row := range rows {
			decode(row.data, &messages[i])
			if messages[i].Role == "assistant" {
				lastReply = i
			}
		}
		for i, row := range rows {
			// A reply whose process was killed is never completed, but a later one shows that it is over.
			passed := i < lastReply || i == 0 && len(rows) == opencodePage
			over, err := s.readMessage(ctx, db, row, &messages[i], passed)
			if err != nil || !over && i == 0 {
				return err
			}
			if !over {
				break
			}
			s.after, s.told = opencodeRow{id: row.id, created: row.created}, nil
		}
	}
}

func (s *opencodeSession) readMessage(ctx context.Context, db *sql.DB, row opencodeRow, m *opencodeMessage, passed bool) (over bool, err error) {
	parts, err := queryAll(ctx, db, (*opencodeRow).fields,
		"SELECT id, time_created, data FROM part WHERE message_id = ? AND length(data) <= ? ORDER BY id", row.id, maxLine)
	if err != nil {
		return false, err
	}
	return s.tell(row, m, parts, passed), nil
}

// tell tells what is new in a message, and reports whether it can change no more.
func (s *opencodeSession) tell(row opencodeRow, m *opencodeMessage, parts []opencodeRow, passed bool) (over bool) {
	s.at(row.created)
	if m.Role != "assistant" {
		return s.prompt(parts) || passed
	}
	over = passed || m.Time.Completed != 0
	compaction := string(m.Summary) == "true"
	called, denied := false, false
	for _, row := range parts {
		var part opencodePart
		if !decode(row.data, &part) || compaction {
			continue
		}
		unready := part.Type == "text" && part.Time.End == 0 || part.State.Status == "pending"
		if unready && !over {
			return false // what follows waits, so that the order is that of a later reading
		}
		s.at(row.created)
		if part.Type == "text" && !part.Synthetic && s.first(row.id) {
			s.out.emit(conversation.Event{Kind: conversation.Said, Text: part.Text})
		} else if part.Type == "tool" {
			s.step(row.id, &part)
			called, denied = true, denied || part.denied()
		}
	}
	if !over {
		return false
	}
	s.at(m.Time.Completed)
	s.spend(row, m)
	switch {
	case compaction:
		s.out.compacted()
	case denied || m.Error.Name == "MessageAbortedError":
		s.out.emit(ended(conversation.Interrupted, ""))
	case m.Error.Name != "":
		s.out.emit(ended(conversation.Failed, cmp.Or(m.Error.Data.Message, m.Error.Name)))
	case !called && m.Finish != "" && m.Finish != "unknown":
		s.out.emit(ended(conversation.Done, ""))
	}
	return true
}

func (s *opencodeSession) at(millis int64) {
	if !unixOrZero(millis / 1000).IsZero() {
		s.out.now = time.UnixMilli(millis).UTC()
	}
}

func (s *opencodeSession) first(key string) bool {
	if s.told == nil {
		s.told = map[string]bool{}
	}
	first := !s.told[key]
	s.told[key] = true
	return first
}

// prompt reports whether a user's message has one. Its parts are written after it.
func (s *opencodeSession) prompt(parts []opencodeRow) bool {
	for _, row := range parts {
		var part opencodePart
		if decode(row.data, &part) && part.Type == "text" && !part.Synthetic {
			s.out.emit(conversation.Event{Kind: conversation.Prompted, Text: part.Text})
			return true
		}
	}
	return false
}

func (p *opencodePart) denied() bool {
	return startsWithAny(p.State.Error, "The user rejected permission", "The user dismissed")
}

func (s *opencodeSession) step(id string, part *opencodePart) {
	state := part.State
	if s.first(id) {
		s.out.emit(conversation.Event{Kind: conversation.Called, Call: newCall(id, part.Tool, state.Input)})
	}
	if state.Status != "completed" && state.Status != "error" || !s.first("result "+id) {
		return
	}
	result := conversation.Result{CallID: id, Outcome: conversation.Done, Output: state.Output + state.Error}
	exit := string(state.Metadata.Exit)
	switch {
	case part.denied(), state.Error == "Tool execution aborted", exit == "null" && strings.Contains(state.Output, "User aborted"):
		result.Outcome = conversation.Interrupted
	case state.Status == "error", exit != "" && exit != "0":
		result.Outcome = conversation.Failed
	}
	s.at(state.Time.End)
	s.out.emit(conversation.Event{Kind: conversation.Returned, Result: result})
}

func (s *opencodeSession) spend(row opencodeRow, m *opencodeMessage) {
	t := m.Tokens
	tokens := conversation.Tokens{Input: t.Input, CacheRead: t.Cache.Read, CacheWrite: t.Cache.Write, Output: t.Output + t.Reasoning}
	if tokens.Total() > 0 {
		// A fork's copy has a new id, and the same times.
		id := fmt.Sprint(row.created, m.Time.Completed, tokens)
		s.out.emit(conversation.Event{Kind: conversation.Replied, Reply: conversation.Reply{ID: id, Model: m.Model, Tokens: tokens, Cost: m.Cost}})
	}
}
