// Package ledger is what a workspace's agents have spent. A reply is put to the
// first agent in whose transcript it is read, so one that a resume, a fork or a
// new server reads again counts once. Tokens are priced when they are summed.
package ledger

import (
	"hash/fnv"
	"log/slog"
	"slices"
	"strconv"
	"sync"
	"time"

	"tiller/session/conversation"
	"tiller/session/internal/store"
)

// maxCharges bounds memory, at about 15 MB. The oldest quarter goes when it is reached.
const maxCharges = 100_000

// Ledger reads its file when it is first used. Its lock is held while it reads and writes that.
type Ledger struct {
	mu      sync.Mutex
	file    store.Ledger
	charges []charge
	byKey   map[uint64]int          // nil until the file is read
	payers  map[string]*store.Payer // by the agent's id
	figures map[uint64]figure       // by conversation
	unsaved []int
}

// charge is a store.Charge that shares its payer.
type charge struct {
	key, conversation uint64
	at                int64 // in Unix milliseconds
	payer             *store.Payer
	model             string
	tokens            conversation.Tokens
	cost              float64
	figure            *float64
}

// figure is an agent's own word on what a conversation has cost up to a time.
type figure struct {
	dollars float64
	at      int64
}

// New returns the ledger at a path.
func New(path string) *Ledger { return &Ledger{file: store.Ledger(path)} }

func hash(text string) uint64 {
	h := fnv.New64a()
	_, _ = h.Write([]byte(text)) // it never fails
	return h.Sum64()
}

func (l *Ledger) lock() {
	l.mu.Lock()
	if l.byKey != nil {
		return
	}
	l.byKey, l.payers, l.figures = map[uint64]int{}, map[string]*store.Payer{}, map[uint64]figure{}
	if err := l.file.Load(func(c store.Charge) { l.put(c) }); err != nil {
		slog.Error("reading the ledger", "error", err)
	}
}

func (l *Ledger) put(c store.Charge) (index int) {
	if l.payers[c.Agent] == nil {
		l.payers[c.Agent] = new(store.Payer)
	}
	payer := l.payers[c.Agent]
	*payer = c.Payer
	index, known := l.byKey[c.Key]
	if !known {
		index = len(l.charges)
		l.byKey[c.Key], l.charges = index, append(l.charges, charge{})
	}
	l.charges[index] = charge{c.Key, c.Conversation, c.At.UnixMilli(), payer, c.Model, c.Tokens, c.Cost, c.Figure}
	if c.Figure != nil {
		l.figures[c.Conversation] = figure{*c.Figure, c.At.UnixMilli()}
	}
	return index
}

// Reply books one, unless it has been. One that has grown since is booked anew.
func (l *Ledger) Reply(payer store.Payer, conversationID string, at time.Time, r conversation.Reply) {
	l.lock()
	defer l.mu.Unlock()
	c := store.Charge{
		Key: hash(r.ID), Conversation: hash(conversationID), At: at, Payer: payer,
		Model: conversation.Headline(r.Model), Tokens: r.Tokens, Cost: r.Cost,
	}
	if r.ID == "" {
		c.Key = hash(conversationID + at.String())
	}
	if i, booked := l.byKey[c.Key]; booked {
		old := l.charges[i]
		if old.conversation != c.Conversation || old.tokens.Total() >= r.Tokens.Total() {
			return
		}
		c.Payer = *old.payer
	}
	l.book(c)
}

// Figure books the rise in an agent's own figure for a conversation. A live one that
// is lower is that of a process which has lost count, and later rises are from there.
func (l *Ledger) Figure(payer store.Payer, conversationID string, at time.Time, dollars float64, live bool) {
	l.lock()
	defer l.mu.Unlock()
	last := l.figures[hash(conversationID)].dollars
	if dollars == last || dollars < last && !live {
		return
	}
	key := hash(conversationID + at.String() + strconv.FormatFloat(dollars, 'g', -1, 64))
	if _, booked := l.byKey[key]; !booked {
		l.book(store.Charge{Key: key, Conversation: hash(conversationID), At: at, Payer: payer, Cost: max(0, dollars-last), Figure: &dollars})
	}
}

func (l *Ledger) book(c store.Charge) {
	l.unsaved = append(l.unsaved, l.put(c))
	if len(l.charges) <= maxCharges {
		return
	}
	l.charges, l.unsaved = slices.Clone(l.charges[maxCharges/4:]), nil
	clear(l.byKey)
	all := make([]int, len(l.charges))
	for i, c := range l.charges {
		l.byKey[c.key], all[i] = i, i
	}
	if err := l.file.Replace(l.stored(all)); err != nil {
		slog.Error("rewriting the ledger", "error", err)
	}
}

func (l *Ledger) stored(indexes []int) func(yield func(store.Charge) bool) {
	return func(yield func(store.Charge) bool) {
		for _, i := range indexes {
			c := l.charges[i]
			if !yield(store.Charge{
				Key: c.key, Conversation: c.conversation, At: time.UnixMilli(c.at).UTC(), Payer: *c.payer,
				Model: c.model, Tokens: c.tokens, Cost: c.cost, Figure: c.figure,
			}) {
				return
			}
		}
	}
}

// Save writes what has been booked. What it cannot write waits for the next time.
func (l *Ledger) Save() {
	const batch = 1000 // lines that are in memory at once
	l.lock()
	defer l.mu.Unlock()
	for len(l.unsaved) > 0 {
		n := min(len(l.unsaved), batch)
		if err := l.file.Append(l.stored(l.unsaved[:n])); err != nil {
			slog.Error("writing the ledger", "error", err)
			return
		}
		l.unsaved = l.unsaved[n:]
	}
	l.unsaved = nil
}
