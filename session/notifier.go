package session

import "sync"

// notifier tells followers that something changed, and never waits for one:
// a follower that is busy finds a single token in its channel later.
type notifier struct {
	mu        sync.Mutex
	followers map[*chan<- struct{}]bool
}

// add takes a channel with room for one token.
func (n *notifier) add(wake chan<- struct{}) (remove func()) {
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

func (n *notifier) wake() {
	n.mu.Lock()
	defer n.mu.Unlock()
	for follower := range n.followers {
		select {
		case *follower <- struct{}{}:
		default:
		}
	}
}
