package start

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"tiller/session/fleet"
	"tiller/session/kind"
	"tiller/session/wire"
	"tiller/tui/internal/service"
	"tiller/tui/internal/text"
)

// spot is a directory of a host, as the operator has given it. With none it is the usual one.
type spot struct{ host, dir string }

// survey is what the form last heard from a server, which alone can see that host's files.
type survey struct {
	of      spot
	place   wire.Place
	current bool // it was heard since the form was opened or last submitted
	asking  bool

	// The folders that finish a path stay while the arrows go through them.
	foldersOf spot
	folders   []wire.Bytes
}

// unquote reads a path as a terminal writes one that is dropped on it.
func unquote(path string) string {
	if last := len(path) - 1; last > 0 && path[0] == path[last] && strings.ContainsAny(path[:1], `'"`) {
		return path[1:last]
	}
	return strings.ReplaceAll(path, `\ `, " ")
}

// spot is where the fields say. A shell with no directory is for the focused agent's checkout, where its code is.
func (f *form) spot() spot {
	at := spot{f.target(), unquote(f.dir.given())}
	if focus := f.desk.focus; at.dir == "" && f.text() == "" && focus != nil && fleet.HostOf(focus.ID) == at.host {
		if spec, err := commandSpec(f.agent.value(f.commands())); err == nil && kind.IsShell(argvOf(spec)) {
			at.dir = focus.Dir()
		}
	}
	return at
}

func (f *form) surveyed() bool { return f.survey.current && f.survey.of == f.spot() }

// question runs on the main loop, and what it returns off it.
func (f *form) question() func(context.Context, spot) (wire.Place, error) {
	d, at := f.desk, f.spot()
	read := wire.ReadPlace{Dir: wire.Bytes(at.dir), Known: wire.Convert[wire.Bytes](d.known(at.host))}
	fromHome := at.dir == "~" || strings.HasPrefix(at.dir, "~/")
	if at.host == "" && at.dir != "" && !fromHome && !filepath.IsAbs(at.dir) {
		read.Dir = wire.Bytes(d.Dir + "/" + at.dir)
	}
	return func(ctx context.Context, at spot) (wire.Place, error) { return d.Server.Place(ctx, at.host, read) }
}

func (f *form) hear(of spot, place wire.Place) {
	s := &f.survey
	s.of, s.place, s.current = of, place, true
	if of.dir == unquote(f.dir.typed()) {
		s.foldersOf, s.folders = of, place.Folders
	}
}

// look keeps the survey up with the fields, by one request at a time.
func (f *form) look() {
	if f.surveyed() || f.survey.asking {
		return
	}
	at := f.spot()
	f.survey.asking = true
	service.Request(f.desk.Services, f.question(), at, func(place wire.Place, err error) {
		f.survey.asking = false
		switch {
		case at != f.spot():
			f.look()
		case err != nil:
			f.problem, f.survey = err.Error(), survey{}
		default:
			f.hear(at, place)
			f.look() // it may have told that the command is a shell
		}
	})
}

// settle does something that depends on the survey, as soon as that is of what the fields say.
func (f *form) settle(then func()) {
	if f.surveyed() {
		then()
		return
	}
	svc, at := f.desk.Services, f.spot()
	service.Await(svc, f.question(), at, f.reject, func(place wire.Place) {
		f.hear(at, place)
		then()
		f.look()
	})
}

// shown writes a path of the target host.
func (f *form) shown(path wire.Bytes) string {
	if f.target() != "" {
		return string(path)
	}
	return text.Path(string(path))
}

// completions returns the paths that finish the one that is typed.
func (f *form) completions() (paths []string) {
	typed := unquote(f.dir.typed())
	if f.survey.foldersOf == (spot{f.target(), typed}) {
		parent, _ := filepath.Split(typed)
		for _, name := range f.survey.folders {
			paths = append(paths, parent+string(name)+"/")
		}
	}
	return paths
}

// directories returns the offers of the directory's field: completions, then the known ones that have the typed text in them.
func (f *form) directories() []string {
	offers, typed := f.completions(), strings.ToLower(unquote(f.dir.typed()))
	for _, dir := range f.survey.place.Known {
		if path := f.shown(dir); strings.Contains(strings.ToLower(path), typed) && !slices.Contains(offers, path+"/") {
			offers = append(offers, path)
		}
	}
	return offers
}

// complete is Tab in the directory's field. It moves on from a repository, and from any directory that it cannot add to.
func (f *form) complete() {
	place, typed := f.survey.place, f.dir.field.Value()
	longer, offers := commonStart(f.completions()), f.directories()
	if len(offers) == 1 {
		longer = offers[0]
	}
	switch {
	case f.dir.picked != "":
		f.dir.set(f.dir.picked)
	case place.Base != "":
		f.move(1)
	case len(longer) > len(unquote(typed)):
		f.dir.set(longer)
	case place.Problem == "":
		f.move(1)
	case len(offers) == 0:
		f.problem = place.Problem
	default:
		f.dir.step(offers, 1)
	}
}
