package roster

import "slices"

// perHost parts the hosts' numbers: agent 3 is 103 on the second host, and 203 on the third.
const perHost = 100

// number gives each entry the one that this console shows. Where its server's is missing or
// taken, it keeps the one that it had in the last roster, or gets the next that is free.
func (r *Roster) number(last *Roster) {
	taken := map[int]bool{0: true}
	var rest []int
	give := func(i, number int) {
		taken[number] = true
		if e := r.All[i]; e.Number != number {
			r.All[i] = &Entry{e.Agent, number}
		}
	}
	for i, e := range r.All {
		switch number := r.base(e) + e.Agent.Number; {
		case e.Beside != "":
		case e.Agent.Number > 0 && !taken[number]:
			give(i, number)
		default:
			rest = append(rest, i)
		}
	}
	for _, i := range rest { // the oldest first, so no new one takes an older one's
		number := r.base(r.All[i]) + 1
		if old := last.Get(r.All[i].ID); old != nil {
			number = old.Number
		}
		for taken[number] {
			number++
		}
		give(i, number)
	}
}

func (r *Roster) base(e *Entry) int { return perHost * max(0, slices.Index(r.Hosts, e.host())) }

// Numbered returns the agent with a number, or nil. While the first host with any agents is another machine, its own numbers do too.
func (r *Roster) Numbered(n int) *Entry {
	if len(r.All) > 0 && n < perHost {
		n += r.base(r.All[0])
	}
	if i := slices.IndexFunc(r.All, func(e *Entry) bool { return e.Number == n }); i >= 0 && n > 0 {
		return r.All[i]
	}
	return nil
}
