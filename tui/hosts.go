package tui

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"time"

	"charm.land/lipgloss/v2"

	"tiller/config"
	"tiller/session/fleet"
	"tiller/session/wire"
	"tiller/tui/internal/dialog"
	"tiller/tui/internal/roster"
	"tiller/tui/internal/text"
	"tiller/tui/internal/theme"
)

// noteOutages tells once of each host that goes, of each new reason, and of its return.
func (m *model) noteOutages() {
	old := m.outages
	m.outages = m.client.Outages()
	for _, o := range old {
		if !slices.ContainsFunc(m.outages, func(now fleet.Outage) bool { return now.Host == o.Host }) {
			m.inform(o.Host + " is back")
		}
	}
	for _, o := range m.outages {
		if !slices.ContainsFunc(old, func(was fleet.Outage) bool { return was.Host == o.Host && was.Problem == o.Problem }) {
			m.complain(fmt.Errorf("%s: %s", o.Host, o.Problem))
		}
	}
}

// outageStatus is for the status bar.
func (m *model) outageStatus() string {
	switch len(m.outages) {
	case 0:
		return ""
	case 1:
		return m.outages[0].Host + " stale since " + m.outages[0].Since.Format("15:04")
	}
	return fmt.Sprintf("%d hosts stale", len(m.outages))
}

func (m *model) openHosts() {
	m.dialog = dialog.NewSheet("Hosts", func(t *theme.Theme, width int) (rows []string) {
		for _, host := range m.client.Hosts() {
			at := slices.IndexFunc(m.outages, func(o fleet.Outage) bool { return o.Host == host })
			if at < 0 {
				rows = append(rows, t.Mark(roster.Working, " ")+cmp.Or(host, config.LocalHost))
				continue
			}
			o := m.outages[at]
			rows = append(rows, t.Mark(roster.Stale, " ")+host+t.Muted.Render(" out of reach for "+text.Age(time.Since(o.Since))+"; it is tried again by itself"))
			for _, row := range dialog.Wrap(o.Problem, lipgloss.NewStyle(), width-2) {
				rows = append(rows, "  "+row)
			}
		}
		return rows
	})
}

// environ is ours only for this machine.
func (m *model) environ() []wire.Bytes {
	if m.client.Remote("") {
		return nil
	}
	return wire.Convert[wire.Bytes](os.Environ())
}
