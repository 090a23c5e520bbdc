package kind

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"tiller/ptyio"
	"tiller/session/conversation"
)

// Codex appends to sessions/YYYY/MM/DD/rollout-TIME-ID.jsonl, which it makes at the first prompt.
var codexTranscripts = &transcripts{
	home: func(getenv func(string) string) string {
		return cmp.Or(getenv("CODEX_HOME"), underHome(getenv, ".codex"))
	},
	link: linkCodex,
	held: func(p ptyio.Process) (ids []string) {
		for _, path := range p.Files() {
			if id, isLock := lockedThread(path); isLock {
				ids = append(ids, id)
			}
		}
		return ids
	},
	find: func(home, id string) string {
		if path := findRollout(filepath.Join(home, "sessions"), id); path != "" {
			return path
		}
		return cmp.Or(glob(home, "sessions/*/*/*/rollout-*-"+id+".jsonl")...)
	},
	list: func(ctx context.Context, home string, since time.Time, inDir func(string) bool) (list []Earlier) {
		for _, e := range describeFiles(ctx, glob(home, "sessions/*/*/*/rollout-*.jsonl"), since, inDir, newCodexParser) {
			e.ID = usersThread(e.Path)
			list = append(list, e)
		}
		return list
	},
	open:    lineTranscripts(newCodexParser),
	leaving: []string{"/new", "/clear"},
}

// findRollout looks only in the folders of the days around the time with which an id begins.
func findRollout(sessions, id string) string {
	const timeDigits = 12
	digits := strings.ReplaceAll(id, "-", "")
	millis, err := strconv.ParseInt(digits[:min(len(digits), timeDigits)], 16, 64)
	if err != nil || !ValidID(id) {
		return ""
	}
	for _, days := range []int{0, -1, 1} { // the folder is named in the agent's own time zone
		day := time.UnixMilli(millis).UTC().AddDate(0, 0, days).Format("2006/01/02")
		if paths := glob(sessions, day+"/rollout-*-"+id+".jsonl"); len(paths) > 0 {
			return paths[0]
		}
	}
	return ""
}

// usersThread returns a rollout's id, or "" if it is a subagent's.
func usersThread(path string) string {
	header := readHeader[codexRecord](path).Payload
	if cmp.Or(header.ThreadSource, "user") != "user" || header.Parent != "" {
		return ""
	}
	return header.ID
}

func lockedThread(path string) (id string, isLock bool) {
	id, isLock = strings.CutSuffix(filepath.Base(path), ".lock")
	return id, isLock && filepath.Base(filepath.Dir(path)) == "thread-writer-locks"
}

// linkCodex goes by the files that a Codex without the daemon holds open: a lock
// for each thread that it has loaded, and the rollout of each that has one.
func linkCodex(_ string, p ptyio.Process) Transcript {
	type thread struct {
		Transcript
		used time.Time
	}
	var threads []thread
	files := p.Files()
	for _, lock := range files {
		id, isLock := lockedThread(lock)
		if !isLock {
			continue
		}
		t := thread{Transcript: Transcript{ID: id}}
		if info, err := os.Stat(lock); err == nil {
			t.used = info.ModTime()
		}
		if i := slices.IndexFunc(files, func(path string) bool { return strings.HasSuffix(path, "-"+id+".jsonl") }); i >= 0 {
			t.Path = files[i]
		}
		if t.Path == "" || usersThread(t.Path) == id {
			threads = append(threads, t)
		}
	}
	if len(threads) == 0 {
		return Transcript{}
	}
	// After /new it holds the old thread for a while, and may yet write the end of a command to it.
	for i, t := range threads {
		if len(threads) > 1 && t.Path != "" {
			threads[i].used = slices.MaxFunc([]time.Time{t.used, lastPrompted(t.Path)}, time.Time.Compare)
		}
	}
	return slices.MaxFunc(threads, func(a, b thread) int { return a.used.Compare(b.used) }).Transcript
}

// lastPrompted returns the time of a rollout's last prompt or, in a long turn, one that is no earlier.
func lastPrompted(path string) (at time.Time) {
	const tail = 256 << 10
	file := lineFile{path: path, parser: newCodexParser()}
	if info, err := os.Stat(path); err == nil {
		file.offset = max(0, info.Size()-tail)
	}
	_ = file.read(context.Background(), 0, func(e conversation.Event) { // one that cannot be read was never prompted
		if at.IsZero() || e.Kind == conversation.Prompted {
			at = e.At
		}
	})
	return at
}
