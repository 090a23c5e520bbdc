//go:build race

package watch_test

// thinning divides the long tests. The race detector makes them ten times
// slower, and has nothing to find in code without goroutines.
const thinning = 8
