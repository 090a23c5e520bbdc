package reader

import (
	"reflect"
	"slices"

	"tiller/session/wire"
	"tiller/tui/internal/roster"
)

const (
	// maxBytes is how much text a reader holds before it fetches nothing earlier.
	maxBytes = 64 << 20
	// readAhead is how many entries from the top the view may come before earlier ones are fetched.
	readAhead = 50
)

// pages is what is known of the conversation beside its entries. One request is under way at a time for each end.
type pages struct {
	id, title, source string
	earlier           bool // there are entries before the first block
	full              bool // and they are left out
	problem           error
	gone              bool

	fetchingLatest, stale bool
	fetchingEarlier       bool
}

// entries returns the blocks without the dialog's. Their numbers have no gaps.
func (m *Model) entries() []*block {
	if m.request != nil {
		return m.port.blocks[:len(m.port.blocks)-1]
	}
	return m.port.blocks
}

// settled returns the number up to which no entry will change.
func (m *Model) settled() (n int) {
	entries := m.entries()
	if len(entries) == 0 {
		return 0
	}
	last := entries[len(entries)-1].part
	n = last.N
	for _, b := range slices.Backward(entries) {
		if b.part.Turn < last.Turn-1 { // a call that is left running for longer has been abandoned
			break
		}
		if b.mayChange() {
			n = b.part.N - 1
		}
	}
	return n
}

func (m *Model) fetchLatest() {
	p := &m.pages
	p.stale = p.fetchingLatest
	if p.fetchingLatest || p.gone {
		return
	}
	p.fetchingLatest = true
	asked, after := m.agent, m.settled()
	m.opt.Fetch(wire.ReadConversation{After: after}, func(page wire.Conversation, err error) {
		p.fetchingLatest, p.problem = false, err
		switch {
		case err != nil, p.gone:
		case after > 0 && !m.continues(page):
			m.clear()
			p.stale = true
		default:
			m.takeLatest(page, asked)
		}
		if p.stale {
			m.fetchLatest()
		}
	})
}

// continues reports whether a page is of the conversation on show.
func (m *Model) continues(page wire.Conversation) bool {
	entries := m.entries()
	shrunk := len(entries) > 0 && page.Count < entries[len(entries)-1].part.N
	return page.ID == m.pages.id && page.Source == m.pages.source && !shrunk
}

func (m *Model) clear() {
	m.request, m.resume, m.search.found = nil, nil, nil
	m.pages.earlier, m.pages.full = false, false
	m.port.clear()
}

// takeLatest adds a page at the end. It was asked for while the agent was as given.
func (m *Model) takeLatest(page wire.Conversation, asked *roster.Entry) {
	entries := m.entries()
	gap := len(entries) > 0 && len(page.Entries) > 0 && page.Entries[0].N > entries[len(entries)-1].part.N+1
	if gap || !m.continues(page) {
		m.clear()
	}
	m.pages.id, m.pages.title, m.pages.source = page.ID, page.Title, page.Source
	if len(m.entries()) == 0 && len(page.Entries) > 0 {
		m.pages.earlier = page.More || gap && page.Source == wire.SourceTranscript
	}
	for _, part := range page.Entries {
		m.put(part)
	}
	if dialogID(asked) == dialogID(m.agent) { // else the call that the page awaits may be another dialog's
		m.updateRequest(page.Awaiting)
	}
}

func (m *Model) put(part wire.Part) {
	entries, at := m.entries(), 0
	if len(entries) > 0 {
		at = part.N - entries[0].part.N
	}
	switch {
	case at >= len(entries):
		m.port.insert(len(entries), &block{part: part})
	case at >= 0 && !reflect.DeepEqual(entries[at].part, part):
		entries[at].part, entries[at].rows = part, nil
	}
}

func (m *Model) fetchAhead() {
	if m.port.top.block < readAhead {
		m.fetchEarlier()
	}
}

func (m *Model) fetchEarlier() {
	p := &m.pages
	if !p.earlier || p.fetchingEarlier {
		return
	}
	p.fetchingEarlier = true
	first := m.port.blocks[0]
	m.opt.Fetch(wire.ReadConversation{Before: first.part.N}, func(page wire.Conversation, err error) {
		p.fetchingEarlier = false
		resume := m.resume
		m.resume = nil
		if err != nil {
			m.note = err.Error()
			return
		}
		if len(m.port.blocks) == 0 || m.port.blocks[0] != first || !m.continues(page) {
			return
		}
		m.takeEarlier(page)
		if resume != nil {
			resume()
		}
	})
}

func (m *Model) takeEarlier(page wire.Conversation) {
	var blocks []*block
	for _, part := range page.Entries {
		blocks = append(blocks, &block{part: part})
	}
	m.port.insert(0, blocks...)
	held := 0
	for _, b := range m.entries() {
		held += b.size()
	}
	m.pages.full = page.More && held > maxBytes
	m.pages.earlier = page.More && !m.pages.full
}
