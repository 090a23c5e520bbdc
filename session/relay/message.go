package relay

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"

	"tiller/session"
	"tiller/session/audit"
	"tiller/session/internal/steer"
	"tiller/session/wire"
)

const (
	preamble = "Relay message from "
	everyone = "*"
	// shortID is how much of a message's id is typed, in bytes.
	shortID = 7
)

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// envelope returns a message as it is typed.
func envelope(from, id, hints, body string) string {
	id = strings.ToValidUTF8(id[:min(len(id), shortID)], "")
	return fmt.Sprintf("%s%s [%s]%s: %s", preamble, oneLine(from), oneLine(id), hints, body)
}

// recipients leaves the sender, and all but agents, out of a broadcast or a channel.
func recipients(ws *session.Workspace, senderID, to string) (list []*session.Agent, err error) {
	channel, isChannel := strings.CutPrefix(strings.ToLower(to), "#")
	if !isChannel && to != everyone {
		a, err := findByName(ws, to)
		return []*session.Agent{a}, err
	}
	for _, a := range ws.Agents() {
		info := a.Info()
		listens := !isChannel || len(info.Channels) == 0 || slices.Contains(info.Channels, channel)
		if listens && a.ID() != senderID && info.TakesProse() && info.Popup == nil {
			list = append(list, a)
		}
	}
	if len(list) == 0 {
		err = wire.Errorf(wire.CodeNotFound, "no other agent is running that listens to %.80q", to)
	}
	return list, err
}

// findByName forgives the letter case, where that leaves no doubt.
func findByName(ws *session.Workspace, name string) (*session.Agent, error) {
	a, err := ws.Find(wire.Target{Name: name})
	if err == nil {
		return a, nil
	}
	alike := slices.DeleteFunc(slices.Clone(ws.Agents()), func(a *session.Agent) bool { return !strings.EqualFold(a.Info().Name, name) })
	if len(alike) == 1 {
		return alike[0], nil
	}
	return nil, err
}

// Send queues a message for its recipients. Sent again with the same key, it
// reaches only those that it had not.
func Send(ws *session.Workspace, by audit.Actor, m wire.Message, key string) (wire.Sent, error) {
	if key == "" {
		key = rand.Text()
	}
	sum := sha256.Sum256([]byte(key))
	sent := wire.Sent{EventID: hex.EncodeToString(sum[:8]), Targets: []string{}}
	if m.To = strings.TrimSpace(m.To); m.To == "" || strings.TrimSpace(m.Text) == "" {
		return sent, &wire.Error{Code: wire.CodeBadRequest, Message: "a message needs a recipient and a text"}
	}
	if sender, err := ws.Find(wire.Target{ID: by.Agent}); by.Agent != "" && err == nil {
		m.From = sender.Info().Name
	} else if by.Agent != "" {
		m.From = by.By
	} else if m.From == "" {
		m.From = "operator"
	}
	var hints string
	if m.ThreadID != "" {
		hints += " [thread:" + oneLine(m.ThreadID) + "]"
	}
	if m.To == everyone {
		hints += " [#general]"
	} else if m.To[0] == '#' {
		hints += " [" + oneLine(m.To) + "]"
	}
	to, err := recipients(ws, by.Agent, m.To)
	if err != nil {
		return sent, err
	}
	text := envelope(m.From, sent.EventID, hints, m.Text)
	terms := steer.Terms{
		Actor: by, Priority: m.Priority, Key: "message " + sent.EventID, EventID: sent.EventID, AgentOnly: m.To == everyone || m.To[0] == '#',
	}
	news := false
	for _, a := range to {
		ticket, failure := a.Queue.Enqueue(text, terms)
		if err = errors.Join(err, failure); failure == nil {
			sent.Targets, news = append(sent.Targets, a.Info().Name), news || !ticket.Repeat
		}
	}
	if news {
		ws.Events.Publish(wire.Event{Kind: wire.KindMessage, ID: by.Agent, EventID: sent.EventID, From: m.From, Target: m.To, Body: m.Text, ThreadID: m.ThreadID})
	}
	return sent, err
}
