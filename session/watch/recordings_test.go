package watch_test

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"tiller/detect"
	"tiller/ptyio/cast"
	"tiller/session/watch"
)

// span is a stretch of a recording in which something holds.
type span struct {
	from, to time.Duration
	what     string
}

// timeline is spans that follow one another; what is empty where nothing holds.
type timeline []span

func (l *timeline) set(at, end time.Duration, what string) {
	if n := len(*l); n > 0 && (*l)[n-1].what == what {
		return
	} else if n > 0 {
		(*l)[n-1].to = at
	}
	*l = append(*l, span{at, end, what})
}

func openCast(t testing.TB, path string) *cast.Reader {
	t.Helper()
	f, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = f.Close() })
	r, err := cast.NewReader(f)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// markers returns what the script that drove a recording says was true.
func markers(t *testing.T, path string) (states, episodes timeline) {
	r := openCast(t, path)
	for {
		e, err := r.Next()
		if errors.Is(err, io.EOF) {
			return states, episodes
		} else if err != nil {
			t.Fatal(err)
		}
		switch kind, what, _ := strings.Cut(e.Data, ":"); {
		case e.Kind != cast.Marker:
		case kind == "state":
			states.set(e.Time, r.Header.Duration, what)
		case kind == "stuck" || kind == "unstuck":
			episodes.set(e.Time, r.Header.Duration, what)
		}
	}
}

func verdicts(t *testing.T, path, profile string) (states, alerts timeline, dialogs []string) {
	r, last := openCast(t, path), 0
	err := watch.Replay(r, detect.Options{Profile: profile}, func(at time.Duration, v detect.Verdict) {
		states.set(at, r.Header.Duration, strings.Replace(string(v.State), "done", "idle", 1))
		var reason detect.Reason
		if v.Stuck != nil {
			reason = v.Stuck.Reason
		}
		alerts.set(at, r.Header.Duration, string(reason))
		if v.Dialog != nil && v.Dialog.ID != last {
			dialogs, last = append(dialogs, describe(v.Dialog)), v.Dialog.ID
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	return states, alerts, dialogs
}

// hidden are the loops whose calls the screen folds away, all or every other one.
var hidden = []string{"claude-tool-loop", "claude-tool-loop-inline", "codex-tool-loop"}

// Set TILLER_RECORDINGS to score another folder.
func TestRecordingsOfRealAgentsAreJudgedRight(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.cast.gz")
	if folder := os.Getenv("TILLER_RECORDINGS"); folder != "" {
		paths, _ = filepath.Glob(filepath.Join(folder, "*.cast.gz"))
	} else if more, _ := filepath.Glob("../../../shared/recordings/*.cast.gz"); thinning == 1 && !testing.Short() {
		paths = append(paths, slices.DeleteFunc(more, func(p string) bool { return slices.Contains(paths, filepath.Join("testdata", filepath.Base(p))) })...)
	}
	if len(paths) == 0 {
		t.Fatal("no recordings")
	}
	var right, total time.Duration
	for i := 0; i < len(paths); i += thinning {
		path := paths[i]
		name := strings.TrimSuffix(filepath.Base(path), ".cast.gz")
		agent, _, _ := strings.Cut(name, "-")
		wantStates, episodes := markers(t, path)
		for _, profile := range []string{agent, "generic"} {
			t.Run(name+"/"+profile, func(t *testing.T) {
				states, alerts, _ := verdicts(t, path, profile)
				r, all := checkStates(t, wantStates, states)
				right, total = right+r, total+all
				// These end one turn on an API error that has no marker.
				if !strings.Contains(name, "-hooks") {
					checkAlerts(t, episodes, alerts, slices.Contains(hidden, name))
				}
			})
		}
	}
	if share := float64(right) / float64(total); share < 0.98 {
		t.Errorf("the state was right %.1f%% of the time", 100*share)
	}
}

func checkStates(t *testing.T, want, got timeline) (right, total time.Duration) {
	const settle = 3 * second
	for _, w := range want {
		total += max(0, w.to-second-w.from-settle)
		for _, g := range got {
			if g.what == w.what {
				right += max(0, min(w.to-second, g.to)-max(w.from+settle, g.from))
			}
		}
		if w.what == "waiting" && !slices.ContainsFunc(got, func(g span) bool { return g.what == w.what && g.from <= w.from+2*second && g.to > w.from }) {
			t.Errorf("missed the dialog at %v", w.from)
		}
	}
	for _, g := range got {
		if g.what == "waiting" && !slices.ContainsFunc(want, func(w span) bool { return w.what == g.what && w.from-settle <= g.from && g.from <= w.to+settle }) {
			t.Errorf("false dialog at %v", g.from)
		}
	}
	return right, total
}

func checkAlerts(t *testing.T, episodes, alerts timeline, mayMiss bool) {
	inside := func(a, e span) bool { return e.what != "" && e.from-second <= a.from && a.to <= e.to+10*second }
	alerts = slices.DeleteFunc(alerts, func(a span) bool { return a.what == "" })
	for _, a := range alerts {
		if !slices.ContainsFunc(episodes, func(e span) bool { return inside(a, e) }) {
			t.Errorf("false %s at %v", a.what, a.from)
		}
	}
	for _, e := range episodes {
		hits := slices.DeleteFunc(slices.Clone(alerts), func(a span) bool { return !inside(a, e) })
		if e.what != "" && (len(hits) != 1 || hits[0].what != e.what) && (!mayMiss || len(hits) > 0) {
			t.Errorf("%s at %v raised %v", e.what, e.from, hits)
		}
	}
}

func TestRealDialogsAreParsed(t *testing.T) {
	const build = "mkdir -p build && python3 -m compileall -q shop"
	for name, want := range map[string][]string{
		"claude-permission": {
			"permission|numbered|Do you want to proceed?|" + build + "| yes* always always no",
			"permission|numbered|Do you want to make this edit to cart.py?|shop/cart.py| yes* always no",
		},
		"claude-question-osc7501": {
			"question|numbered|Where should orders be stored?|| other* other other text",
			"plan|numbered|Would you like to proceed?|| always* yes text",
		},
		"claude-trust": {"trust|list|Trust this folder?|| no* yes", "auth|list|Do you want to use this API key?|| yes no*"},
		"codex-permission-60x20": {
			"permission|numbered|Would you like to run the following command?|" + build + "| yes* always no",
			"permission|numbered|Would you like to make the following edits?|/home/dev1/shop/shop/cart.py| yes* always no",
		},
		"gemini-permission": {
			"permission|numbered|Allow execution of [Shell]?|python3 -m unittest test_cart| yes* always no",
			"permission|numbered|Apply this change?|cart.py| yes* always other no",
		},
		"opencode-permission": {
			"permission|buttons|Permission required|python3 -m unittest test_cart| yes* always no",
			"permission|buttons|Permission required|cart.py| yes* always no",
		},
	} {
		agent, _, _ := strings.Cut(name, "-")
		if _, _, got := verdicts(t, "testdata/"+name+".cast.gz", agent); !slices.Equal(got, want) {
			t.Errorf("%s:\n got %q\nwant %q", name, got, want)
		}
	}
}

func TestReplayRunsToTheDurationAndTellsKeysFromReplies(t *testing.T) {
	for input, want := range map[string]time.Duration{`\u001b[I\u001b[1;1R\u001b]11;rgb:0/0/0\u0007`: 121, `\u001b[A`: 220} {
		r, err := cast.NewReader(strings.NewReader(`{"version":2,"width":80,"height":24,"duration":300}
			[1, "o", "copying\r\n"]
			[50, "r", "40x10"]
			[100, "i", "` + input + `"]`))
		if err != nil {
			t.Fatal(err)
		}
		var stuckAt time.Duration
		if err := watch.Replay(r, detect.Options{}, func(at time.Duration, v detect.Verdict) {
			if v.Stuck != nil {
				stuckAt = at
			}
		}); err != nil || stuckAt/second != want {
			t.Errorf("%s: stuck at %v, %v", input, stuckAt, err)
		}
	}
}
