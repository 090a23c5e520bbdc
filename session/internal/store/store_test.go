package store

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"tiller/ptyio/keeper"
	"tiller/session/wire"
)

func sample(id string) Agent {
	return Agent{ID: id, Name: "api", Spec: wire.Spec{CLI: "cat", Cwd: "/"}}
}

func save(t *testing.T, dir Dir, a Agent) {
	t.Helper()
	if err := dir.File(a.ID, func() Agent { return a }, func(error) {}).Save(); err != nil {
		t.Fatal(err)
	}
}

func TestALongTextIsWrittenOnceAndGoesWithItsPrompt(t *testing.T) {
	dir, texts := Dir(t.TempDir()), []string{}
	file := dir.File("a", func() Agent {
		a := sample("a")
		for i, text := range texts {
			a.Queue = append(a.Queue, Prompt{ID: i, Text: Text{Value: text}})
		}
		return a
	}, func(err error) { t.Error(err) })

	texts = []string{strings.Repeat("one ", 1000)}
	_ = file.Save()
	path := filepath.Join(dir.texts("a"), nameOf([]byte(texts[0])))
	before, _ := os.Stat(path)
	texts = append(texts, strings.Repeat("two ", 1000), "short", texts[0]+"x")
	_ = file.Save()
	after, _ := os.Stat(path)
	if own, _ := os.Stat(dir.file("a")); !os.SameFile(before, after) || own.Size() > 2000 {
		t.Errorf("the first text was written again, or the agent's own file has %d bytes", own.Size())
	}
	a, err := dir.Load("a")
	if err != nil || len(a.Queue) != 4 || a.Queue[1].Text.Value != texts[1] || a.Queue[2].Text.Value != "short" {
		t.Fatalf("it loads as %.50v (%v)", a.Queue, err)
	}

	texts = texts[:1]
	_ = file.Save()
	if left, _ := os.ReadDir(dir.texts("a")); len(left) != 1 {
		t.Errorf("the texts left are %v", left)
	}

	_ = os.RemoveAll(string(dir))
	_ = file.Save()
	if a, err := dir.Load("a"); err != nil || a.Queue[0].Text.Value != texts[0] {
		t.Errorf("after its folder was removed, it loads as %.50v (%v)", a.Queue, err)
	}
}

func TestADamagedFileIsAnErrorAndNeverAnEmptyValue(t *testing.T) {
	const head = `{"v":2,"id":"a","name":"api","spec":{"cli":"cat","cwd":"/"}`
	for _, text := range []string{
		``, `{}`, head, `{"v":2,"id":"a","name":"api"}`, strings.Replace(head, `"a"`, `"b"`, 1) + `}`,
		head + `,"queue":[{"id":1}]}`, head + `,"queue":[{"id":1,"text":{"file":"../a.json"}}]}`,
	} {
		dir := Dir(t.TempDir())
		_ = os.WriteFile(dir.file("a"), []byte(text), 0o600)
		if list := dir.List(nil); list.Problems == nil || len(list.Dormant)+len(list.Spent) > 0 {
			t.Errorf("%s is listed as %+v", text, list)
		}
	}
}

func TestAFileOfVersionOneThatFellBehindSaysSo(t *testing.T) {
	dir := Dir(t.TempDir())
	const text = `{"v":1,"id":"a","name":"api","spec":{"cli":"cat","cwd":"/"},"queue":[{"id":1,"text":"go"}],"stopped":true}`
	_ = os.WriteFile(dir.file("a")+behindSuffix, []byte(text), 0o600)
	a, err := dir.Load("a")
	if err != nil || !a.Behind || a.Ending != Stop || a.Queue[0].Text.Value != "go" {
		t.Fatalf("it loads as %+v (%v)", a, err)
	}
	save(t, dir, a)
	if files, _ := os.ReadDir(string(dir)); len(files) != 1 || files[0].Name() != "a.json" {
		t.Errorf("the files are %v", files)
	}
}

func TestWhichAgentsCanBeResumed(t *testing.T) {
	prompts := []Prompt{{Text: Text{Value: "go"}}}
	exit := func(code int) Run { return Run{Exit: &keeper.Exit{Code: &code}} }
	for name, c := range map[string]struct {
		Agent
		want bool
	}{
		"running":               {Agent{}, true},
		"finished":              {Agent{Run: exit(0)}, false},
		"failed":                {Agent{Run: exit(1)}, false},
		"terminated":            {Agent{Run: exit(143)}, true},
		"finished with prompts": {Agent{Run: exit(0), Queue: prompts}, true},
		"stopped":               {Agent{Run: exit(0), Ending: Stop}, true},
		"being restarted":       {Agent{Run: exit(0), Ending: Restart}, true},
		"being killed":          {Agent{Ending: Kill}, false},
		"being removed":         {Agent{Ending: Remove, Queue: prompts}, false},
		"a workflow's":          {Agent{Spec: wire.Spec{Job: &wire.Job{}}, Ending: Stop}, false},
	} {
		if got := c.interrupted(); got != c.want {
			t.Errorf("%s: %v", name, got)
		}
	}
}

func TestALaterAgentTakesAnEarlierOnesPlaceUnlessThatHasPrompts(t *testing.T) {
	dir := Dir(t.TempDir())
	for i, id := range []string{"a", "b", "c"} {
		a := sample(id)
		a.Created = time.Unix(int64(i), 0)
		if id == "a" {
			a.Queue = []Prompt{{Text: Text{Value: "go"}}}
		}
		save(t, dir, a)
	}
	if list := dir.List(nil); len(list.Dormant) != 2 || len(list.Spent) != 1 || list.Spent[0] != "b" {
		t.Errorf("it lists %+v", list)
	}
}

func TestAnAgentOfTheSecondFormatOpensWhole(t *testing.T) {
	a, err := Dir("../../../testdata/formats/2/agents").Load("u5gtyrnmqqjv")
	if err != nil || len(a.Queue) != 2 {
		t.Fatalf("%+v, %v", a, err)
	}
	if a.Name != "keeper" || !a.Muted || a.Ending != Stop || a.EnvChecks["TOKEN"] != CheckOf(a.ID, "TOKEN", "x") {
		t.Errorf("the agent is %+v", a)
	}
	if a.Queue[0].Text.Value != "still queued" || strings.Count(a.Queue[1].Text.Value, "a long one") != 60 {
		t.Errorf("its queue is %+v", a.Queue)
	}
}

func TestAnAgentKeepsItsNumberItsConversationAndItsShell(t *testing.T) {
	dir := Dir("../../../testdata/formats/2/agents")
	a, found := dir.Dormant("xqsgcvbi7zi4")
	if !found || a.Number != 1 || a.Spec.Check != "true" || a.Spec.ProjectRoot != "/tmp/example/shop" {
		t.Errorf("the agent is %+v", a)
	}
	p := a.Pairing
	if !p.Valid() || p.ID == "" || p.ID != a.Conversation.ID || p.Tie != ByProcess {
		t.Errorf("its pairing is %+v", p)
	}
	if len(p.Lines) != 1 || p.Lines[0].Turn != 1 {
		t.Errorf("its lines are %+v", p.Lines)
	}
	shell, found := dir.Dormant("tgppbkdipz4f")
	if !found || shell.Spec.Beside != a.ID || !shell.Spec.Transient || !shell.Minor {
		t.Errorf("its shell is %+v", shell)
	}
}
