package review

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"tiller/session/internal/clip"
	"tiller/session/wire"
)

func TestSnapshotsTakeTheNumbersOfTheTurnsThatTheyBegan(t *testing.T) {
	at := func(seconds float64) time.Time { return time.Unix(0, int64(seconds*1e9)) }
	shots := []snapshot{{Seq: 1, At: at(100)}, {Seq: 2, At: at(102)}, {Seq: 3, At: at(150)}, {Seq: 4, At: at(301)}}
	turns := []wire.Turn{{N: 7, StartedAt: at(10)}, {N: 8, StartedAt: at(101.2)}, {N: 9, StartedAt: at(102.5)}, {N: 10, StartedAt: at(110)}, {N: 11, StartedAt: at(300)}}
	got := ""
	for _, shot := range matchTurns(shots, turns) {
		got += fmt.Sprint(shot.Seq, "=", shot.turn, " ")
	}
	if got != "1=8 2=9 4=11 " {
		t.Error(got)
	}
}

func TestOutputIsPlainAndKeepsBothEnds(t *testing.T) {
	c := clip.Buffer{Head: keptHead, Tail: keptTail}
	_, _ = fmt.Fprint(&c, "\x1b]52;c;aGk=\a\x1b[1mfirst\x1b[m\r\n10%\r99%\n")
	for range 5000 {
		_, _ = fmt.Fprintln(&c, strings.Repeat("é", 50))
	}
	_, _ = fmt.Fprint(&c, "last")
	text := plainOutput(&c)
	if !strings.HasPrefix(text, "first\n99%\n") || !strings.HasSuffix(text, "é\nlast\n") || !strings.Contains(text, "bytes left out") || len(text) > keptHead+keptTail+100 {
		t.Errorf("%d bytes: %.100q", len(text), text)
	}
}

func TestChecksWaitForASlot(t *testing.T) {
	s := slots{limit: func() int { return 1 }}
	release, _ := s.take(t.Context())
	gone, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := s.take(gone); err == nil {
		t.Fatal("two ran at once")
	}
	go release()
	if _, err := s.take(t.Context()); err != nil || s.going != 1 {
		t.Errorf("%v, with %d going", err, s.going)
	}
}

func TestAPullRequestFailsWithAnyCheckAndPassesWithAll(t *testing.T) {
	for checks, want := range map[string]string{
		`null`: "PR #1 open",
		`[{"name":"a","status":"COMPLETED","conclusion":"SKIPPED"},{"context":"b","state":"SUCCESS"}]`: "PR #1 passes",
		`[{"name":"a","status":"COMPLETED","conclusion":"SUCCESS"},{"context":"b","state":"PENDING"}]`: "PR #1 checking",
		`[{"name":"a","status":"QUEUED","conclusion":""},{"name":"b","conclusion":"TIMED_OUT"}]`:       "PR #1 fails",
	} {
		pr, err := readPull(wire.PullRequest{Number: 1}, `{"state":"OPEN","statusCheckRollup":`+checks+`}`)
		if err != nil || pr.Summary() != want {
			t.Errorf("%s: %+v, %v", checks, pr, err)
		}
	}
}

func TestTheSampleRecordIsReadWholeAndALaterOneIsSetAside(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "id.json")
	sample, err := os.ReadFile("../../testdata/formats/2/review.json")
	if err := errors.Join(err, os.WriteFile(path, sample, 0o600)); err != nil {
		t.Fatal(err)
	}
	r, err := openRecord(dir, "id", "")
	if err := errors.Join(err, r.update(func(*stored) error { return nil })); err != nil {
		t.Fatal(err)
	}
	if again, _ := os.ReadFile(path); string(again) != string(sample) {
		t.Errorf("it was saved as %s", again)
	}

	if err := os.WriteFile(path, []byte(`{"v":2}`), 0o600); err != nil {
		t.Fatal(err)
	}
	_, err = openRecord(dir, "id", "")
	if aside, _ := os.ReadFile(path + ".unread"); err == nil || string(aside) != `{"v":2}` {
		t.Errorf("%v, with %q aside", err, aside)
	}
}

func TestARecordThatCannotBeSavedIsNotChanged(t *testing.T) {
	r := &record{path: "/dev/null/id.json"}
	err := r.update(func(s *stored) error {
		s.Comments = append(s.Comments, comment{})
		return nil
	})
	if err == nil || len(r.get().Comments) > 0 {
		t.Errorf("%v, with %+v", err, r.get())
	}
}
