// Package tuning keeps the settings and rules that are in force. It is a part of the tiller application, not an API.
package tuning

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"tiller/config"
	"tiller/detect"
	"tiller/session/internal/hub"
	"tiller/session/wire"
)

// Tuning is the settings and rules in force. It is never modified.
type Tuning struct {
	Settings   *config.Settings
	Thresholds detect.Thresholds
	Rules      *detect.Rules
	Problem    string // why the files on disk are not the ones in force
}

// Tuner keeps the last good Tuning.
type Tuner struct {
	events  *hub.Hub
	adjust  func(*config.Settings)
	changed func(Tuning)
	current atomic.Pointer[Tuning]
	hinted  sync.Map // the profiles whose missing hooks have been mentioned

	loading sync.Mutex
	stamp   string // the sizes and times of the files as last loaded
}

// New returns a tuner that is empty until Reload. Adjust, which may be nil, is applied to the settings after each load.
func New(events *hub.Hub, adjust func(*config.Settings), changed func(Tuning)) *Tuner {
	t := &Tuner{events: events, adjust: adjust, changed: changed}
	t.current.Store(&Tuning{})
	return t
}

// Current returns what is in force.
func (t *Tuner) Current() *Tuning { return t.current.Load() }

// Settings returns the settings in force.
func (t *Tuner) Settings() *config.Settings { return t.Current().Settings }

// Thresholds converts the settings for the detector.
func Thresholds(s *config.Settings) detect.Thresholds {
	t := s.Thresholds
	return detect.Thresholds{Stalled: time.Duration(t.Stalled), ToolStalled: time.Duration(t.ToolStalled), LoopRepeats: t.LoopRepeats}
}

func ruleFiles() (paths []string) {
	entries, _ := os.ReadDir(config.RulesDir()) // most people have none
	for _, e := range entries {
		if strings.EqualFold(filepath.Ext(e.Name()), ".toml") && !strings.HasPrefix(e.Name(), ".") {
			paths = append(paths, filepath.Join(config.RulesDir(), e.Name()))
		}
	}
	return paths
}

// LoadRules reads the built-in profiles and the user's rule files.
func LoadRules() (*detect.Rules, error) {
	var files []detect.RuleFile
	for _, path := range ruleFiles() {
		data, err := config.ReadFile(path)
		if err != nil {
			return nil, err
		}
		files = append(files, detect.RuleFile{Name: path, Data: data})
	}
	return detect.LoadRules(files...)
}

// stamp changes when a file does. Unlike a watch, it also follows folders that
// do not exist yet and the symbolic links of a dotfile manager.
func stamp() string {
	var b strings.Builder
	for _, path := range append(ruleFiles(), config.SettingsFile()) {
		b.WriteString(path)
		if info, err := os.Stat(path); err == nil {
			fmt.Fprintln(&b, info.Size(), info.ModTime().UnixNano())
		}
	}
	return b.String()
}

// Reload applies the settings and rules if their files have changed. A broken
// file is reported, and the last good contents stay in force.
func (t *Tuner) Reload() {
	t.loading.Lock()
	defer t.loading.Unlock()
	now := stamp()
	if now == t.stamp {
		return
	}
	t.stamp = now

	old := t.Current()
	settings, settingsErr := config.Load()
	rules, rulesErr := LoadRules()
	next := Tuning{Settings: cmp.Or(settings, old.Settings, config.Defaults()), Rules: cmp.Or(rules, old.Rules)}
	if next.Rules == nil {
		next.Rules, _ = detect.LoadRules() // tests keep the built-in ones good
	}
	if t.adjust != nil && next.Settings != old.Settings {
		t.adjust(next.Settings)
	}
	next.Thresholds = Thresholds(next.Settings)
	if err := errors.Join(settingsErr, rulesErr); err != nil {
		next.Problem = err.Error() + " (the last good version stays in force)"
		slog.Warn("not reloaded", "error", err)
		t.events.Publish(wire.Event{Kind: wire.KindNotice, Text: wire.Bytes(next.Problem)})
	}
	t.current.Store(&next)
	t.changed(next)
}

// HooksHint says what an agent that runs without hooks is missing.
func HooksHint(profile string) string {
	return fmt.Sprintf("%s runs without hooks, so some loops cannot be seen; `tiller hook install %[1]s` adds them", profile)
}

// HintHooks tells the operator, once for each kind of agent.
func (t *Tuner) HintHooks(agentID, profile string) {
	if _, told := t.hinted.LoadOrStore(profile, true); !told {
		t.events.Publish(wire.Event{Kind: wire.KindNotice, ID: agentID, Text: wire.Bytes(HooksHint(profile))})
	}
}
