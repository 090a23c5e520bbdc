package ptyio

import (
	"sync"
	"sync/atomic"
	"time"
)

// census is every process and its environment at one moment. It never changes.
type census struct {
	begun    time.Time
	all      []process
	byPID    map[int]process
	environs map[int][]string
	err      error
}

func (c *census) lookUp(pid int) (process, bool) {
	p, ok := c.byPID[pid]
	return p, ok
}

// censuses lets trees that end together share a scan, as a scan each would
// make stopping a workspace take the square of its size.
var censuses struct {
	waiting atomic.Int32

	mu   sync.Mutex
	last *census // nil while nobody waits
}

// takeCensus returns one that began after the call did.
func takeCensus() *census {
	asked := time.Now()
	censuses.waiting.Add(1)
	censuses.mu.Lock()
	defer censuses.mu.Unlock()
	c := censuses.last
	if c == nil || !c.begun.After(asked) {
		c = &census{begun: time.Now(), byPID: map[int]process{}, environs: map[int][]string{}}
		c.all, c.err = processes()
		for _, p := range c.all {
			c.byPID[p.pid], c.environs[p.pid] = p, environ(p.pid)
		}
	}
	if censuses.last = c; censuses.waiting.Add(-1) == 0 {
		censuses.last = nil
	}
	return c
}
