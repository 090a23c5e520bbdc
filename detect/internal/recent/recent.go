// Package recent is a map that forgets what has not been used lately.
package recent

// Map holds at least the last limit keys used, and at most twice as many.
// Dropping a whole generation costs less than ordering keys by use.
type Map[K comparable, V any] struct {
	limit      int
	young, old map[K]V
}

// New returns an empty Map.
func New[K comparable, V any](limit int) *Map[K, V] {
	return &Map[K, V]{limit: limit, young: map[K]V{}, old: map[K]V{}}
}

// Get returns the value of k, and counts as a use.
func (m *Map[K, V]) Get(k K) (V, bool) {
	v, ok := m.young[k]
	if !ok {
		v, ok = m.old[k]
		if ok {
			m.Put(k, v)
		}
	}
	return v, ok
}

// Put sets the value of k.
func (m *Map[K, V]) Put(k K, v V) {
	if len(m.young) >= m.limit {
		clear(m.old)
		m.young, m.old = m.old, m.young
	}
	m.young[k] = v
}
