package config

import (
	"path/filepath"
	"time"
)

const maxChecksLimit = 64

// Review says how agents' work is checked, and how much of its past is kept.
type Review struct {
	Check        string   `json:"check"         toml:"check"` // a shell command, for agents that were given none
	CheckTimeout Duration `json:"check_timeout" toml:"check_timeout"`
	MaxChecks    int      `json:"max_checks"    toml:"max_checks"`    // at a time
	SnapshotSize Size     `json:"snapshot_size" toml:"snapshot_size"` // of the uncommitted files in one
	SnapshotAge  Duration `json:"snapshot_age"  toml:"snapshot_age"`
}

func defaultReview() Review {
	return Review{CheckTimeout: Duration(10 * time.Minute), MaxChecks: 2, SnapshotSize: 256 << 20, SnapshotAge: Duration(14 * day)}
}

func (r *Review) setters() map[string]setter {
	return map[string]setter{
		"review.check":         text(&r.Check),
		"review.check_timeout": duration(&r.CheckTimeout),
		"review.max_checks":    integer(&r.MaxChecks, 1, maxChecksLimit),
		"review.snapshot_size": size(&r.SnapshotSize),
		"review.snapshot_age":  duration(&r.SnapshotAge),
	}
}

// Reviews holds a file for each agent that has snapshots, comments or a check's result.
func (w Workspace) Reviews() string { return filepath.Join(w.StateDir(), "reviews") }
