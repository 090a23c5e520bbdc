// Package wake tells followers that something has changed, so that they fetch the latest.
package wake

import "sync"

// Group tells followers that something changed, and never waits for one:
// a follower that is busy finds a single token in its channel later.
type Group struct {
	mu        sync.Mutex
	followers map[*chan<- struct{}]bool
}

// Add takes a channel with room for one token.
func (n *Group) Add(wake chan<- struct{}) (remove func()) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.followers == nil {
		n.followers = map[*chan<- struct{}]bool{}
	}
	n.followers[&wake] = true
	return func() {
		n.mu.Lock()
		defer n.mu.Unlock()
		delete(n.followers, &wake)
	}
}

// Wake tells every follower.
func (n *Group) Wake() {
	n.mu.Lock()
	defer n.mu.Unlock()
	for follower := range n.followers {
		One(*follower)
	}
}

// One tells a single follower, whose channel has room for one token.
func One(follower chan<- struct{}) {
	select {
	case follower <- struct{}{}:
	default:
	}
}
