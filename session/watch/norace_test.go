//go:build !race

package watch_test

const thinning = 1
