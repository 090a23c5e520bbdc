package store

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tiller/config"
	"tiller/session/internal/stamp"
)

const (
	fileSuffix  = ".json"
	textsSuffix = ".texts"
	// behindSuffix marks a file of version 1 that could not be brought up to date.
	behindSuffix = ".stale"
	// damagedSuffix sets aside what could not be read of an agent that still runs.
	damagedSuffix = ".damaged"
)

// Dir is the folder of a workspace's agents.
type Dir string

// DirOf returns a workspace's.
func DirOf(paths config.Workspace) Dir { return Dir(paths.Saved()) }

func (d Dir) file(id string) string  { return filepath.Join(string(d), id+fileSuffix) }
func (d Dir) texts(id string) string { return filepath.Join(string(d), id+textsSuffix) }

// read returns an agent without its long texts.
func (d Dir) read(id string) (a Agent, err error) {
	path := d.file(id)
	info, err := os.Stat(path)
	behind := errors.Is(err, fs.ErrNotExist)
	if behind {
		path += behindSuffix
		info, err = os.Stat(path)
	}
	if err != nil {
		return a, err
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return a, err
	}
	var file struct {
		Agent
		Stopped bool `json:"stopped"` // version 1's only ending
	}
	err = json.Unmarshal(data, &file)
	a = file.Agent
	switch {
	case a.Version > agentVersion:
		return a, fmt.Errorf("%s was written by a later tiller, in format %d; use that tiller", path, a.Version)
	case err != nil || !a.whole(id):
		return a, fmt.Errorf("%s is damaged, and was left as it is; mend or delete it", path)
	case file.Stopped:
		a.Ending = Stop
	}
	a.SavedAt, a.Behind = stamp.Of(info.ModTime()), behind
	return a, nil
}

func (a *Agent) whole(id string) bool {
	empty := func(p Prompt) bool { return p.Text == Text{} }
	named := a.ID == id && config.CheckName(a.Name) == nil
	return named && a.Spec.CLI != "" && a.Spec.Cwd != "" && !slices.ContainsFunc(a.Queue, empty)
}

// Load returns an agent with its texts. One that cannot be read says so in its Lost.
func (d Dir) Load(id string) (Agent, error) {
	a, err := d.read(id)
	if err != nil {
		return a, err
	}
	for _, text := range a.texts() {
		text.load(d.texts(id))
	}
	return a, nil
}

// Dormant returns an agent that has no pane, without its long texts, if it can be resumed.
func (d Dir) Dormant(id string) (Agent, bool) {
	a, err := d.read(id)
	return a, err == nil && a.interrupted()
}

// SetAside keeps an agent's files, which could not be read, from being replaced by its next save.
func (d Dir) SetAside(id string) {
	for _, path := range []string{d.file(id), d.texts(id)} {
		_ = os.Rename(path, path+damagedSuffix) // there may be none
	}
}

// Listing is the agents that have a file and no pane.
type Listing struct {
	Dormant  []Agent  // can be resumed; oldest first, and without their long texts
	Spent    []string // the ids of those that never will be
	Problems error    // files that could not be read
}

// List passes over the agents whose ids are live.
func (d Dir) List(live map[string]bool) (l Listing) {
	entries, err := os.ReadDir(string(d))
	if !errors.Is(err, fs.ErrNotExist) { // it is made by the first agent
		l.Problems = err
	}
	seen := map[string]bool{}
	for _, e := range entries {
		id, ok := strings.CutSuffix(strings.TrimSuffix(e.Name(), behindSuffix), fileSuffix)
		if !ok || live[id] || seen[id] {
			continue
		}
		seen[id] = true
		switch a, err := d.read(id); {
		case err != nil:
			l.Problems = errors.Join(l.Problems, err)
		case a.interrupted():
			l.Dormant = append(l.Dormant, a)
		default:
			l.Spent = append(l.Spent, id)
		}
	}
	slices.SortFunc(l.Dormant, func(a, b Agent) int { return a.Created.Compare(b.Created) })
	l.dropReplaced()
	return l
}

// dropReplaced lets the later of two with one name take the earlier's place, unless that has prompts.
func (l *Listing) dropReplaced() {
	newest := map[string]string{}
	for _, a := range l.Dormant {
		newest[a.Name] = a.ID
	}
	l.Dormant = slices.DeleteFunc(l.Dormant, func(a Agent) bool {
		replaced := newest[a.Name] != a.ID && len(a.Queue) == 0
		if replaced {
			l.Spent = append(l.Spent, a.ID)
		}
		return replaced
	})
}

// Delete removes all that is stored of an agent.
func (d Dir) Delete(id string) error {
	for _, path := range []string{d.file(id), d.file(id) + behindSuffix, d.texts(id)} {
		if err := os.RemoveAll(path); err != nil {
			return err
		}
	}
	return nil
}

// Sweep removes what saves that were cut off have left. None may be under way.
func (d Dir) Sweep() {
	partial, _ := filepath.Glob(filepath.Join(string(d), ".*"+fileSuffix+"*")) // an odd path only leaves litter
	for _, path := range partial {
		os.Remove(path)
	}
}
