package tui

import (
	"strings"
	"testing"
	"time"

	"tiller/config"
	"tiller/session/wire"
	"tiller/tui/internal/roster"
	"tiller/tui/internal/theme"
)

func TestTheFirstKeyAfterFiveMinutesShowsWhatIsNew(t *testing.T) {
	now := time.Now()
	for away, want := range map[time.Duration]string{4 * time.Minute: "", 6 * time.Minute: "finished 3m ago"} {
		r := new(roster.Roster).Apply(&wire.Roster{Order: []string{"a", "b"}, Changed: []wire.Agent{
			{ID: "a", Name: "api", State: wire.Done, StateSince: now.Add(-3 * time.Minute)},
			{ID: "b", Name: "old", State: wire.Exited, StateSince: now.Add(-time.Hour)},
		}})
		p := presence{awaySince: now.Add(-away)}
		p.noteInput(r, now)
		shown := strings.Join(p.digest.View(theme.New(config.ThemeAuto), "", 80, 10, time.Now()), "\n")
		if !strings.Contains(shown, want) || (shown == "") != (want == "") || strings.Contains(shown, "old") {
			t.Errorf("after %v it shows %q", away, shown)
		}
	}
}
