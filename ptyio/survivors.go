package ptyio

// Started returns what tells a process from any other that has its pid before or after it, or 0 if it is gone.
func Started(pid int) int64 {
	p, _ := lookUp(pid)
	return p.start
}

// Members returns the processes that End would end.
func (t Tree) Members() ([]int, error) { return t.members(map[int]int64{}) }
