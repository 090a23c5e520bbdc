package backlog

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"tiller/session/wire"
	"tiller/tui/internal/roster"
	"tiller/tui/internal/service/servicetest"
	"tiller/tui/internal/text"
)

// bench is the page over a server that notes what it is asked to change.
type bench struct {
	*servicetest.Console
	page *Model

	mu      sync.Mutex
	backlog wire.Backlog
	asked   []string
}

func (b *bench) note(format string, args ...any) wire.Backlog {
	b.mu.Lock()
	defer b.mu.Unlock()
	if format != "" {
		b.asked = append(b.asked, fmt.Sprintf(format, args...))
	}
	return wire.Backlog{Tasks: slices.Clone(b.backlog.Tasks), Limit: b.backlog.Limit}
}

func (b *bench) server(host string) Server {
	return Server{
		List: func(context.Context, wire.None) (wire.Backlog, error) {
			if host != "" {
				return wire.Backlog{}, errors.New("pod is out of reach")
			}
			return b.note(""), nil
		},
		Move: func(_ context.Context, m wire.MoveTask) (wire.Backlog, error) {
			return b.note("move %d before %d", m.ID, m.Before), nil
		},
		Limit: func(_ context.Context, l wire.LimitTasks) (wire.Backlog, error) {
			backlog := b.note("limit %d", l.Limit)
			backlog.Limit = l.Limit
			return backlog, nil
		},
		Edit: func(_ context.Context, e wire.EditTask) (wire.Task, error) {
			if e.After != nil {
				b.note("%d after %v", e.ID, *e.After)
				return wire.Task{}, nil
			}
			b.note("edit %d: %s", e.ID, *e.Text)
			return wire.Task{}, errors.New("it has started")
		},
		Remove: func(_ context.Context, t wire.TaskID) (wire.Task, error) {
			b.note("remove %d", t.ID)
			return wire.Task{}, nil
		},
		Retry: func(_ context.Context, t wire.RetryTask) (wire.Task, error) {
			b.note("retry %d", t.ID)
			return wire.Task{}, nil
		},
	}
}

func open(t *testing.T) *bench {
	b := &bench{Console: servicetest.New(t), backlog: wire.Backlog{Limit: 2, Tasks: []wire.Task{
		{ID: 1, State: wire.TaskLanded, Text: "Old work", Project: "shop"},
		{ID: 2, State: wire.TaskRunning, Text: "Fix the login", Project: "shop", AgentID: new("a"), Agent: new("fix-login")},
		{ID: 3, State: wire.TaskFailed, Text: "Add tax\x1b]0;x\a\nto 日本", Project: "shop", Detail: new("the set-up failed")},
		{ID: 4, State: wire.TaskQueued, Text: "Write a post", Project: "blog"},
		{ID: 5, State: wire.TaskQueued, Text: "Publish it", Project: "blog", After: []int{4}, Detail: new("waits for 4 to land")},
		{ID: 6, State: wire.TaskQueued, Text: "Rest", Project: "blog"},
	}}}
	agents := new(roster.Roster).Apply(&wire.Roster{Order: []string{"a"}, Changed: []wire.Agent{{ID: "a", Name: "fix-login", State: wire.Working}}})
	b.page = &Model{
		Services: b.Services, Hosts: []string{"", "pod"}, ServerOn: b.server, Roster: func() *roster.Roster { return agents },
		Add: func(string) { b.note("add") }, GoTo: func(id string) { b.note("go to %s", id) }, Work: func(key string, e *roster.Entry) { b.note("%s on %s", key, e.ID) },
	}
	b.page.Open()
	b.Settle()
	return b
}

// change is one made elsewhere.
func (b *bench) change(change func([]wire.Task) []wire.Task) {
	b.mu.Lock()
	b.backlog.Tasks = change(b.backlog.Tasks)
	b.mu.Unlock()
	b.Stack.Broadcast(wire.Event{Kind: wire.KindBacklog, Tasks: &wire.TaskCounts{}})
	b.Until("the new list", func() bool { return !b.page.fetching })
}

func (b *bench) want(t *testing.T, keys string, asked ...string) {
	t.Helper()
	b.Type(keys)
	b.Settle()
	if !slices.Equal(b.asked, asked) {
		t.Errorf("%q asked for %q, want %q\n%s", keys, b.asked, asked, b.Screen(80, 23))
	}
}

func TestEachKeyAsksForItsChange(t *testing.T) {
	for keys, asked := range map[string][]string{
		"\r": {"go to a"}, "g": {"g on a"}, "x": {"D on a"}, "erwJ": nil, "a": {"add"}, "++-": {"limit 3", "limit 4", "limit 3"}, "---": {"limit 1", "limit 0"},
		"jr": {"retry 3"}, "jjK": nil, "jjJ": {"move 4 before 6"}, "jjjJ": {"move 5 before 0"}, "jjjK": {"move 5 before 4"},
		"jjx\rn": nil, "jjxy": {"remove 4"}, "jjjjjx": {"remove 1"}, "jjjw\r": {"5 after []"}, "jjjwrest\r": {"5 after [4 6]"},
	} {
		open(t).want(t, keys, asked...)
	}
}

func TestAnActionLandsOnTheTaskThatWasSeenSelected(t *testing.T) {
	b := open(t)
	b.Type("jj")
	b.change(func(tasks []wire.Task) []wire.Task { return tasks[2:] })
	b.want(t, "xy", "remove 4")

	b = open(t)
	b.Type("jj")
	b.change(func(tasks []wire.Task) []wire.Task { return slices.Delete(tasks, 3, 4) })
	b.want(t, "xy")

	b = open(t)
	b.Type("jjx")
	b.Expect("Remove task 4?", "Waiting for it: 5.")
	b.change(func(tasks []wire.Task) []wire.Task {
		tasks[3].State = wire.TaskRunning
		return tasks
	})
	b.want(t, "y")
	b.Expect("task 4 is running by now")
}

func TestATaskKeepsItsRowWhenItLands(t *testing.T) {
	b := open(t)
	b.change(func(tasks []wire.Task) []wire.Task {
		tasks[1].State = wire.TaskLanded
		return tasks
	})
	if rows := strings.Split(b.Screen(80, 23), "\n"); !strings.HasPrefix(rows[1], "▸2 ■ landed") || !strings.HasPrefix(rows[6], " 1 ■ landed") {
		t.Errorf("it shows\n%s", b.Screen(80, 23))
	}
}

func TestAnEditOutlastsARefusalAndAClose(t *testing.T) {
	b := open(t)
	b.want(t, "jje today\r", "edit 4: Write a post today")
	b.Expect("it has started")
	b.Type("\x1be")
	b.Expect("Write a post today")
}

func TestAReadOnlyConsoleOnlyLooks(t *testing.T) {
	b := open(t)
	b.ReadOnly = true
	b.Paste("- one")
	b.want(t, "xLDa+jrejJwxykkg\r", "g on a", "go to a")
}

func TestAHostOutOfReachSaysSoAndShowsNoOthersTasks(t *testing.T) {
	b := open(t)
	b.want(t, "\tx+")
	if screen := b.Screen(80, 23); !strings.Contains(screen, "pod is out of reach") || strings.Contains(screen, "login") {
		t.Errorf("it shows\n%s", screen)
	}
}

func TestEveryWidthShowsStatesAndTheReasonWithoutColour(t *testing.T) {
	b := open(t)
	b.Type("j")
	for _, width := range []int{45, 80, 200} {
		screen := b.Screen(width, 23)
		for _, want := range []string{"● running", "✗ failed", "○ queued", "(after 4) Publish it", "the set-up failed", "shop", "r retry", "Esc close", "limit 2"} {
			if !strings.Contains(screen, want) {
				t.Errorf("at %d it lacks %q:\n%s", width, want, screen)
			}
		}
		for _, row := range strings.Split(screen, "\n")[:23] {
			if text.Width(row) != width || strings.Contains(row, "\a") {
				t.Errorf("at %d a row is %q", width, row)
			}
		}
	}
	b.Screen(20, 5)
}
