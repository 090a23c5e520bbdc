package session

import (
	"slices"

	"tiller/config"
	"tiller/detect"
	"tiller/session/internal/store"
	"tiller/session/tasktext"
	"tiller/session/wire"
)

// roll is who has the names and numbers of a workspace. It holds until an agent is added or renamed.
type roll struct {
	live    []*Agent
	dormant func() []store.Agent // reads their files once, if it is called
	rules   *detect.Rules
}

func (r roll) runs(name string) bool {
	return slices.ContainsFunc(r.live, func(a *Agent) bool { return a.Info().Name == name })
}

func (r roll) checkFree(name string) error {
	if err := config.CheckName(name); err != nil {
		return wire.Errorf(wire.CodeBadRequest, "%v", err)
	}
	if r.runs(name) {
		return wire.Errorf(wire.CodeExists, "an agent named %q already exists; choose another name, or remove it with `tiller rm %[1]s`", name)
	}
	return nil
}

// checkReplaces keeps a new agent from taking the place of one that has prompts waiting.
func (r roll) checkReplaces(name string) error {
	for _, s := range r.dormant() {
		if s.Name == name && len(s.Queue) > 0 {
			return wire.Errorf(wire.CodeExists, "an agent named %q waits to be resumed, and has prompts queued; run `tiller resume %[1]s`, or drop it with `tiller resume %[1]s --forget`", name)
		}
	}
	return nil
}

// freeName passes over the names of dormant agents, whose place it would take.
func (r roll) freeName(program string) string {
	return tasktext.Free(config.NameFrom(program), func(name string) bool {
		return r.checkFree(name) != nil || slices.ContainsFunc(r.dormant(), func(s store.Agent) bool { return s.Name == name })
	})
}
