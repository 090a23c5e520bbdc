//go:build race

package watch_test

// raceDetector makes replay ten times slower, so only testdata is scored under it.
const raceDetector = true
