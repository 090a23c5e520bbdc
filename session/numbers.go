package session

import (
	"slices"

	"tiller/detect"
	"tiller/session/internal/launch"
	"tiller/session/internal/store"
	"tiller/session/kind"
	"tiller/session/wire"
)

// lastDigit is the highest number that one key reaches.
const lastDigit = 9

// takesNumber is false for a pane that is reached through another.
func takesNumber(spec *wire.Spec) bool { return spec.Beside == "" && spec.Popup == nil }

// startsMinor reports whether nothing in a spec says that an agent will run.
func startsMinor(spec *wire.Spec, rules *detect.Rules) bool {
	if spec.Role != "" {
		return spec.Role != wire.RoleAgent
	}
	argv := launch.Argv(*spec)
	return !slices.ContainsFunc(append(kind.InScript(argv), argv), func(command []string) bool { return rules.IsAgent(spec.Profile, command) })
}

// placeFor returns the place of a pane that is about to be listed.
//
// A pane keeps the number that it had, or gets the lowest that no other has, running or waiting to be resumed.
// If that is past the digits, an agent gets the digit of a shell or a server, which is returned as well.
func (r roll) placeFor(saved store.Agent, spec *wire.Spec) (p store.Place, displaced *Agent) {
	p = saved.Place
	if p.Number == 0 {
		p.Minor = startsMinor(spec, r.rules)
	}
	holders := map[int]*Agent{}
	for _, a := range r.live {
		holders[a.Info().Number] = a
	}
	if !takesNumber(spec) || p.Number > 0 && holders[p.Number] == nil {
		return p, nil
	}
	p.Number = r.freeNumber(saved.Name)
	for digit := lastDigit; digit > 0 && p.Number > lastDigit && !p.Minor; digit-- {
		if holder := holders[digit]; holder != nil && holder.Info().Minor {
			p.Number, displaced = digit, holder
		}
	}
	return p, displaced
}

// freeNumber counts as free that of a dormant agent whose name is being taken.
func (r roll) freeNumber(name string) int {
	taken := map[int]bool{}
	for _, a := range r.live {
		taken[a.Info().Number] = true
	}
	for _, s := range r.dormant() {
		taken[s.Number] = taken[s.Number] || s.Name != name
	}
	number := 1
	for taken[number] {
		number++
	}
	return number
}

// makeWay gives another number to a pane whose own an agent has taken. It needs a hold.
func (r *Register) makeWay(displaced *Agent) {
	if displaced != nil {
		displaced.Status.SetPlace(store.Place{Number: r.roll().freeNumber(""), Minor: displaced.Info().Minor})
		_ = displaced.file.Save() // a failure is warned of
	}
}

// numberRest is for a shell that has been set free, and for agents taken over with no number or with one that a crash has left to two.
func (r *Register) numberRest() {
	defer r.hold()()
	holders := map[int]*Agent{}
	for _, a := range r.live.Agents() {
		if number := a.Info().Number; number > 0 {
			r.makeWay(holders[number])
			holders[number] = a
			continue
		}
		spec := *a.Spec()
		spec.Beside = a.Info().Beside
		place, displaced := r.roll().placeFor(store.Agent{}, &spec)
		a.Status.SetPlace(place)
		r.makeWay(displaced)
	}
}
