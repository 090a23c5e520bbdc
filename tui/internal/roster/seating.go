package roster

import (
	"maps"
	"slices"
)

// Seat is a pane's place among others.
type Seat struct {
	*Entry      // as it last was, if the seat is free
	Free   bool // its pane has closed
}

// Seating is an order of panes that outlasts them: one that closes leaves its seat free for the next, so no other moves.
// It is never modified.
type Seating struct {
	Seats  []Seat
	Agents int // how many of the first seats were made for agents, and not for shells or servers
}

// SeatingOf seats panes afresh, with the agents first.
func SeatingOf(panes []*Entry) (s Seating) {
	for _, e := range panes {
		s.Seats = append(s.Seats, Seat{Entry: e})
		if !e.Minor {
			s.Agents++
		}
	}
	slices.SortStableFunc(s.Seats, func(a, b Seat) int { return falseFirst(a.Minor, b.Minor) })
	return s
}

// Follow returns the seating of the panes that there are now. With only one left, there is no place to hold.
func (s Seating) Follow(panes []*Entry) Seating {
	unseated := map[string]*Entry{}
	for _, e := range panes {
		unseated[e.ID] = e
	}
	next := Seating{Seats: slices.Clone(s.Seats), Agents: s.Agents}
	for i, seat := range next.Seats {
		if e := unseated[seat.ID]; e != nil {
			next.Seats[i] = Seat{Entry: e}
			delete(unseated, e.ID)
		} else {
			next.Seats[i].Free = true
		}
	}
	if stayed := len(panes) - len(unseated); stayed < 2 {
		return SeatingOf(panes)
	}
	for _, e := range panes {
		if unseated[e.ID] == nil {
			continue
		}
		if at := next.freeFor(e); at >= 0 {
			next.Seats[at] = Seat{Entry: e}
		} else {
			next = SeatingOf(append(next.Panes(), e))
		}
	}
	return next
}

// freeFor gives an agent the first free seat, and a shell the last. It returns -1 if there is none.
func (s Seating) freeFor(e *Entry) int {
	found := -1
	for i, seat := range s.Seats {
		if seat.Free && (found < 0 || e.Minor) {
			found = i
		}
	}
	return found
}

// Panes lists those that are seated.
func (s Seating) Panes() (panes []*Entry) {
	for _, seat := range s.Seats {
		if !seat.Free {
			panes = append(panes, seat.Entry)
		}
	}
	return panes
}

// HasFree reports whether any seat is.
func (s Seating) HasFree() bool {
	return slices.ContainsFunc(s.Seats, func(seat Seat) bool { return seat.Free })
}

// Index returns a pane's seat, or -1.
func (s Seating) Index(id string) int {
	return slices.IndexFunc(s.Seats, func(seat Seat) bool { return seat.ID == id })
}

// Without takes some seats away.
func (s Seating) Without(goes func(id string) bool) (rest Seating) {
	for i, seat := range s.Seats {
		if goes(seat.ID) {
			continue
		}
		rest.Seats = append(rest.Seats, seat)
		if i < s.Agents {
			rest.Agents++
		}
	}
	return rest
}

// Seatings has each project's. It is never modified, so its pointer tells a change.
type Seatings struct{ byKey map[string]Seating }

// Follow returns those of a later roster.
func (s *Seatings) Follow(r *Roster) *Seatings {
	next := &Seatings{byKey: map[string]Seating{}}
	for _, p := range r.Projects {
		next.byKey[p.Key] = s.Of(p).Follow(p.Panes)
	}
	return next
}

// Of returns a project's, as it was last followed.
func (s *Seatings) Of(p *Project) Seating { return s.byKey[p.Key] }

// HasFree reports whether any project has a free seat.
func (s *Seatings) HasFree() bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(s.byKey)), Seating.HasFree)
}
