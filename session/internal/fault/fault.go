//go:build !faults

// Package fault marks the steps at which a write can fail or the server die.
// A build with the tag "faults" makes that happen at a step of a test's choice.
package fault

// Step comes before a step that changes what is stored. Its error stands for that step's.
func Step(string) error { return nil }
