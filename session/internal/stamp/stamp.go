// Package stamp gives times the one form in which they are stored and sent: UTC, to the millisecond.
package stamp

import "time"

// Of returns a time in that form.
func Of(t time.Time) time.Time { return t.UTC().Truncate(time.Millisecond) }

// Now returns the present in that form.
func Now() time.Time { return Of(time.Now()) }
