package config

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"tiller/config/plain"
)

const (
	maxPrice  = 100_000 // dollars for a million tokens
	maxWindow = 1_000_000_000
)

// Launch says what tiller adds to an agent's command line so that it can be followed.
type Launch struct {
	NoDaemon   bool `json:"no_daemon"   toml:"no_daemon"`
	StatusLine bool `json:"status_line" toml:"status_line"`
}

// Model is what the user has said of one. Prices are in dollars for a million tokens, and nil if not given.
type Model struct {
	Input         *float64 `json:"input"          toml:"input,omitempty"`
	Output        *float64 `json:"output"         toml:"output,omitempty"`
	CacheRead     *float64 `json:"cache_read"     toml:"cache_read,omitempty"`
	CacheWrite    *float64 `json:"cache_write"    toml:"cache_write,omitempty"`
	ContextWindow int      `json:"context_window" toml:"context_window,omitempty"`
}

// Models are by their names in lower case.
type Models map[string]Model

// Named returns the zero value for a model that is not listed.
func (m Models) Named(name string) Model { return m[strings.ToLower(name)] }

func (r *reader) addLaunch() {
	r.setters["launch.no_daemon"] = boolean(&r.Launch.NoDaemon)
	r.setters["launch.status_line"] = boolean(&r.Launch.StatusLine)
}

// setModel takes an entry under [models]. A name such as gpt-5.1 is one name, with or without quotes.
func (r *reader) setModel(e entry) error {
	if len(e.path) < 3 {
		return fmt.Errorf(`%s belongs under a line that names its model, such as [models."gpt-5.1"]`, strings.Join(e.path, "."))
	}
	last := len(e.path) - 1
	name := strings.ToLower(strings.TrimSpace(strings.Join(e.path[1:last], ".")))
	key := strings.ReplaceAll(strings.ToLower(e.path[last]), "-", "_")
	m := r.Models[name]
	setters := map[string]setter{
		"input": price(&m.Input), "output": price(&m.Output), "cache_read": price(&m.CacheRead), "cache_write": price(&m.CacheWrite),
		"context_window": integer(&m.ContextWindow, 1, maxWindow),
	}
	set, known := setters[key]
	if !known {
		keys := slices.Sorted(maps.Keys(setters))
		return fmt.Errorf("a model has no setting %q%s", e.path[last], plain.Suggest(key, keys, "it has "+strings.Join(keys, ", ")))
	}
	setting := "models." + name + "." + key
	if line, twice := r.seen[setting]; twice {
		return fmt.Errorf("%s is already set on line %d; remove one", setting, line)
	}
	r.seen[setting] = e.line
	if err := set(e.value); err != nil {
		return fmt.Errorf("%s: %w", setting, err)
	}
	r.Models[name] = m
	return nil
}

func price(target **float64) setter {
	return func(v value) error {
		dollars, err := strconv.ParseFloat(strings.TrimPrefix(v.word(), "$"), 64)
		inRange := dollars >= 0 && dollars <= maxPrice // which NaN is not
		if err != nil || !inRange {
			return fmt.Errorf("%q is not a price; write the dollars for a million tokens, as 1.25", v.text)
		}
		*target = &dollars
		return nil
	}
}
