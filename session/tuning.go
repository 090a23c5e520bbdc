package session

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"tiller/config"
	"tiller/detect"
	"tiller/session/wire"
)

// tuning is the settings and rules in force. It is never modified.
type tuning struct {
	settings   *config.Settings
	thresholds detect.Thresholds
	rules      *detect.Rules
	problem    string // why the files on disk are not the ones in force
}

// tuner keeps the last good tuning.
type tuner struct {
	loading sync.Mutex
	stamp   string // the sizes and times of the files as last loaded

	mu     sync.Mutex
	tuning tuning
	hinted map[string]bool // the profiles whose missing hooks have been mentioned
}

func (t *tuner) current() tuning {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.tuning
}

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

// Settings returns the settings in force. They are never modified.
func (w *Workspace) Settings() *config.Settings { return w.tuning.current().settings }

// Problem says what is wrong with the settings or rules on disk, if anything.
func (w *Workspace) Problem() string { return w.tuning.current().problem }

// Reload applies the settings and rules if their files have changed. A broken
// file is reported, and the last good contents stay in force.
func (w *Workspace) Reload() {
	t := &w.tuning
	t.loading.Lock()
	defer t.loading.Unlock()
	now := stamp()
	if now == t.stamp {
		return
	}
	t.stamp = now

	old := t.current()
	settings, settingsErr := config.Load()
	rules, rulesErr := LoadRules()
	next := tuning{settings: cmp.Or(settings, old.settings, config.Defaults()), rules: cmp.Or(rules, old.rules)}
	if next.rules == nil {
		next.rules, _ = detect.LoadRules() // tests keep the built-in ones good
	}
	if w.opt.Adjust != nil && next.settings != old.settings {
		w.opt.Adjust(next.settings)
	}
	next.thresholds = Thresholds(next.settings)
	if err := errors.Join(settingsErr, rulesErr); err != nil {
		next.problem = err.Error() + " (the last good version stays in force)"
		slog.Warn("not reloaded", "error", err)
		w.opt.Tell(wire.Event{Kind: wire.KindNotice, Text: wire.Bytes(next.problem)})
	}

	t.mu.Lock()
	t.tuning = next
	t.mu.Unlock()
	w.changes.wake()
	for _, a := range w.Agents() {
		_ = a.tell(detect.Configure{Rules: next.rules, Thresholds: next.thresholds}) // not for one that has exited
	}
}

func hooksHint(profile string) string {
	return fmt.Sprintf("%s runs without hooks, so some loops cannot be seen; `tiller hook install %[1]s` adds them", profile)
}

// hintHooks tells the operator, once for each kind of agent.
func (w *Workspace) hintHooks(agentID, profile string) {
	t := &w.tuning
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.hinted == nil {
		t.hinted = map[string]bool{}
	}
	if !t.hinted[profile] {
		t.hinted[profile] = true
		w.opt.Tell(wire.Event{Kind: wire.KindNotice, ID: agentID, Text: wire.Bytes(hooksHint(profile))})
	}
}
