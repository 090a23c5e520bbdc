package kind

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"tiller/config"
	"tiller/config/plain"
	"tiller/session/conversation"
	"tiller/session/hooks"
)

// Claude Code tells what a conversation has cost only to the command of its
// status line. So tiller takes that place at launch, and runs the user's own in turn.

// StatusVerb is the verb under `tiller hook` that is that command.
const StatusVerb = "status-line"

// Status is what an agent has told its status line.
type Status struct {
	Session string
	Facts   conversation.Facts
}

type statusPayload struct {
	Session string `json:"session_id"`
	Cost    struct {
		Total *float64 `json:"total_cost_usd"`
	} `json:"cost"`
	Context struct {
		Size int64 `json:"context_window_size"`
	} `json:"context_window"`
	Limits map[string]struct {
		Used     float64 `json:"used_percentage"`
		ResetsAt int64   `json:"resets_at"`
	} `json:"rate_limits"`
	Workspace struct {
		Project string `json:"project_dir"`
	} `json:"workspace"`
}

// ParseStatus reads the JSON that an agent gives its status line.
func ParseStatus(payload []byte) (Status, error) {
	var p statusPayload
	if !decode(payload, &p) || !ValidID(p.Session) || p.Cost.Total == nil || *p.Cost.Total < 0 {
		return Status{}, errors.New("a status line's payload must be a JSON object with session_id and cost.total_cost_usd")
	}
	s := Status{Session: p.Session, Facts: conversation.Facts{Cost: *p.Cost.Total, Window: p.Context.Size}}
	for _, period := range []struct {
		name   string
		length time.Duration
	}{{"five_hour", 5 * time.Hour}, {"seven_day", 7 * 24 * time.Hour}} {
		if limit, given := p.Limits[period.name]; given {
			s.Facts.Limits = append(s.Facts.Limits, conversation.Limit{Period: period.length, UsedPercent: limit.Used, ResetsAt: unixOrZero(limit.ResetsAt)})
		}
	}
	return s, nil
}

// withStatusLine takes the status line's place in some settings. A command that they had becomes the argument of ours.
func withStatusLine(settings string) string {
	var all, line map[string]json.RawMessage
	if json.Unmarshal([]byte(settings), &all) != nil || all == nil {
		return settings
	}
	if own, has := all["statusLine"]; has && json.Unmarshal(own, &line) != nil {
		return settings
	}
	command := `"$` + config.EnvBinary + `" hook ` + StatusVerb
	var own string
	if decode(line["command"], &own) && own != "" {
		command += " " + base64.StdEncoding.EncodeToString([]byte(own)) // so that no shell reads it twice
	}
	if line == nil {
		line = map[string]json.RawMessage{}
	}
	// None of these can fail: all are strings, or have just been decoded.
	line["type"] = json.RawMessage(`"command"`)
	line["command"], _ = json.Marshal(command)
	all["statusLine"], _ = json.Marshal(line)
	merged, _ := json.Marshal(all)
	return string(merged)
}

// OwnStatusLine returns the command whose place tiller has taken, or "". It runs in the agent's
// environment, and goes through its settings in the agent's own order. The argument is that of withStatusLine.
func OwnStatusLine(argument string, payload []byte) string {
	if own, err := base64.StdEncoding.DecodeString(argument); err == nil && argument != "" {
		return string(own)
	}
	var p statusPayload
	decode(payload, &p)
	files := []string{filepath.Join(claudeTranscripts.home(os.Getenv), "settings.json")}
	if dir := cmp.Or(os.Getenv("CLAUDE_PROJECT_DIR"), p.Workspace.Project); dir != "" {
		files = append([]string{filepath.Join(dir, ".claude/settings.local.json"), filepath.Join(dir, ".claude/settings.json")}, files...)
		if root := mainCheckout(dir); root != "" {
			files = slices.Insert(files, 0, filepath.Join(root, ".claude/settings.local.json"))
		}
	}
	for _, file := range files {
		var settings struct {
			Line struct {
				Command string `json:"command"`
			} `json:"statusLine"`
		}
		data, _ := hooks.ReadRegular(file) // one that cannot be read has none
		if decode(plain.TrimBOM(data), &settings) && settings.Line.Command != "" {
			return settings.Line.Command
		}
	}
	return ""
}

// mainCheckout returns where Claude Code keeps the local settings of every folder and
// worktree of a repository. It is "" outside one, and for one that is somebody else's.
func mainCheckout(dir string) string {
	for ; filepath.IsAbs(dir) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		marker := filepath.Join(dir, ".git")
		if _, err := os.Lstat(marker); err != nil {
			continue
		}
		link, _ := hooks.ReadRegular(marker) // it is a file only in a worktree or a submodule
		main, _, linked := strings.Cut(strings.TrimPrefix(string(link), "gitdir: "), "/.git/worktrees/")
		if linked && filepath.IsAbs(main) {
			dir = main
		} else if linked {
			dir = filepath.Join(dir, main)
		}
		if !isOurs(dir) || !isOurs(filepath.Join(dir, ".git")) || !isOurs(filepath.Join(dir, ".claude")) {
			return ""
		}
		return dir
	}
	return ""
}

func isOurs(path string) bool {
	var info syscall.Stat_t
	return syscall.Lstat(path, &info) == nil && int(info.Uid) == os.Getuid()
}
