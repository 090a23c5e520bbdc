package kind

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"tiller/session/conversation"
)

// OpenCode keeps every conversation in one SQLite database, which is its store's home.
var opencodeTranscripts = &transcripts{
	home: func(getenv func(string) string) string {
		name, data := cmp.Or(getenv("OPENCODE_DB"), "opencode.db"), cmp.Or(getenv("XDG_DATA_HOME"), underHome(getenv, ".local/share"))
		if filepath.IsAbs(name) {
			return name
		} else if data == "" {
			return ""
		}
		return filepath.Join(data, "opencode", name)
	},
	find: func(path, id string) string {
		if len(findOpencodeSessions(context.Background(), path, "id = ?", id)) == 0 {
			return ""
		}
		return path
	},
	list: func(ctx context.Context, path string, since time.Time, inDir func(string) bool) []Earlier {
		list := findOpencodeSessions(ctx, path, "parent_id IS NULL AND time_updated >= ?", since.UnixMilli())
		return slices.DeleteFunc(list, func(e Earlier) bool { return !inDir(e.Dir) })
	},
	open: func(t Transcript, recent bool) Reader {
		return &opencodeReader{path: t.Path, recent: recent, sessions: []*opencodeSession{{id: t.ID}}}
	},
	leaving: []string{"/new", "/clear"},
}

// findOpencodeSessions finds none in a database that cannot be read.
func findOpencodeSessions(ctx context.Context, path, where string, args ...any) []Earlier {
	db, err := openDatabase(path)
	if err != nil {
		return nil
	}
	defer db.Close() //nolint:errcheck // it was only read
	list, _ := opencodeSessions(ctx, db, where, args...)
	for i := range list {
		list[i].Path = path
	}
	return list
}

// opencodeSessions returns the latest first.
func opencodeSessions(ctx context.Context, db *sql.DB, where string, args ...any) ([]Earlier, error) {
	type row struct {
		Earlier
		updated int64
	}
	rows, err := queryAll(ctx, db, func(r *row) []any { return []any{&r.ID, &r.Title, &r.Dir, &r.updated} },
		"SELECT id, title, directory, time_updated FROM session WHERE "+where+" ORDER BY time_updated DESC", args...)
	var list []Earlier
	for _, r := range rows {
		r.Title, r.Updated = conversation.Headline(r.Title), time.UnixMilli(r.updated)
		list = append(list, r.Earlier)
	}
	return list, err
}

// opencodeReader opens the database anew for each reading: an open one would keep OpenCode from tidying its log away.
type opencodeReader struct {
	path     string
	recent   bool
	sessions []*opencodeSession // its own first, and then those of subagents
	facts    Earlier
	stamp    string // of the files, when they were last read
}

// databaseStamp is "" while the files have only just changed, as a write shows in them before it is committed.
func databaseStamp(path string) (stamp string) {
	for _, file := range []string{path, path + "-wal"} {
		info, err := os.Stat(file)
		if err != nil {
			continue
		}
		if time.Since(info.ModTime()).Abs() < time.Second {
			return ""
		}
		stamp += fmt.Sprintln(info.Size(), info.ModTime().UnixNano())
	}
	return stamp
}

func (r *opencodeReader) Read(ctx context.Context, tell func(conversation.Event)) error {
	stamp := databaseStamp(r.path)
	if stamp != "" && stamp == r.stamp {
		return nil
	}
	db, err := openDatabase(r.path)
	if err != nil {
		return err
	}
	defer db.Close() //nolint:errcheck // it was only read
	if err := r.describe(ctx, db, tell); err != nil {
		return err
	}
	for i := 0; i < len(r.sessions); i++ {
		s := r.sessions[i]
		if err := s.read(ctx, db, tell); err != nil || r.recent {
			return err
		}
		children, err := opencodeSessions(ctx, db, "parent_id = ?", s.id)
		if err != nil {
			return err
		}
		for _, child := range slices.Backward(children) {
			followed := slices.ContainsFunc(r.sessions, func(other *opencodeSession) bool { return other.id == child.ID })
			if !followed && len(r.sessions) <= maxSubagents {
				r.sessions = append(r.sessions, &opencodeSession{id: child.ID, out: emitter{subagent: child.ID}})
			}
		}
	}
	r.stamp = stamp
	return nil
}

// describe tells the conversation's title and directory. With no id, it chooses the latest.
func (r *opencodeReader) describe(ctx context.Context, db *sql.DB, tell func(conversation.Event)) error {
	own := r.sessions[0]
	where, args := "id = ?", []any{own.id}
	if own.id == "" {
		where, args = "parent_id IS NULL", nil
	}
	found, err := opencodeSessions(ctx, db, where, args...)
	if err != nil {
		return err
	}
	if len(found) == 0 {
		return fmt.Errorf("%s has no conversation %s", r.path, own.id)
	}
	now := found[0]
	own.id = now.ID
	if r.recent {
		own.after.created = max(own.after.created, now.Updated.Add(-time.Hour).UnixMilli())
	}
	if now.Title != r.facts.Title || now.Dir != r.facts.Dir {
		r.facts = now
		tell(conversation.Event{Kind: conversation.Stated, At: own.out.now, Facts: conversation.Facts{Title: now.Title, Dir: now.Dir}})
	}
	return nil
}
