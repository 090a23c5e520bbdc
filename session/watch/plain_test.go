package watch_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"tiller/detect"
)

func TestARepeatedFailureIsFlaggedWithinTwentySeconds(t *testing.T) {
	for label, c := range map[string]struct {
		format string // of the time, the attempt and a number that wanders
		reason detect.Reason
		class  detect.Class
	}{
		"one line":          {"%s ERROR connection refused (attempt %d) after %dms\n", detect.ErrorLoop, detect.ClassNetwork},
		"retrying":          {"[%s] attempt %d/500: could not reach db, retrying in %dms\n", detect.ErrorLoop, detect.ClassOther},
		"no error words":    {"%s try #%d: the gate stays shut (%dms)\n", detect.OutputLoop, ""},
		"another language":  {"%s attempt %d: Verbindung abgelehnt nach %d ms\n", detect.OutputLoop, ""},
		"a bare counter":    {"%s #%d cannot open the ledger, worker %d\n", detect.ErrorLoop, detect.ClassOther},
		"several lines":     {"=== RUN TestCart %s attempt %d\n    cart_test.go:12: got 3, want 4\n--- FAIL: TestCart (0.%ds)\nFAIL\n\n", detect.ErrorLoop, detect.ClassTest},
		"a JSON log":        {`{"ts":"%s","level":"error","attempt":%d,"code":"ENOSPC","msg":"write stopped","took":"%dms"}` + "\n", detect.ErrorLoop, detect.ClassResource},
		"wider than a row":  {"%s ERROR " + strings.Repeat("the lock is held and ", 6) + "permission denied (attempt %d, %dms)\n", detect.ErrorLoop, detect.ClassPermission},
		"an unfinished row": {"\n%s attempt %d: build failed in %dms", detect.ErrorLoop, detect.ClassBuild},
		"an API error":      {"%s API Error: 529 overloaded, retrying (attempt %d/999) in %dms\n", detect.APIRetry, detect.ClassOverload},
	} {
		t.Run(label, func(t *testing.T) {
			p := newPane(t, "bash", "job.sh")
			step := func(i int) { p.print(c.format, p.clock(), i+1, 100+i*i*7919%797) }
			p.every(second/2, 20*second, step).wantState(detect.Working).wantAlert(c.reason, "")
			if got := p.verdict.Stuck.Class; got != c.class {
				t.Errorf("class %q, want %q", got, c.class)
			}
			p.every(second/2, 3*minute/thinning, func(i int) { step(i + 40) }).wantAlert(c.reason, "")
		})
	}
}

func TestALoopIsSeenWhenEveryScrollLeavesTheSameScreen(t *testing.T) {
	p := newPane(t, "job").print("%s", strings.Repeat("error: no such table\n", 30))
	p.every(second/2, 15*second, func(int) { p.print("error: no such table\n") }).wantAlert(detect.ErrorLoop, "`error: no such table` appeared")
}

func TestAShellLoopIsSeenThoughTheForegroundKeepsChanging(t *testing.T) {
	p := newPane(t, "-bash").print("$ ").wait(second).observe(detect.Input{}).print("while :; do make; sleep 1; done\n")
	p.every(second, 20*second, func(int) {
		p.observe(detect.Foreground{Argv: []string{"bash"}}).print("make: *** [all] Error 2\n").wait(tick / 2)
		p.observe(detect.Foreground{Argv: []string{"sleep", "1"}})
	}).wantAlert(detect.ErrorLoop, "Error 2")
}

func TestSteadyNewOutputIsNeverFlagged(t *testing.T) {
	for label, step := range map[string]func(p *pane, i int){
		"file names":           func(p *pane, i int) { p.print("Compiling src/%s.c\n", name(i)) },
		"numbered files":       func(p *pane, i int) { p.print("%s CC obj/unit_%d.o\n", p.clock(), i) },
		"a counter":            func(p *pane, i int) { p.print("processed item %d of the batch\n", i) },
		"names and a warning":  func(p *pane, i int) { p.print("cc %s.c\nwarning: error limit is deprecated\n", name(i)) },
		"sentences and an ok":  func(p *pane, i int) { p.print("Running migration\nCreated table %s.\nOK\n", name(i)) },
		"files named error":    func(p *pane, i int) { p.print("ok errors/fail_%d_test.go\n", i) },
		"a percentage":         func(p *pane, i int) { p.print("\rDownloading %d.%d%% ", i/10, i%10) },
		"a spinner with names": func(p *pane, i int) { p.print("\r\x1b[K%c Indexing… %d files", spinner(i), i) },
		"test dots":            func(p *pane, _ int) { p.print(".") },
		"retries that succeed": func(p *pane, i int) { p.print("HTTP 429, retrying in 1s\nsaved %s.html\n", name(i)) },
		"hashes":               func(p *pane, i int) { p.print("Deleted %07xa\n", i*7919) },
		"orders by id":         func(p *pane, i int) { p.print("%s sent order %08xa to the warehouse\n", p.clock(), i*7919) },
		"a JSON log":           func(p *pane, i int) { p.print(`{"level":"info","error":null,"file":"%s.go"}`+"\n", name(i)) },
	} {
		t.Run(label, func(t *testing.T) {
			p := newPane(t, "make")
			p.every(second/2, 3*minute/thinning, func(i int) { step(p, i) }).wantState(detect.Working).wantNever(detect.Done).wantNever(detect.Idle).wantNoAlerts()
		})
	}
}

func TestABurstOfEqualLinesIsNotALoop(t *testing.T) {
	newPane(t, "make").print("%s", strings.Repeat("error: unused variable\n", 200)).wait(minute).wantNoAlerts()
}

func TestAProgramWaitingForInputIsIdleAndCostsNothing(t *testing.T) {
	for label, c := range map[string]struct {
		argv    string
		output  string
		reading bool
	}{
		"cat":             {"cat", "", true},
		"bash":            {"-bash", "dev@box:~/shop$ ", false},
		"an odd prompt":   {"zsh", "➜  shop git:(main) ✗ ", false},
		"python":          {"python3", "Python 3.13\n>>> ", false},
		"psql":            {"psql", "shop=# ", false},
		"a debugger":      {"gdb", "Reading symbols...\n(gdb) ", false},
		"ssh":             {"ssh", "Last login: today\n[dev@far ~]$ ", false},
		"a marked prompt": {"ssh", "hello\n\x1b]133;A\x07dev at far ", false},
		"git log":         {"git", "commit 1\ncommit 2\n:", false},
		"a pager":         {"less", strings.Repeat("text\n", 30) + "\x1b[7mnotes.md\x1b[m", false},
		"a bell":          {"job", "all finished\n\a", false},
	} {
		t.Run(label, func(t *testing.T) {
			p := newPane(t).observe(detect.Foreground{Argv: []string{c.argv}, Reading: c.reading})
			p.print("%s", c.output).wait(10 * second).wantIdle()
			if at, ok := p.watch.Due(); ok {
				t.Errorf("a settled pane wants to wake at %v", at)
			}
			p.wait(time.Hour).wantIdle().wantNoAlerts()
		})
	}
}

func TestWhatCannotBeToldIsUnknownAndNeverStuck(t *testing.T) {
	t.Run("sleep", func(t *testing.T) {
		newPane(t, "sleep", "1000").wait(time.Hour).wantState(detect.Unknown).wantNoAlerts()
	})
	t.Run("an editor", func(t *testing.T) {
		p := newPane(t, "vim").draw([]string{"package main", "// Continue? [y/N]", "~", "~"}, `"main.go" 2L, 30B`).print("\x1b[H\x1b[?25h")
		p.wait(time.Hour).wantState(detect.Unknown).wantNever(detect.Working).wantNoAlerts()
	})
	t.Run("cat where reading cannot be seen", func(t *testing.T) {
		p := newPane(t, "cat").wait(5 * second).observe(detect.Input{}).print("hello\nhello\n")
		p.wait(time.Hour).wantState(detect.Unknown).wantNoAlerts()
	})
}

func TestAREPLIsDoneAfterItAnswersAndIdleOnceSeen(t *testing.T) {
	p := newPane(t, "python3").print("Python\n>>> ").wait(5 * second).wantState(detect.Idle)
	p.observe(detect.Input{}).print("6*7").wait(5 * second).wantState(detect.Idle)
	p.observe(detect.Input{}).print("\n42\n>>> ").wait(2 * second).wantState(detect.Done)
	p.observe(detect.Seen{}).wantState(detect.Idle)
	p.observe(detect.Exit{}).wantState(detect.Exited)
}

func TestAnOperatorRepeatingAFailingCommandIsNotALoop(t *testing.T) {
	p := newPane(t, "bash").print("$ ")
	p.every(3*second, minute, func(int) { p.observe(detect.Input{}).print("make\nmake: *** Error 1\n$ ") }).wantNoAlerts()
}

func TestAProgramThatFallsSilentStallsUntilItGoesOn(t *testing.T) {
	p := newPane(t, "./deploy.sh").print("uploading\nwaiting for the lock\n")
	p.wait(119 * second).wantState(detect.Working).wantNoAlerts()
	p.wait(2*second).wantAlert(detect.Stalled, "no progress for 2m; the last output was `waiting for the lock`")
	p.wait(5*minute).wantAlert(detect.Stalled, "no progress for 7m")
	p.print("got the lock\n").wait(second).wantCleared()
}

func TestAServerOrWatcherAtRestIsNotStuck(t *testing.T) {
	for _, banner := range []string{
		"Serving HTTP on 0.0.0.0 port 8000 (http://0.0.0.0:8000/) ...",
		"VITE v6.0.1  ready in 312 ms\n\n➜  Local:   http://localhost:5173/\n➜  Network: use --host to expose",
		"INFO:     Uvicorn running on http://127.0.0.1:8000 (Press CTRL+C to quit)\nINFO:     Application startup complete.",
		"Starting development server at http://127.0.0.1:8000/\nQuit the server with CONTROL-C.",
		"2026/01/05 10:00:00 listening on :8080",
		"LOG:  database system is ready to accept connections",
		"[10:00:00] Found 2 errors. Watching for file changes.",
	} {
		t.Run(banner[:20], func(t *testing.T) {
			p := newPane(t, "./dev.sh").print("%s\n", banner).wait(10 * minute).wantState(detect.Unknown)
			p.every(2*second, minute, func(int) { p.print("%s GET /health 200\n", p.clock()) })
			p.wait(10 * minute).wantState(detect.Unknown).wantNoAlerts()
			p.every(second/2, 20*second, func(int) { p.print("error: no such table\n") }).wantAlert(detect.ErrorLoop, "no such table")
		})
	}
}

func TestAMentionOfAServerExcusesNoHang(t *testing.T) {
	for _, said := range []string{
		"waiting for the server to be ready on localhost:5432",
		"running tests on localhost:8080",
		"job started at 10:15:00",
		"error: nothing is listening on port 8080",
		"listening on :8080\none\ntwo\nthree\nfour\nfive\nsix",
	} {
		newPane(t, "./job.sh").print("%s\n", said).wait(3*minute).wantAlert(detect.Stalled, "")
	}
	p := newPane(t, "bash").print("$ ").wait(5 * second).observe(detect.Input{}).print("./dev\n").observe(detect.Foreground{Argv: []string{"./dev"}})
	p.wait(second).print("listening on :8080\n").wait(3 * minute).wantNoAlerts()
	p.observe(detect.Input{}).observe(detect.Foreground{Argv: []string{"bash"}}).print("^C\n$ ").wait(5 * second).wantIdle()
	p.observe(detect.Input{}).print("./job\n").observe(detect.Foreground{Argv: []string{"./job"}})
	p.wait(second).print("uploading\n").wait(3*minute).wantAlert(detect.Stalled, "uploading")
}

func TestAFloodIsNamedAndEnds(t *testing.T) {
	p := newPane(t, "yes")
	p.every(tick, 10*second, func(int) { p.print("%s", strings.Repeat("y\n", 600)) }).wantAlert(detect.OutputFlood, "repeating `y`")
	p.wait(5 * second).wantCleared()
}

func TestAFastBuildIsNotAFlood(t *testing.T) {
	p := newPane(t, "make")
	p.every(tick, 12*second, func(i int) {
		for j := range 100 {
			p.print("cc %s/%s.c\n", name(i), name(j))
		}
	}).wantNoAlerts()
}

func TestEvidenceHoldsNoControlCharacters(t *testing.T) {
	p := newPane(t, "job").observe(detect.Report{State: detect.Working, Class: detect.ClassAuth, Message: "bad\x1b]0;x\a\u202ekey\r\n"})
	p.wantAlert(detect.Auth, "`bad ]0;x key`")
}

func TestCountingRoundsIsProgressOnlyWhileTheyGoWell(t *testing.T) {
	play := func(first, round string) *pane {
		p := newPane(t, "python3", "job.py").print("%s", first)
		return p.every(2*second, 5*minute, func(i int) { p.print("%s", strings.ReplaceAll(round, "#", fmt.Sprint(i+1))) })
	}
	for _, round := range []string{
		"Iteration #\nFAIL test_total\n1 failed, 4 passed in 0.#s\n", "=== run # ===\nerror: could not compile\n",
		"[turn #] calling npm test\n[turn #] tool failed: exit 1\n", "Restart count: #\npanic: nil map\n",
		"(#/500) fixing the build\nerror: no name x\n", "Tokens: #k sent. Cost: $0.#\nthe edit failed to apply\n",
	} {
		play("", round).wantAlert(detect.ErrorLoop, "")
	}
	for _, round := range []string{"Round #: all tests passed\n", "Iteration #\n", "Step #: fetching part#.bin\nerror: no checksum\n"} {
		play("error: cannot find a GPU\n", round).wantNoAlerts()
	}
}

func TestWhatNamesOneRunOfAFailureIsNoProgress(t *testing.T) {
	play := func(round string) *pane {
		p := newPane(t, "sh", "job.sh").print("error: no cache, so this will take longer\n")
		return p.every(2*second, 3*minute, func(i int) { p.print("%s\n", strings.ReplaceAll(round, "#", fmt.Sprint(100+7*i))) })
	}
	for _, round := range []string{
		`{"id":"item_#","command":"make","status":"started"}` + "\n" + `{"id":"item_#","command":"make","status":"failed"}`,
		"npm ERR! its log is /home/me/.npm/_logs/2026-01-02T03_04_05_#Z-debug-0.log",
		"E  AssertionError: /tmp/pytest-of-me/pytest-#/test_a0/out is missing",
		"job.sh: line 3: # Segmentation fault (core dumped) ./a.out",
	} {
		play(round).wantAlert(detect.ErrorLoop, "")
	}
	for _, round := range []string{`{"id":"order_#","status":"shipped","to":"depot"}`, "wrote the backup /srv/2026-01-02T03_04_#.tar", "error: cannot read /tmp/data/part#.csv"} {
		play(round).wantNoAlerts()
	}
}
