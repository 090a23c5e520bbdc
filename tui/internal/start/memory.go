package start

import (
	"encoding/json"
	"os"
	"slices"

	"tiller/config"
)

const (
	memoryVersion = 1
	maxDirs       = 8 // remembered for a host
)

// memory is what the form keeps from one console to the next.
type memory struct {
	Version int              `json:"v"`
	Host    string           `json:"host,omitempty"` // of the last start
	Habits  map[string]Habit `json:"habits"`         // by host
	Drafts  []draft          `json:"drafts,omitempty"`
}

// Habit is how agents have been started on a host.
type Habit struct {
	Command string   `json:"command,omitempty"`
	Dirs    []string `json:"dirs,omitempty"` // the latest first
}

// draft is a task that was typed and not started when its console ended.
type draft struct {
	Task    string `json:"task"`
	Host    string `json:"host,omitempty"`
	Dir     string `json:"dir,omitempty"`
	Backlog bool   `json:"backlog,omitempty"`
}

// recall returns an empty memory if the file cannot be read: the form works without.
func recall(path string) (m memory) {
	if data, err := os.ReadFile(path); err != nil || json.Unmarshal(data, &m) != nil || m.Version != memoryVersion {
		m = memory{Version: memoryVersion}
	}
	if m.Habits == nil {
		m.Habits = map[string]Habit{}
	}
	return m
}

func (m memory) save(path string) error {
	data, err := json.Marshal(m)
	if err != nil || path == "" {
		return err
	}
	return config.ReplaceUnsynced(path, append(data, '\n'))
}

// learn notes a start. An empty command leaves the last one.
func (m *memory) learn(host, command, dir string) {
	h := m.Habits[host]
	if command != "" {
		h.Command = command
	}
	h.Dirs = append([]string{dir}, slices.DeleteFunc(h.Dirs, func(other string) bool { return other == dir })...)
	h.Dirs = h.Dirs[:min(len(h.Dirs), maxDirs)]
	m.Host, m.Habits[host] = host, h
}
