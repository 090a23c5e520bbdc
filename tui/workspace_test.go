package tui

import (
	"strings"
	"testing"
	"time"

	"tiller/config"
	"tiller/session/fleet"
	"tiller/session/wire"
)

func TestTheFirstKeyAfterFiveMinutesShowsWhatIsNew(t *testing.T) {
	now := time.Now()
	for away, want := range map[time.Duration]string{4 * time.Minute: "", 6 * time.Minute: "finished 3m ago"} {
		m := newModel(t.Context(), fleet.New(fleet.Options{}), Options{Settings: config.Defaults()}, wire.Attached{}, nil)
		m.roster = m.roster.Apply(&wire.Roster{Order: []string{"a", "b"}, Changed: []wire.Agent{
			{ID: "a", Name: "api", State: wire.Done, StateSince: now.Add(-3 * time.Minute)},
			{ID: "b", Name: "old", State: wire.Exited, StateSince: now.Add(-time.Hour)},
		}})
		m.keyboard.awaySince = now.Add(-away)
		m.present()
		shown := strings.Join(m.digest.View(m.theme, "", 80, 10, time.Now()), "\n")
		if !strings.Contains(shown, want) || (shown == "") != (want == "") || strings.Contains(shown, "old") {
			t.Errorf("after %v it shows %q", away, shown)
		}
	}
}
