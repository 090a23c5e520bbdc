// Package config holds the settings, the workspace id and every path. It is a
// part of the tiller application, not an API.
package config

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"syscall"
	"time"
)

// The values of the theme setting.
const (
	ThemeAuto  = "auto"
	ThemeDark  = "dark"
	ThemeLight = "light"
	ThemeNone  = "none"
)

// The values of the layout setting.
const (
	LayoutGrid = "grid"
	LayoutMain = "main"
	LayoutWall = "wall"
)

// maxFileSize bounds a file that users write. Real ones are a few kilobytes.
const maxFileSize = 1 << 20

// Settings are the contents of config.toml over the defaults.
type Settings struct {
	Prefix      Key               `json:"prefix"       toml:"prefix"`
	Theme       string            `json:"theme"        toml:"theme"`
	Layout      string            `json:"layout"       toml:"layout"`
	Sidebar     bool              `json:"sidebar"      toml:"sidebar"`
	Mouse       bool              `json:"mouse"        toml:"mouse"`
	Scrollback  int               `json:"scrollback"   toml:"scrollback"`
	CopyCommand []string          `json:"copy_command" toml:"copy_command"`
	Thresholds  Thresholds        `json:"thresholds"   toml:"thresholds"`
	Keys        map[Action][]Key  `json:"keys"         toml:"keys"`
	Env         map[string]string `json:"env"          toml:"env"`
	Worktree    Worktree          `json:"worktree" toml:"worktree"`
	Review      Review            `json:"review" toml:"review"`
	Recording   Recording         `json:"recording" toml:"recording"`
	Launch      Launch            `json:"launch" toml:"launch"`
	Models      Models            `json:"models" toml:"models,omitempty"`
	Rights      Rights            `json:"rights" toml:"rights"`
	Hosts       []Host            `json:"hosts" toml:"hosts,omitempty"`
	Notify      Notify            `json:"notify" toml:"notify"`
	Approve     Approve           `json:"approve" toml:"approve"`
	OwnCommands []OwnCommand      `json:"command" toml:"command,omitempty"`
	Policies    []Policy          `json:"policy" toml:"policy,omitempty"`
}

// Thresholds say when an agent counts as stuck.
type Thresholds struct {
	Stalled     Duration `json:"stalled"      toml:"stalled"`
	ToolStalled Duration `json:"tool_stalled" toml:"tool_stalled"`
	LoopRepeats int      `json:"loop_repeats" toml:"loop_repeats"`
}

// Duration is written as in "1m30s".
type Duration time.Duration

// MarshalText implements encoding.TextMarshaler.
func (d Duration) MarshalText() ([]byte, error) { return []byte(time.Duration(d).String()), nil }

// Defaults returns the settings of someone who has no config.toml.
func Defaults() *Settings {
	s := &Settings{
		Prefix:      Key{Name: "q", Ctrl: true},
		Theme:       ThemeAuto,
		Layout:      LayoutGrid,
		Sidebar:     true,
		Mouse:       true,
		Scrollback:  10_000,
		CopyCommand: []string{},
		Thresholds: Thresholds{
			Stalled:     Duration(2 * time.Minute),
			ToolStalled: Duration(10 * time.Minute),
			LoopRepeats: 5,
		},
		Recording:   Recording{Enabled: true, MaxSize: 1 << 30, MaxAge: Duration(14 * day)},
		Launch:      Launch{NoDaemon: true, StatusLine: true},
		Models:      Models{},
		Review:      defaultReview(),
		Rights:      Rights{MaxSpawned: 10},
		Keys:        map[Action][]Key{},
		Env:         map[string]string{},
		Notify:      Notify{On: slices.Clone(notifyEvents), Bell: true, Terminal: true, Command: []string{}},
		Approve:     Approve{Agents: "all", Allow: []string{}},
		Policies:    []Policy{},
		Hosts:       []Host{},
		OwnCommands: []OwnCommand{},
		Worktree:    Worktree{Copy: []string{}},
	}
	for _, c := range Commands {
		s.Keys[c.Action] = []Key{}
		for _, name := range c.defaults {
			key, _ := ParseKey(name) // a test reads them all back
			s.Keys[c.Action] = append(s.Keys[c.Action], key)
		}
	}
	return s
}

// Load reads config.toml, which need not exist. Its error names every problem.
func Load() (*Settings, error) {
	path := SettingsFile()
	data, err := ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return Defaults(), nil
	}
	if err != nil {
		return nil, err
	}
	return parse(path, data)
}

// ReadFile reads a file that a user wrote, refusing one that is too large.
func ReadFile(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, maxFileSize+1))
	if len(data) > maxFileSize {
		return nil, fmt.Errorf("%s: larger than the limit of %d KiB; is it the right file?", path, maxFileSize>>10)
	}
	return data, err
}
