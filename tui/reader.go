package tui

import (
	"context"
	"fmt"
	"strings"

	"tiller/config"
	"tiller/session/fleet"
	"tiller/session/wire"
	"tiller/tui/internal/inbox"
	"tiller/tui/internal/reader"
	"tiller/tui/internal/roster"
	"tiller/tui/internal/service"
	"tiller/tui/internal/theme"
)

// openReader takes the roster as a function, since that may change before the first page comes.
func openReader(s *steering, t *theme.Theme, e *roster.Entry, current func() *roster.Roster) {
	svc := s.svc
	fetch := func(ctx context.Context, read wire.ReadConversation) (wire.Conversation, error) {
		read.ID = e.ID
		return readConversation(ctx, svc.Client, read)
	}
	service.Await(svc, fetch, wire.ReadConversation{}, svc.Notices.Complain, func(latest wire.Conversation) {
		r := reader.New(e, latest, reader.Options{
			ReadOnly: svc.ReadOnly, Theme: t,
			Fetch: func(read wire.ReadConversation, then func(wire.Conversation, error)) {
				service.Request(svc, fetch, read, then)
			},
			Act:        func(action inbox.Action, e *roster.Entry) { s.respond(action, e, hideNothing, hideNothing) },
			Copy:       func(text string) { svc.Copy(text, "") },
			HideNotice: func() { *svc.Notices = service.Notices{} },
			Elsewhere: fmt.Sprintf("%s says why, %s has its history and %s its recording.",
				svc.KeysFor(config.Explain), svc.KeysFor(config.Scroll), svc.KeysFor(config.Rewind)),
		})
		r.Update(current())
		svc.Overlays.Open(r)
	})
}

// readConversation returns a page, or the pane's screen as one if nothing else is known.
func readConversation(ctx context.Context, f *fleet.Fleet, read wire.ReadConversation) (wire.Conversation, error) {
	page, err := fleet.Do(ctx, f, wire.ReqConversation, read)
	if err != nil || page.Count > 0 || page.Source == wire.SourceTranscript {
		return page, err
	}
	screen, err := fleet.Do(ctx, f, wire.ReqRead, wire.Read{Target: read.Target})
	var lines []string
	for _, row := range screen.Lines {
		lines = append(lines, strings.TrimRight(row.Text(), " "))
	}
	part := wire.Part{N: 1, Kind: reader.PartScreen, Text: strings.TrimRight(strings.Join(lines, "\n"), "\n")}
	return wire.Conversation{ID: reader.PartScreen, Source: wire.SourceScreen, Count: 1, Entries: []wire.Part{part}}, err
}

// fetchLastTurn calls back only if there is one. Without it the inbox shows the pane, as for any program.
func fetchLastTurn(svc *service.Services, e *roster.Entry, then func(wire.Turn)) {
	service.Request(svc, fleet.Bind(svc.Client, wire.ReqTurns), wire.ReadTurns{Target: wire.Target{ID: e.ID}}, func(page wire.Turns, _ error) {
		if len(page.Turns) > 0 {
			then(page.Turns[len(page.Turns)-1])
		}
	})
}
