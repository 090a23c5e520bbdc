package steer

import (
	"fmt"
	"time"

	"tiller/config"
	"tiller/detect"
	"tiller/session/internal/term"
	"tiller/session/wire"
)

// passingPoll is how often something that will be over in a moment is looked at.
const passingPoll = 25 * time.Millisecond

// Terminal is the part of a term.Term that steering uses.
type Terminal interface {
	Do(decide func(term.Snapshot) term.Keys) bool
	Glance() (input detect.InputState, lastProgram string)
	HoldKeys() (release func() error)
	Submitted(taken bool)
}

var enter = term.Keys{Press: []wire.Key{{Name: "enter"}}}

func press(keys ...wire.Key) term.Keys { return term.Keys{Press: keys} }

// test is a condition on a snapshot.
type test func(term.Snapshot) bool

// keyboard is a terminal with the ways of looking and typing that every job uses.
type keyboard struct{ Terminal }

func (k keyboard) look() (seen term.Snapshot) {
	k.Do(func(s term.Snapshot) term.Keys {
		seen = s
		return term.Keys{}
	})
	return seen
}

// typeIf types only if safe holds at that very moment, and reports whether it did.
func (k keyboard) typeIf(safe test, keys term.Keys) (seen term.Snapshot, typed bool) {
	fitted := k.Do(func(s term.Snapshot) term.Keys {
		seen, typed = s, !s.Exited && safe(s)
		if !typed {
			return term.Keys{}
		}
		return keys
	})
	return seen, typed && fitted
}

// await looks until done holds, the program exits or the time is up, and reports whether it held.
func (k keyboard) await(limit time.Duration, done test) (seen term.Snapshot, held bool) {
	k.awaitThen(limit, done, func(s term.Snapshot, ok bool) term.Keys {
		seen, held = s, ok
		return term.Keys{}
	})
	return seen, held
}

// awaitThen is await, and types what then makes of the last look. It reports false if that did not fit.
func (k keyboard) awaitThen(limit time.Duration, done test, then func(s term.Snapshot, held bool) term.Keys) (fitted bool) {
	deadline := time.Now().Add(limit)
	for over := false; !over; {
		time.Sleep(passingPoll)
		fitted = k.Do(func(s term.Snapshot) term.Keys {
			held := done(s)
			over = held || s.Exited || time.Now().After(deadline)
			if !over {
				return term.Keys{}
			}
			return then(s, held)
		})
	}
	return fitted
}

func parseKeys(names []string) (keys []wire.Key, err error) {
	for _, name := range names {
		k, err := config.ParseKey(name)
		if err != nil {
			return nil, fmt.Errorf("in its profile, %w", err)
		}
		keys = append(keys, wire.Key{Name: k.Name, Mods: wire.Mods{Shift: k.Shift, Alt: k.Alt, Ctrl: k.Ctrl, Super: k.Super}})
	}
	return keys, nil
}
