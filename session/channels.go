package session

import (
	"slices"
	"strings"

	"tiller/config"
	"tiller/session/wire"
)

const maxChannels = 100

func channelNames(given []string) (names []string, err error) {
	for _, name := range given {
		name = strings.ToLower(strings.TrimPrefix(strings.TrimSpace(name), "#"))
		if name != "all" && config.CheckName(name) != nil || len(given) > maxChannels {
			return nil, refusal(wire.CodeBadRequest, "%.80q is not a channel: name up to %d, each as an agent is named", name, maxChannels)
		}
		names = append(names, name)
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

// SetChannels makes the agent join channels, or leave them.
func (a *Agent) SetChannels(given []string, join bool) error {
	names, err := channelNames(given)
	if err != nil {
		return err
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if join {
		if names, err = channelNames(slices.Concat(names, a.channels)); err != nil {
			return err
		}
	} else if kept := slices.DeleteFunc(slices.Clone(a.channels), func(name string) bool { return slices.Contains(names, name) }); len(kept) > 0 {
		names = kept
	} else {
		names = []string{noChannel}
	}
	a.channels = names
	a.publish()
	return nil
}

// noChannel is the one channel of an agent that has left the rest: with none it would hear all.
const noChannel = "none"
