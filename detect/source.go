package detect

import (
	"fmt"
	"slices"
)

// Source is where evidence other than the screen comes from. An earlier one is
// believed over a later. It is stored by name, so the order is free to change.
type Source uint8

// The sources.
const (
	FromReport Source = iota
	FromStatus
	FromHook
	FromTranscript
	FromNotice
	FromTitle
)

type sourceInfo struct {
	name   string // as it is stored
	phrase string // in a verdict's Why
	signal string // in a verdict's Signals, once the source has been heard from
}

var sources = [...]sourceInfo{
	FromReport:     {"report", "tiller report", ""},
	FromStatus:     {"osc7501", "OSC 7501", "osc7501"},
	FromHook:       {"hook", "a hook", "hooks"},
	FromTranscript: {"transcript", "its transcript", ""}, // the session knows for how long that is a signal
	FromNotice:     {"notice", "a notification", ""},
	FromTitle:      {"title", "the title", ""},
}

// MarshalText returns the source's name.
func (s Source) MarshalText() ([]byte, error) { return []byte(sources[s].name), nil }

// UnmarshalText reads a source's name.
func (s *Source) UnmarshalText(name []byte) error {
	i := slices.IndexFunc(sources[:], func(info sourceInfo) bool { return info.name == string(name) })
	if i < 0 {
		return fmt.Errorf("unknown source of evidence %q", name)
	}
	*s = Source(i)
	return nil
}
