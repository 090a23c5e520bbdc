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
	"tiller/tui/internal/service"
	"tiller/tui/internal/text"
	"tiller/tui/internal/theme"
)

// hosts is what the operator has been told of the servers that are out of reach.
type hosts struct {
	svc          *service.Services
	outages      []fleet.Outage
	reconnecting bool // to the home server
}

// noteOutages tells once of each host that goes, of each new reason, and of its return.
func (h *hosts) noteOutages() {
	old := h.outages
	h.outages = h.svc.Client.Outages()
	for _, o := range old {
		if !slices.ContainsFunc(h.outages, func(now fleet.Outage) bool { return now.Host == o.Host }) {
			h.svc.Notices.Inform(o.Host + " is back")
		}
	}
	for _, o := range h.outages {
		if !slices.ContainsFunc(old, func(was fleet.Outage) bool { return was.Host == o.Host && was.Problem == o.Problem }) {
			h.svc.Notices.Complain(fmt.Errorf("%s: %s", o.Host, o.Problem))
		}
	}
}

// status is for the status bar.
func (h *hosts) status() string {
	switch len(h.outages) {
	case 0:
		return ""
	case 1:
		return h.outages[0].Host + " stale since " + h.outages[0].Since.Format("15:04")
	}
	return fmt.Sprintf("%d hosts stale", len(h.outages))
}

func (h *hosts) open() {
	h.svc.Overlays.Open(dialog.NewSheet("Hosts", func(t *theme.Theme, width int) (rows []string) {
		for _, host := range h.svc.Client.Hosts() {
			at := slices.IndexFunc(h.outages, func(o fleet.Outage) bool { return o.Host == host })
			if at < 0 {
				rows = append(rows, t.Mark(roster.Working, " ")+cmp.Or(host, config.LocalHost))
				continue
			}
			o := h.outages[at]
			rows = append(rows, t.Mark(roster.Stale, " ")+host+t.Muted.Render(" out of reach for "+text.Age(time.Since(o.Since))+"; it is tried again by itself"))
			for _, row := range dialog.Wrap(o.Problem, lipgloss.NewStyle(), width-2) {
				rows = append(rows, "  "+row)
			}
		}
		return rows
	}))
}

// environ returns the console's environment, unless the server is on another machine.
func environ(svc *service.Services) []wire.Bytes {
	if svc.Client.Remote("") {
		return nil
	}
	return wire.Convert[wire.Bytes](os.Environ())
}
