package steer

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"tiller/detect"
	"tiller/session/audit"
	"tiller/session/internal/store"
	"tiller/session/internal/term"
	"tiller/session/wire"
)

func working() term.Snapshot {
	s := idleAgent()
	s.State = detect.Working
	return s
}

func (p *pane) expectQueue(want ...string) {
	p.t.Helper()
	var got []string
	for _, r := range p.queue.List() {
		got = append(got, r.Text)
	}
	if !slices.Equal(got, want) || p.agent.Status.Info().Queued != len(want) {
		p.t.Errorf("the queue is %q and is published as %d, want %q", got, p.agent.Status.Info().Queued, want)
	}
}

func TestTheOrderOfAQueue(t *testing.T) {
	try(t, "by priority, then by arrival", working(), compose, func(p *pane) {
		p.change(ask)
		p.send("first", Terms{})
		p.send("last", Terms{Priority: 1})
		second := p.send("second", Terms{})
		p.send("urgent", Terms{Priority: -1})
		p.send("now", Terms{Interrupt: true})
		p.expectQueue("now", "urgent", "first", "second", "last")
		p.expect(second, wire.Queued, "the prompts before it")
	})
	try(t, "one whose time has not come is passed", lineReader(), ignore, func(p *pane) {
		later := p.send("later", Terms{NotBefore: time.Now().Add(time.Minute)})
		p.expect(p.send("now", Terms{}), wire.Delivered, "")
		if p.agent.Status.Info().HeldTill == nil {
			p.t.Error("its time is not published")
		}
		pass(time.Minute)
		p.expect(later, wire.Delivered, "")
		p.expectTyped("now", "enter", "later", "enter")
	})
	try(t, "one that has expired interrupts nothing", working(), compose, func(p *pane) {
		p.expect(p.send("a", Terms{Interrupt: true, Expires: time.Now().Add(-1)}), wire.Expired, "timed out")
		p.expectTyped()
	})
	try(t, "an interrupt is made once", working(), ignore, func(p *pane) {
		p.expect(p.send("a", Terms{Interrupt: true}), wire.Queued, "turn to end")
		p.expectTyped("esc")
	})
}

func TestWhatAQueueRefuses(t *testing.T) {
	refuses := func(p *pane, text string, terms Terms, want string) {
		p.t.Helper()
		_, err := p.queue.Enqueue(text, terms)
		p.expectError(err, want)
	}
	try(t, "bad input", working(), compose, func(p *pane) {
		refuses(p, " \n", Terms{}, "empty")
		refuses(p, strings.Repeat("a", wire.MaxPrompt+1), Terms{}, "over the limit")
		refuses(p, "a", Terms{Key: strings.Repeat("k", maxKey+1)}, "key is over the limit")
		p.exit()
		refuses(p, "a", Terms{}, "has exited")
	})
	try(t, "one too many", working(), compose, func(p *pane) {
		for range MaxPrompts {
			p.send("a", Terms{})
		}
		if _, err := p.queue.Enqueue("a", Terms{}); !errors.Is(err, ErrQueueFull) {
			p.t.Errorf("the error is %v", err)
		}
	})
	try(t, "an agent's at a shell", shell(), ignore, func(p *pane) { refuses(p, "a", Terms{Actor: anAgent}, "may not") })
	try(t, "one for agents at a program", lineReader(), ignore, func(p *pane) { refuses(p, "a", Terms{AgentOnly: true}, "is a program now") })
	try(t, "an agent's interrupt of a program", lineReader(), ignore, func(p *pane) { refuses(p, "a", Terms{Actor: anAgent, Interrupt: true}, "may not") })
	try(t, "what cannot be saved, until it can", idleAgent(), compose, func(p *pane) {
		p.file.set(errDiskFull, nil)
		refuses(p, "a", Terms{Key: "k"}, "the disk is full), so the prompt was not queued")
		pass(time.Minute)
		p.expectQueue()
		p.expectTyped()
		p.file.set(nil, nil)
		p.expect(p.send("a", Terms{Key: "k"}), wire.Delivered, "")
	})
}

func TestAKeyMakesItSafeToSendAgain(t *testing.T) {
	try(t, "", lineReader(), ignore, func(p *pane) {
		first := p.send("a", Terms{Key: "k"})
		p.expect(first, wire.Delivered, "")
		if again := p.send("a", Terms{Key: "k"}); !again.Repeat || again.Receipt().ID != first.Receipt().ID {
			p.t.Errorf("the repeat is %+v", again.Receipt())
		}
		first.Forget()
		p.expect(p.send("b", Terms{Key: "k"}), wire.Delivered, "")
		p.expectTyped("a", "enter", "b", "enter")
	})
}

func TestEditingAPrompt(t *testing.T) {
	try(t, "", working(), compose, func(p *pane) {
		a, b := p.send("a", Terms{Actor: anAgent}), p.send("b", Terms{})
		if _, sender, found := p.queue.Find(a.Receipt().ID); !found || sender.Agent != anAgent.Agent {
			p.t.Errorf("it finds %v, from %+v", found, sender)
		}
		p.expectError(a.Edit(wire.EditPrompt{}, operator), "empty")
		p.expectError(b.Edit(wire.EditPrompt{Cancel: true}, operator), "")
		p.expect(b, wire.Cancelled, "by script")
		p.file.set(errDiskFull, nil)
		p.expectError(a.Edit(wire.EditPrompt{Text: "new"}, operator), "a crash would bring the prompt back")
		p.file.set(nil, nil)
		p.change(closeDialog)
		p.expect(a, wire.Delivered, "")
		p.expectTyped("new", "enter")
		p.expectError(a.Edit(wire.EditPrompt{Text: "late"}, operator), "not in a queue")
		if _, _, found := p.queue.Find(a.Receipt().ID); found {
			p.t.Error("it is still found")
		}
	})
}

func TestThePromptsOfAnAgentThatExits(t *testing.T) {
	try(t, "by itself", working(), compose, func(p *pane) {
		unheard, awaited := p.send("a", Terms{}), p.send("b", Terms{Awaited: true})
		pass(time.Second)
		p.exit()
		p.expect(awaited, wire.Failed, "has exited")
		p.expect(unheard, wire.Queued, "to be restarted")
		p.expect(unheard, wire.Failed, "has exited")
	})
	try(t, "as it is killed", working(), compose, func(p *pane) {
		ticket := p.send("a", Terms{})
		p.agent.Status.SetEnding(store.Kill)
		p.exit()
		p.expect(ticket, wire.Failed, "has exited")
	})
	try(t, "as it is restarted", working(), compose, func(p *pane) {
		p.agent.Status.SetEnding(store.Restart)
		p.exit()
		ticket := p.send("a", Terms{Awaited: true})
		pass(time.Minute)
		p.change(func(s *term.Snapshot) { *s = idleAgent() })
		p.agent.Status.SetRun(term.Status{PID: 2, State: wire.Idle})
		p.expect(ticket, wire.Delivered, "")
	})
}

func TestHowLongASenderWaits(t *testing.T) {
	turnOf := func(r wire.Prompt) string { return string(r.Status) + " " + orEmpty(r.Turn) + " " + orEmpty(r.Answer) }
	for _, c := range []struct {
		s     term.Snapshot
		until wire.Until
		ends  string
		want  string
	}{
		{working(), "", "", "queued  "},
		{working(), wire.UntilDelivered, "", "expired  "},
		{idleAgent(), "", "", "delivered  "},
		{idleAgent(), wire.UntilDone, "", "delivered timeout "},
		{idleAgent(), wire.UntilDone, term.TurnDone, "delivered done 42"},
		{idleAgent(), wire.UntilDone, term.TurnStuck, "delivered stuck "},
	} {
		try(t, c.want, c.s, compose, func(p *pane) {
			ticket := p.send("a", Terms{Expires: time.Now().Add(time.Minute)})
			if c.ends != "" {
				time.AfterFunc(10*time.Second, func() { p.queue.TurnEnded(c.ends, "42") })
			}
			if got := turnOf(ticket.Await(context.Background(), c.until)); got != c.want {
				p.t.Errorf("it is told %q", got)
			}
		})
	}
	try(t, "until it goes away", working(), compose, func(p *pane) {
		ticket := p.send("a", Terms{})
		gone, cancel := context.WithCancel(context.Background())
		cancel()
		before := ticket.Await(gone, wire.UntilDone)
		p.change(closeDialog)
		<-ticket.Typing()
		<-ticket.Settled()
		p.driver.Halt()
		if got := turnOf(before) + "," + turnOf(ticket.Await(gone, wire.UntilDone)); got != "queued  ,delivered timeout " {
			p.t.Errorf("it is told %q", got)
		}
		<-p.driver.job
	})
	try(t, "not for ever on what should pass", idleAgent(), compose, func(p *pane) {
		p.change(func(s *term.Snapshot) { s.InTurn = true })
		start := time.Now()
		if r := p.send("a", Terms{}).Await(context.Background(), ""); r.Status != wire.Queued || time.Since(start) < passingLimit-time.Second {
			p.t.Errorf("after %v it is told %+v", time.Since(start), r)
		}
	})
}

func orEmpty(text *string) string { return *cmp.Or(text, new("")) }

func TestAQueueGoesOnFromItsFile(t *testing.T) {
	text := func(value string) store.Text { return store.Text{Value: value} }
	synctest.Test(t, func(t *testing.T) {
		p := newPane(t, lineReader(), ignore, store.Agent{
			Run: store.Run{TurnPrompt: 2, TurnText: text("asked")},
			Settled: []store.Prompt{
				{ID: 1, Terms: Terms{Key: "old"}, Status: wire.Delivered, Turn: term.TurnDone}, {ID: 2, Terms: Terms{Key: "last"}, Status: wire.Delivered},
			},
			Queue: []store.Prompt{
				{ID: 3, Terms: Terms{Key: "cut"}, Text: text("cut"), Status: wire.Delivering},
				{ID: 4, Terms: Terms{Key: "lost"}, Text: store.Text{Lost: errors.New("damaged")}}, {ID: 5, Text: text("whole")},
			},
		})
		last := p.send("asked", Terms{Key: "last"})
		p.queue.TurnEnded(term.TurnDone, "42")
		if r := last.Await(t.Context(), wire.UntilDone); r.Text != "asked" || orEmpty(r.Answer) != "42" {
			t.Errorf("the prompt in its turn is %+v", r)
		}
		p.expect(p.send("cut", Terms{Key: "cut"}), wire.Uncertain, "cut off")
		p.expect(p.send("lost", Terms{Key: "lost"}), wire.Failed, "damaged")
		p.expectTyped("whole", "enter")
		if id := p.send("new", Terms{}).Receipt().ID; id != 6 {
			t.Errorf("the next id is %d", id)
		}
	})
	synctest.Test(t, func(t *testing.T) {
		p := newPane(t, lineReader(), ignore, store.Agent{Behind: true, Queue: []store.Prompt{{ID: 1, Text: text("maybe")}}})
		_, err := p.queue.Enqueue("a", Terms{Key: "k", Again: true})
		p.expectError(err, "may or may not")
		pass(time.Minute)
		p.expectTyped()
	})
}

func TestAnEndlessExchangeIsSlowedUntilTheOperatorSpeaks(t *testing.T) {
	try(t, "", working(), compose, func(p *pane) {
		other := newPane(p.t, working(), compose, store.Agent{})
		p.agent.QueueOf = func(id string) *Queue { return map[string]*Queue{"b": other.queue}[id] }
		other.agent.QueueOf = func(id string) *Queue { return map[string]*Queue{"a": p.queue}[id] }
		for range 3 * freeMessages {
			p.send("it only listens", Terms{Actor: anAgent})
		}
		exchange := func(rounds int) {
			for range rounds {
				other.send("ping", Terms{Actor: audit.Actor{Agent: "a"}})
				p.send("pong", Terms{Actor: anAgent})
			}
		}
		flagged := func(want bool) {
			p.t.Helper()
			if stuck := p.agent.Status.Info().Stuck; (stuck != nil) != want {
				p.t.Errorf("its alert is %+v", stuck)
			}
		}
		exchange(freeMessages)
		flagged(false)
		exchange(2)
		p.queue.EndExchange(ChatterLull)
		flagged(true)
		p.send("enough", Terms{})
		flagged(false)
		exchange(freeMessages + 1)
		pass(ChatterLull)
		p.queue.EndExchange(ChatterLull)
		flagged(false)
	})
}

func TestAnAgentsWordsAreNoCommandEvenInTheOperatorsPrompt(t *testing.T) {
	try(t, "", working(), compose, func(p *pane) {
		ticket := p.send("mine", Terms{Actor: operator})
		p.expectError(ticket.Edit(wire.EditPrompt{Text: "/exit"}, anAgent), "")
		p.change(closeDialog)
		p.expect(ticket, wire.Delivered, "")
		p.expectTyped(`\/exit`, "enter")
	})
}

func TestAQueueIsBusyUntilNothingMoreCanBeTyped(t *testing.T) {
	try(t, "", working(), compose, func(p *pane) {
		busy := func(want bool, when string) {
			p.t.Helper()
			pass(5 * time.Second)
			if p.agent.Status.Life().Busy != want {
				p.t.Errorf("%s, busy is not %v", when, want)
			}
		}
		p.send("tomorrow", Terms{NotBefore: time.Now().Add(24 * time.Hour)})
		busy(false, "with a prompt for later")
		p.send("a", Terms{})
		busy(true, "in a turn")
		p.change(func(s *term.Snapshot) { s.State, s.Draft = detect.Idle, "mine" })
		busy(false, "behind a draft")
		p.change(func(s *term.Snapshot) { s.Draft = "" })
		busy(true, "in the prompt's turn")
		p.queue.TurnEnded(term.TurnDone, "")
		busy(false, "after it")
	})
}
