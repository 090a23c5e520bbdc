package config

import (
	"fmt"
	"maps"
	"strconv"
	"strings"
	"time"
)

const (
	minRecordingSize = 1 << 20
	maxSpawnedLimit  = 1000
	day              = 24 * time.Hour
)

// Recording says how much of the agents' output is kept.
type Recording struct {
	Enabled bool     `json:"enabled"  toml:"enabled"`
	MaxSize Size     `json:"max_size" toml:"max_size"` // for the whole workspace, compressed
	MaxAge  Duration `json:"max_age"  toml:"max_age"`
}

// Rights say what an agent may do that is otherwise the operator's alone.
type Rights struct {
	Answer        bool `json:"answer"         toml:"answer"`
	Keys          bool `json:"keys"           toml:"keys"`
	PromptShell   bool `json:"prompt_shell"   toml:"prompt_shell"`
	SpawnAnywhere bool `json:"spawn_anywhere" toml:"spawn_anywhere"`
	Manage        bool `json:"manage"         toml:"manage"`
	MaxSpawned    int  `json:"max_spawned"    toml:"max_spawned"`
}

// Size is a number of bytes, written as in "500MB".
type Size int64

var sizeUnits = []struct {
	name  string
	bytes Size
}{{"tb", 1 << 40}, {"gb", 1 << 30}, {"mb", 1 << 20}, {"kb", 1 << 10}}

// MarshalText implements encoding.TextMarshaler.
func (s Size) MarshalText() ([]byte, error) {
	unit := sizeUnits[len(sizeUnits)-1]
	for _, unit = range sizeUnits {
		if s%unit.bytes == 0 {
			break
		}
	}
	return fmt.Appendf(nil, "%d%s", s/unit.bytes, strings.ToUpper(unit.name)), nil
}

func size(target *Size) setter {
	return func(v value) error {
		word := strings.NewReplacer(" ", "", "ib", "b").Replace(v.word())
		for _, unit := range sizeUnits {
			number, ok := strings.CutSuffix(strings.TrimSuffix(word, "b"), unit.name[:1])
			n, err := strconv.ParseFloat(number, 64)
			if bytes := n * float64(unit.bytes); ok && err == nil && bytes >= minRecordingSize && bytes < 1<<60 {
				*target = Size(bytes) >> 10 << 10
				return nil
			}
		}
		return fmt.Errorf(`%q is not a size of 1MB or more; write it with a unit, as "500MB" or "2GB"`, v.text)
	}
}

func (r *reader) addServer() {
	maps.Copy(r.setters, map[string]setter{
		"recording.enabled":     boolean(&r.Recording.Enabled),
		"recording.max_size":    size(&r.Recording.MaxSize),
		"recording.max_age":     duration(&r.Recording.MaxAge),
		"rights.answer":         boolean(&r.Rights.Answer),
		"rights.keys":           boolean(&r.Rights.Keys),
		"rights.prompt_shell":   boolean(&r.Rights.PromptShell),
		"rights.spawn_anywhere": boolean(&r.Rights.SpawnAnywhere),
		"rights.manage":         boolean(&r.Rights.Manage),
		"rights.max_spawned":    integer(&r.Rights.MaxSpawned, 0, maxSpawnedLimit),
	})
}

// ParseDuration is time.ParseDuration, and also takes a number of days, as in "14d".
func ParseDuration(text string) (time.Duration, error) {
	number, ok := strings.CutSuffix(text, "d")
	if days, err := strconv.ParseUint(number, 10, 16); ok && err == nil {
		return time.Duration(days) * day, nil
	}
	return time.ParseDuration(text)
}
