package kind

import (
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"tiller/ptyio"
)

// linkByPIDFile reads the file in which Claude Code or Qwen Code names a process's conversation. It follows /clear and /resume.
func linkByPIDFile(home string, p ptyio.Process) Transcript {
	file := readHeader[struct {
		Session   string `json:"sessionId"`
		Start     string `json:"procStart"` // in ticks, which may follow the boot's id and a colon
		StartedAt int64  `json:"startedAt"`
	}](filepath.Join(home, "sessions", strconv.Itoa(p.PID)+".json"))
	// A process that is killed leaves its file to the next with that pid.
	own := !time.UnixMilli(file.StartedAt).Before(p.StartTime().Add(-time.Second))
	if ticks, err := strconv.ParseInt(file.Start[strings.LastIndex(file.Start, ":")+1:], 10, 64); err == nil {
		own = ticks == p.Started
	}
	if !own {
		return Transcript{}
	}
	return Transcript{ID: file.Session}
}
