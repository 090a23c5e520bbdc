package status

import (
	"slices"
	"strings"

	"tiller/config"
	"tiller/session/wire"
)

const maxChannels = 100

// ChannelNames checks a list of channels, and puts it in its usual form.
func ChannelNames(given []string) (names []string, err error) {
	for _, name := range given {
		name = strings.ToLower(strings.TrimPrefix(strings.TrimSpace(name), "#"))
		if name != "all" && config.CheckName(name) != nil || len(given) > maxChannels {
			return nil, wire.Errorf(wire.CodeBadRequest, "%.80q is not a channel: name up to %d, each as an agent is named", name, maxChannels)
		}
		names = append(names, name)
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

// SetChannels makes the agent join channels, or leave them.
func (s *Status) SetChannels(given []string, join bool) error {
	names, err := ChannelNames(given)
	if err != nil {
		return err
	}
	s.update(func(p *wire.Agent) {
		if join {
			names, err = ChannelNames(slices.Concat(names, p.Channels))
		} else {
			names = without(p.Channels, names)
		}
		if err == nil {
			p.Channels = names
		}
	})
	return err
}

func without(channels, left []string) []string {
	kept := slices.DeleteFunc(slices.Clone(channels), func(name string) bool { return slices.Contains(left, name) })
	if len(kept) == 0 {
		return []string{noChannel}
	}
	return kept
}

// noChannel is the one channel of an agent that has left the rest: with none it would hear all.
const noChannel = "none"
