package review

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"

	"tiller/config/plain"
	"tiller/session"
	"tiller/session/audit"
	"tiller/session/internal/stamp"
	"tiller/session/internal/steer"
	"tiller/session/wire"
)

const (
	// maxUnsent comments of maxComment bytes fit in one prompt.
	maxUnsent  = 100
	maxComment = 8 << 10
	maxQuote   = 1 << 10
	maxPath    = 1 << 10
	// maxDelivered is how many stay listed after they have reached the agent.
	maxDelivered = 100
)

// comment is saved with its prompt's key before that is queued, so a crash neither loses it nor sends it twice.
type comment struct {
	wire.Comment
	Key string `json:"key,omitempty"`
}

func (c comment) draft() bool    { return c.Status == "" }
func (c comment) onItsWay() bool { return c.Status == wire.Queued || c.Status == wire.Delivering }

func unsent(comments []comment) (n int) {
	for _, c := range comments {
		if c.Status != wire.Delivered {
			n++
		}
	}
	return n
}

func cleanComment(text string) (string, error) {
	text = strings.TrimSpace(plain.Text(text))
	switch {
	case text == "":
		return "", wire.Errorf(wire.CodeBadRequest, "the comment is empty")
	case len(text) > maxComment:
		return "", wire.Errorf(wire.CodeTooLarge, "the comment is over the limit of %d KiB; send it as a prompt", maxComment>>10)
	}
	return text, nil
}

func cleanAnchor(a wire.Anchor) (wire.Anchor, error) {
	switch {
	case len(a.Path) > maxPath:
		return a, wire.Errorf(wire.CodeBadRequest, "the path is over the limit of %d bytes", maxPath)
	case a.Line < 0 || a.Line > 0 && a.Path == "":
		return a, wire.Errorf(wire.CodeBadRequest, "a comment's line counts from 1, and needs a path")
	case a.EndLine != 0 && (a.Line == 0 || a.EndLine < a.Line):
		return a, wire.Errorf(wire.CodeBadRequest, "the lines %d to %d are no range", a.Line, a.EndLine)
	}
	if len(a.Quote) > maxQuote {
		a.Quote = strings.ToValidUTF8(a.Quote[:maxQuote], "") + "…"
	}
	a.Quote = strings.TrimRight(plain.Text(a.Quote), "\n")
	return a, nil
}

// Comments lists an agent's.
func (s *Service) Comments(a *session.Agent) (wire.Comments, error) {
	t, err := s.trackerOf(a)
	if err != nil {
		return wire.Comments{}, err
	}
	list := wire.Comments{Comments: []wire.Comment{}}
	for _, c := range t.record.get().Comments {
		if ticket, found := a.Queue.WithKey(c.Key); found && c.onItsWay() {
			c.take(ticket.Receipt())
		}
		list.Comments = append(list.Comments, c.Comment)
	}
	return list, nil
}

// AddComment returns once the comment is on disk.
func (s *Service) AddComment(a *session.Agent, add wire.AddComment) (c wire.Comment, err error) {
	t, err := s.trackerOf(a)
	if err != nil {
		return c, err
	}
	if c.Text, err = cleanComment(add.Text); err != nil {
		return c, err
	}
	if c.Anchor, err = cleanAnchor(add.Anchor); err != nil {
		return c, err
	}
	defer t.publish()
	err = t.record.update(func(s *stored) error {
		if unsent(s.Comments) >= maxUnsent {
			return wire.Errorf(wire.CodeRefused, "%s has %d comments that have not reached it; send or delete some", t.name(), maxUnsent)
		}
		s.LastComment++
		c.ID, c.CreatedAt = s.LastComment, stamp.Now()
		s.Comments = append(s.Comments, comment{Comment: c})
		return nil
	})
	return c, err
}

// EditComment changes or deletes one, and lists them all.
func (s *Service) EditComment(a *session.Agent, edit wire.EditComment) (wire.Comments, error) {
	t, err := s.trackerOf(a)
	if err != nil {
		return wire.Comments{}, err
	}
	text, err := cleanComment(edit.Text)
	if err != nil && !edit.Delete {
		return wire.Comments{}, err
	}
	err = t.record.update(func(s *stored) error {
		at := slices.IndexFunc(s.Comments, func(c comment) bool { return c.ID == edit.Comment })
		switch {
		case at < 0:
			return wire.Errorf(wire.CodeRefused, "%s has no comment %d; `tiller comment %[1]s` lists them", t.name(), edit.Comment)
		case s.Comments[at].onItsWay():
			return wire.Errorf(wire.CodeRefused, "comment %d is in prompt %d; cancel that with `tiller queue`, and it is a draft again", edit.Comment, s.Comments[at].Prompt)
		case edit.Delete:
			s.Comments = slices.Delete(s.Comments, at, at+1)
		default:
			old := s.Comments[at]
			s.Comments[at] = comment{Comment: wire.Comment{ID: old.ID, Anchor: old.Anchor, Text: text, CreatedAt: old.CreatedAt}}
		}
		return nil
	})
	if err != nil {
		return wire.Comments{}, err
	}
	t.publish()
	return s.Comments(a)
}

// SendComments queues an agent's drafts as one prompt.
func (s *Service) SendComments(ctx context.Context, a *session.Agent, by audit.Actor, until wire.Until) (wire.Prompt, error) {
	t, err := s.trackerOf(a)
	if err != nil {
		return wire.Prompt{}, err
	}
	key := "comments-" + rand.Text()
	var drafts []comment
	err = t.record.update(func(s *stored) error {
		for i, c := range s.Comments {
			if c.draft() {
				s.Comments[i].Key, s.Comments[i].Status, s.Comments[i].Prompt, s.Comments[i].Reason = key, wire.Queued, 0, ""
				drafts = append(drafts, c)
			}
		}
		if len(drafts) == 0 {
			return wire.Errorf(wire.CodeRefused, "%s has no comments to send", t.name())
		}
		return nil
	})
	if err != nil {
		return wire.Prompt{}, err
	}
	ticket, err := t.prompt(wordComments(drafts), by, key, until)
	if err != nil {
		t.noteReceipt(key, wire.Prompt{Status: wire.Failed, Reason: new(err.Error())})
		return wire.Prompt{}, err
	}
	t.noteReceipt(key, ticket.Receipt())
	go t.followPrompt(key, ticket)
	receipt := ticket.Await(ctx, until)
	t.noteReceipt(key, receipt)
	return receipt, nil
}

// prompt queues words, which must never run as a command.
func (t *tracker) prompt(text string, by audit.Actor, key string, until wire.Until) (steer.Ticket, error) {
	if err := steer.CheckUntil(until); err != nil {
		return steer.Ticket{}, err
	}
	return t.agent.Queue.Enqueue(text, steer.Terms{Actor: by, Key: key, NoShell: true, AgentOnly: true, Awaited: until != ""})
}

func (t *tracker) followPrompt(key string, ticket steer.Ticket) {
	select {
	case <-ticket.Settled():
		t.noteReceipt(key, ticket.Receipt())
	case <-t.ctx.Done():
	}
}

// followComments finds out what became of those that the last server had sent.
func (t *tracker) followComments(saved []comment) {
	seen := map[string]bool{}
	for _, c := range saved {
		if !c.onItsWay() || seen[c.Key] {
			continue
		}
		seen[c.Key] = true
		ticket, found := t.agent.Queue.WithKey(c.Key)
		switch {
		case found:
			go t.followPrompt(c.Key, ticket)
		case c.Prompt == 0:
			t.noteReceipt(c.Key, wire.Prompt{Status: wire.Failed, Reason: new("the server was cut off before it was queued")})
		default:
			t.noteReceipt(c.Key, wire.Prompt{ID: c.Prompt, Status: wire.Uncertain, Reason: new("its prompt's receipt was lost; see in the pane whether it arrived")})
		}
	}
}

func (c *comment) take(receipt wire.Prompt) {
	c.Status, c.Prompt, c.Reason = receipt.Status, receipt.ID, ""
	if receipt.Reason != nil {
		c.Reason = *receipt.Reason
	}
	if slices.Contains([]wire.Delivery{wire.Failed, wire.Cancelled, wire.Expired}, c.Status) {
		c.Status, c.Key, c.Prompt, c.Reason = "", "", 0, fmt.Sprintf("its prompt was not sent (%s): %s", c.Status, c.Reason)
	}
}

func (t *tracker) noteReceipt(key string, receipt wire.Prompt) {
	t.record.note(func(s *stored) {
		for i, c := range s.Comments {
			if c.Key == key && c.onItsWay() {
				s.Comments[i].take(receipt)
			}
		}
		for len(s.Comments)-unsent(s.Comments) > maxDelivered {
			at := slices.IndexFunc(s.Comments, func(c comment) bool { return c.Status == wire.Delivered })
			s.Comments = slices.Delete(s.Comments, at, at+1)
		}
	})
	t.publish()
}

func wordComments(comments []comment) string {
	var b strings.Builder
	b.WriteString("Please address these review comments on your changes.\n")
	for i, c := range comments {
		fmt.Fprintf(&b, "\n%d. %s\n", i+1, c.Place())
		for line := range strings.Lines(c.Quote) {
			b.WriteString("> " + strings.TrimSuffix(line, "\n") + "\n")
		}
		b.WriteString(c.Text + "\n")
	}
	return b.String()
}
