package watch

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"testing"
	"time"

	"tiller/detect"
	"tiller/ptyio/cast"
	"tiller/session/record"
)

// In each, hooks have told of one call that failed four times, and then of a request for permission.
var hookSamples = []string{"testdata/hooks-v1", "../../testdata/formats/2"}

func checkHookSample(t *testing.T, name string, v detect.Verdict) {
	t.Helper()
	if v.Dialog == nil || v.Stuck == nil {
		t.Fatalf("%s: %+v", name, v)
	}
	got := fmt.Sprint(v.Why, "; ", v.Dialog.Subject, "; ", v.Signals, "; ", v.Stuck.Evidence)
	if want := "a hook says waiting: `Allow Bash?`; make clean; [screen hooks]; `make` failed 4 times in 1s, no edits between"; got != want {
		t.Errorf("%s:\n got %s\nwant %s", name, got, want)
	}
}

func TestACheckpointOfEachVersionKeepsWhoSaidWhat(t *testing.T) {
	for _, dir := range hookSamples {
		saved, _ := record.LastCheckpoint(dir)
		w, err := Restore(Options{}, saved.Clock, saved.Data)
		if err != nil {
			t.Fatal(dir, err)
		}
		checkHookSample(t, dir, w.AdvanceNow(saved.Clock+time.Second))
	}
	if _, err := Restore(Options{}, 0, []byte(`{"v":3}`+"\n")); err == nil {
		t.Error("a later version was read")
	}
}

func TestRecordedHooksOfEachVersionReplay(t *testing.T) {
	for _, dir := range hookSamples {
		f, err := os.Open(filepath.Join(dir, "hooks.cast"))
		if err != nil {
			t.Fatal(err)
		}
		defer f.Close()
		var last detect.Verdict
		recording, err := cast.NewReader(f)
		if err == nil {
			err = Replay(recording, detect.Options{}, func(_ time.Duration, v detect.Verdict) { last = v })
		}
		if err != nil {
			t.Fatal(err)
		}
		checkHookSample(t, dir, last)
	}
}

func TestNotesOfTheFirstFormatsKeepTheirValues(t *testing.T) {
	for _, c := range []struct {
		name, value string
		want        detect.Observation
	}{
		{"thresholds", `{"Stalled":5,"ToolStalled":6,"LoopRepeats":7}`, detect.Configure{Thresholds: detect.Thresholds{Stalled: 5, ToolStalled: 6, LoopRepeats: 7}}},
		{"hook", `{"event":"tool_end","session":"s1","tool":"Edit","step":"x1","edit":true}`, detect.Step{Source: detect.FromHook, Event: detect.StepToolEnd, Tool: "Edit", Digest: "x1", Edit: true}},
	} {
		if got, ok := readNote(c.name, []byte(c.value)); !ok || got != c.want {
			t.Errorf("%s is read as %+v", c.value, got)
		}
	}
}

func TestTheJournalKnowsEveryObservation(t *testing.T) {
	known := map[string]bool{}
	for _, example := range journal {
		known[reflect.TypeOf(example).Name()] = true
	}
	paths, _ := filepath.Glob("../../detect/*.go")
	found := 0
	for _, path := range paths {
		source, _ := os.ReadFile(path)
		for _, m := range regexp.MustCompile(`(?m)^func \((?:\w+ )?\*?(\w+)\) tell\(`).FindAllStringSubmatch(string(source), -1) {
			found++
			if !known[m[1]] {
				t.Errorf("detect.%s has no name in the journal, so it would be lost in a replay", m[1])
			}
		}
	}
	if found != len(journal) {
		t.Errorf("%d kinds of observation, and %d names", found, len(journal))
	}
}

func TestAnObservationThatTheJournalLacksIsRecordedWholeAndPassedOver(t *testing.T) {
	type novel struct{ detect.Title }
	note := Note(novel{detect.Title{Text: "Action Required"}})
	if want := `{"watch.novel":{"Text":"Action Required"}}`; string(note) != want {
		t.Errorf("got %s", note)
	}
	w := New(Options{})
	w.ObserveNote(0, note)
	if v := w.Advance(time.Second); v.State == detect.Waiting {
		t.Errorf("it was taken for another: %s", v.Why)
	}
}
