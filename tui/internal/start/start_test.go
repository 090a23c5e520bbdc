package start

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"tiller/config"
	"tiller/session/wire"
	"tiller/tui/internal/roster"
	"tiller/tui/internal/service/servicetest"
)

// machine is a server with the repositories /code/shop and /code/my blog, and two plain folders.
type machine struct {
	mu      sync.Mutex
	added   []wire.AddTasks
	spawned []wire.Spec
	tasks   []wire.Task
	refusal error
	keeps   bool          // the backlog takes a task although it refuses
	gate    chan struct{} // if set, a task starts only once it is closed
}

func (m *machine) place(_ context.Context, _ string, read wire.ReadPlace) (wire.Place, error) {
	dirs := []string{"/code", "/code/shop", "/code/my blog", "/code/my notes"}
	p := wire.Place{Dir: wire.Bytes(filepath.Clean(string(cmp.Or(read.Dir, read.Known[0])))), Known: read.Known, Programs: []string{"claude", "codex"}, Shell: "/bin/sh", Prefix: "tiller/"}
	for _, dir := range dirs {
		if parent, _ := filepath.Split(string(read.Dir)); filepath.Dir(dir)+"/" == parent && strings.HasPrefix(dir, string(read.Dir)) {
			p.Folders = append(p.Folders, wire.Bytes(filepath.Base(dir)))
		}
	}
	switch {
	case p.Dir == "/code/shop", p.Dir == "/code/my blog":
		p.Base, p.Taken = "main", []string{"mend-cart"}
	case slices.Contains(dirs, string(p.Dir)):
		p.NoWorktree = "this is not a git repository"
	default:
		p.Problem = "it does not exist"
	}
	return p, nil
}

func (m *machine) add(_ context.Context, add wire.AddTasks) (added wire.AddedTasks, err error) {
	if m.gate != nil {
		<-m.gate
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.refusal != nil && !m.keeps {
		return added, m.refusal
	}
	m.added = append(m.added, add)
	for _, text := range add.Texts {
		task := wire.Task{ID: len(m.tasks) + 1, Text: text}
		m.tasks, added.Tasks = append(m.tasks, task), append(added.Tasks, task)
	}
	if add.Now {
		added.Agents = []wire.Agent{{ID: "new", Name: "fresh"}}
	}
	return added, m.refusal
}

type bench struct {
	*servicetest.Console
	*machine
	desk    *Desk
	focused string
}

func open(t *testing.T, file string, hosts ...string) *bench {
	b := &bench{Console: servicetest.New(t), machine: &machine{}}
	b.desk = &Desk{
		Services: b.Services, Hosts: append([]string{""}, hosts...), Dir: "/code/shop", File: file,
		Roster: func() *roster.Roster { return &roster.Roster{} }, Size: func() (int, int) { return 80, 24 }, Started: func(id string) { b.focused = id },
		Server: Server{
			Place: b.place, Add: b.add, CheckName: config.CheckName,
			Backlog: func(context.Context, string) (wire.Backlog, error) {
				b.mu.Lock()
				defer b.mu.Unlock()
				return wire.Backlog{Tasks: slices.Clone(b.tasks)}, nil
			},
			Spawn: func(_ context.Context, _ string, spec wire.Spec) (wire.Agent, error) {
				b.spawned = append(b.spawned, spec)
				return wire.Agent{ID: "new"}, nil
			},
		},
	}
	b.desk.Open(nil)
	return b
}

func (b *bench) awaitClose() {
	b.Until("the form to close", func() bool { return b.Stack.Top() == nil })
}

func TestATaskAndEnterStartAnInstalledAgentInAWorktree(t *testing.T) {
	b := open(t, "")
	b.Type("Fix the login\nand test it\rmore")
	b.awaitClose()
	add := b.added[0]
	if !add.Now || add.Texts[0] != "Fix the login\nand test it" || add.Agent.CLI != "claude" || add.Agent.Cwd != "/code/shop" || add.Agent.Cols != 80 {
		t.Errorf("it asked for %+v", add)
	}
	if b.focused != "new" || b.Loose != "more" {
		t.Errorf("%q has the focus, and got %q", b.focused, b.Loose)
	}
}

func TestTheFormShowsAFreeNameAndBranchAtEverySize(t *testing.T) {
	b := open(t, "")
	b.Type("Mend the cart")
	b.Expect("tiller/mend-cart-2 from main")
	for _, size := range [][2]int{{45, 19}, {80, 23}, {200, 49}, {45, 12}} {
		screen := b.Screen(size[0], size[1])
		for _, want := range []string{"Mend the cart", "claude", "/code/shop", "tiller/mend-cart-2", "(•) now, in a new worktree", "Enter start"} {
			if !strings.Contains(screen, want) {
				t.Errorf("at %v it lacks %q:\n%s", size, want, screen)
			}
		}
	}
	b.Screen(20, 5)
}

func TestOutsideARepositoryItSaysWhyAndStartsInPlace(t *testing.T) {
	b := open(t, "")
	b.Type("Sort my notes\t\t'/code/my notes'\t\t\t")
	b.Expect("No worktree: this is not a git repository.", "(•) now, in the directory")
	b.Type("\x14\r")
	b.Expect("a task of the backlog needs a worktree")
	b.Type("\x14\r")
	b.awaitClose()
	if spec := b.spawned[0]; spec.Prompt != "Sort my notes" || spec.Name != "sort-notes" || spec.Cwd != "/code/my notes" || len(b.added) > 0 {
		t.Errorf("it started %+v, and added %v", spec, b.added)
	}
}

func TestAShellIsOpenedButNeverGivenATaskNorRemembered(t *testing.T) {
	b := open(t, "")
	b.Type("rm the old files\tenv A=1 bash -l\r")
	b.Expect("a shell would run the task")
	b.Type("\x0c\t")
	b.Expect("/bin/sh")
	b.Type("↑\r")
	b.awaitClose()
	if len(b.spawned) != 1 || b.spawned[0].CLI != "/bin/sh" || b.spawned[0].Prompt != "" || len(b.added) > 0 {
		t.Errorf("it started %+v, and added %v", b.spawned, b.added)
	}
	b.desk.Open(nil)
	b.Expect("Agent     claude")
}

func TestAShellOpensWhereTheFocusedAgentWorks(t *testing.T) {
	b := open(t, "")
	b.Type("a task\r")
	b.awaitClose()
	b.desk.Open(&roster.Entry{Agent: wire.Agent{ID: "a", Cwd: "/code/shop", Worktree: "/code/my blog"}})
	b.Type("\tbash\r")
	b.awaitClose()
	if len(b.spawned) != 1 || b.spawned[0].Cwd != "/code/my blog" {
		t.Errorf("it started %+v", b.spawned)
	}
}

func TestTabCompletesAPath(t *testing.T) {
	for keys, want := range map[string]string{
		"/code/s\t": "/code/shop/", "/code/m\t": "/code/my ", "/code/m\tb\t": "/code/my blog/", "/code/m\t\t↓\t": "/code/my notes/",
		`/code/my\ b` + "\t": "/code/my blog/", "sho\t": "/code/shop", "→": "/code/shop/",
	} {
		b := open(t, "")
		f := b.desk.unsent[0]
		b.Type("\t\t" + keys)
		b.Settle()
		if got := f.dir.field.Value(); got != want || f.current != dirField {
			t.Errorf("%q gives %q in field %d, want %q", keys, got, f.current, want)
		}
	}
}

func TestAPastedListBecomesSeveralTasksOnlyInTheBacklog(t *testing.T) {
	b := open(t, "")
	b.Paste("\ufeff- one\r\n- [x] done\r\n- two\r\n")
	b.Expect("One agent gets this whole list")
	b.Type("\x14")
	b.Expect("This list becomes 2 tasks", "Enter add 2 tasks")
	b.Type("\r")
	b.Expect("added 2 tasks")
	if add := b.added[0]; add.Now || !slices.Equal(add.Texts, []string{"one", "two"}) || b.focused != "" {
		t.Errorf("it asked for %+v, and focused %q", add, b.focused)
	}
}

func TestAListForTheBacklogDoesNotJoinAnotherDraft(t *testing.T) {
	b := open(t, "")
	b.Type("Half a thought\x1b")
	b.desk.OpenForBacklog(nil, "")
	b.Paste("- one\n- two")
	b.Type("\r")
	b.Expect("added 2 tasks")
	b.desk.Open(nil)
	b.Expect("Half a thought", "(•) now")
}

func TestAPasteThatDoesNotFitIsRefusedWhole(t *testing.T) {
	b := open(t, "")
	b.Type("keep")
	b.Paste(strings.Repeat("line\n", 10001))
	b.Expect("that was not pasted")
	if got := b.desk.unsent[0].text(); got != "keep" {
		t.Errorf("the task is %.40q", got)
	}
}

func TestWhatWasTypedOutlastsAnErrorACloseAndTheConsole(t *testing.T) {
	file := filepath.Join(t.TempDir(), "form.json")
	b := open(t, file)
	b.refusal = errors.New("no luck")
	b.Type("Write a post\t\t/code/my blog\rfor the agent")
	b.Expect("no luck")
	b.Type("\x1b")
	b.desk.Open(nil)
	b.Expect("You left this here", "Write a post  ")
	if err := b.desk.Close(); err != nil || b.Loose != "" {
		t.Fatalf("closing gives %v, and a pane got %q", err, b.Loose)
	}
	next := open(t, file)
	next.Type("\r")
	next.awaitClose()
	if add := next.added[0]; add.Texts[0] != "Write a post" || add.Agent.Cwd != "/code/my blog" {
		t.Errorf("the next console asked for %+v", add)
	}
	if third := open(t, file); !third.desk.unsent[0].blank() {
		t.Error("a task that has started came back")
	}
}

func TestATaskThatTheBacklogHasTakenIsNotAddedTwice(t *testing.T) {
	b := open(t, "")
	b.tasks, b.refusal, b.keeps = []wire.Task{{ID: 1, Text: "Fix it"}}, errors.New("the set-up failed"), true
	b.Type("Fix it\r")
	b.Expect("the set-up failed. The backlog has it as task 2")
	b.Type("\r\x1b")
	b.desk.Open(nil)
	if len(b.added) != 1 || !b.desk.unsent[0].blank() {
		t.Errorf("it was added %d times, and the next form has %q", len(b.added), b.desk.unsent[0].text())
	}
}

func TestASlowStartTakesNeitherKeysNorTheFocus(t *testing.T) {
	t.Parallel()
	b := open(t, "")
	b.gate = make(chan struct{})
	b.Type("Fix it\rstray\r\x1b")
	b.awaitClose()
	close(b.gate)
	b.Expect("fresh has started")
	if b.Loose != "" || b.focused != "" || len(b.added) != 1 || b.added[0].Texts[0] != "Fix it" {
		t.Errorf("a pane got %q, %q took the focus, and it asked for %+v", b.Loose, b.focused, b.added)
	}
}

func TestTheLastCommandDirectoryAndHostAreRememberedButNoVariable(t *testing.T) {
	file := filepath.Join(t.TempDir(), "form.json")
	b := open(t, file, "pod")
	b.Type("One\t→\tcodex -m 'a b'\t/code/my blog\r")
	b.awaitClose()
	b.desk.Open(nil)
	b.Type("Two\t\tTOKEN=hush claude\r")
	b.awaitClose()
	b.desk.Open(nil)
	b.Expect("TOKEN=hush claude")
	if data, _ := os.ReadFile(file); strings.Contains(string(data), "hush") || b.added[1].Agent.Name != "pod/" {
		t.Errorf("the file has %s, and it asked for %+v", data, b.added[1])
	}
	open(t, file, "pod").Expect("Host      pod", "codex -m 'a b'", "/code/my blog")
	open(t, file).Expect("Agent     claude", "/code/shop") // that host is no longer in the settings
}

func TestTheStoredFormatOpensAndADamagedFileDoesNoHarm(t *testing.T) {
	sample, err := os.ReadFile("../../../testdata/formats/2/form.json")
	if err != nil {
		t.Fatal(err)
	}
	for data, want := range map[string][]string{
		string(sample): {"Write a post", "codex", "/code/my blog", "(•) later"}, `{"v":1,"habits":nu`: {"claude", "/code/shop"},
	} {
		file := filepath.Join(t.TempDir(), "form.json")
		if err := os.WriteFile(file, []byte(data), 0o600); err != nil {
			t.Fatal(err)
		}
		open(t, file).Expect(want...)
	}
}
