package workflow

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"tiller/session/internal/launch"
	"tiller/session/workflow/internal/shell"
)

var (
	pathCharacters = lazyPattern(`^[\pL\pN_.@+/-]+$`)
	proseWord      = lazyPattern("[^\\s\"'`()\\[\\],;]+")
	extension      = lazyPattern(`[\pL\pN_]\.[a-z][a-z0-9]{0,5}$`)
	hostName       = lazyPattern(`^[a-z0-9.-]+\.(com|org|net|io|dev|land|in)/`)
	// Without a folder, only these endings mark a file: pty.on and e.g are none.
	// Nor is .js there, because of Node.js and its kin.
	sourceFile = lazyPattern(`[\pL\pN_]\.(c|cpp|css|go|h|html|java|json|md|mjs|py|rb|rs|sh|sql|toml|ts|tsx|txt|yaml|yml)$`)
)

// survey compares a workflow with a directory.
type survey struct {
	*Workflow
	root string
	env  launch.Env
	told map[string]bool
	made []string // paths that a command is seen to create
}

// Survey warns of the programs and paths that the workflow uses and that a run
// in dir, with this environment, would not find. It runs nothing.
func (w *Workflow) Survey(dir string, environ []string) Problems {
	w.survey(dir, environ)
	return w.source.take()
}

// SurveyFile is Survey for every workflow of the file.
func (w *Workflow) SurveyFile(dir string, environ []string) Problems {
	for _, other := range w.file {
		other.survey(dir, environ)
	}
	return w.source.take()
}

func (w *Workflow) survey(dir string, environ []string) {
	v := &survey{Workflow: w, root: dir, env: environ, told: map[string]bool{}}
	for _, name := range slices.Sorted(maps.Keys(w.paths)) {
		if p := w.paths[name]; p.required {
			v.path(p.path, expandPath(p.path.value, v.env), dir)
		}
	}
	for _, c := range w.preflight {
		v.command(c.command, dir)
	}
	for _, s := range w.steps {
		if s.verify.kind == verifyFile {
			v.made = append(v.made, resolve(dir, s.verify.value.value))
		}
		if s.path.line != 0 {
			v.made = append(v.made, resolve(dir, s.path.value))
		}
	}
	for _, s := range w.steps {
		v.step(s)
	}
}

func (v *survey) step(s *step) {
	// A directory that only the run can tell is most likely a worktree of this one.
	dir, where := v.root, v.placeOf(s)
	if p, ok := v.paths[where.workdir.value]; ok {
		dir = resolve(dir, expandPath(p.path.value, v.env))
	} else if where.cwd.line != 0 && len(templatesOf(where.cwd)) == 0 {
		v.path(where.cwd, where.cwd.value, dir)
		dir = resolve(dir, where.cwd.value)
	}
	if a := v.agentOf(s); len(a.argv) > 0 {
		v.program(a.cli, a.interactiveCommand(v.root)[0])
		v.prose(a.task, dir)
	}
	if s.kind == typeWorktree {
		v.program(s.branch, "git")
	}
	v.prose(s.task, dir)
	v.command(s.command, dir)
	if s.verify.kind == verifyCustom {
		v.command(s.verify.value, dir)
	}
}

func (v *survey) once(key string) bool {
	first := !v.told[key]
	v.told[key] = true
	return first
}

func (v *survey) program(in text, name string) {
	if !v.once("program " + name) {
		return
	}
	if _, err := launch.Find(name, v.root, v.env); err != nil && strings.Contains(name, "/") {
		v.source.report(Warning, in.line, "%v", err)
	} else if err != nil {
		v.source.report(Warning, v.source.lineOf(in, name), "the program %.80q is not on PATH", name)
	}
}

func (v *survey) command(t text, dir string) {
	command, _ := slotted(t.value)
	file, err := shell.Parse(command)
	if err != nil {
		v.prose(t, dir)
		return
	}
	usage := shell.Uses(file)
	for _, name := range usage.Programs {
		v.program(t, name)
	}
	for _, w := range usage.Words {
		switch from := filepath.Join(dir, w.Dir); {
		case w.Made:
			v.made = append(v.made, resolve(from, w.Text))
		case strings.HasPrefix(w.Text, "/dev/") || strings.HasSuffix(w.Text, "..."):
		case w.Certain && !strings.ContainsAny(w.Text, "*?[{~"), looksLikePath(w.Text, from):
			v.path(t, w.Text, from)
		}
	}
}

func (v *survey) prose(t text, dir string) {
	for _, word := range proseWord().FindAllString(t.value, -1) {
		word, _, _ = strings.Cut(strings.Trim(word, "*"), ":") // a line number, or the end of a sentence
		// A bare file name in a sentence may be in any folder.
		if word = strings.TrimRight(word, ".!?"); strings.Contains(word, "/") && looksLikePath(word, dir) {
			v.path(t, word, dir)
		}
	}
}

// looksLikePath tells src/main.rs and docs/ from and/or, 10/sec and origin/main.
func looksLikePath(word, dir string) bool {
	first, rest, nested := strings.Cut(word, "/")
	switch {
	case !pathCharacters().MatchString(word), first == "", first[0] == '@', first[0] == '-', hostName().MatchString(word):
		return false
	case !nested:
		return sourceFile().MatchString(word)
	}
	return rest == "" || strings.HasSuffix(rest, "/") || extension().MatchString(rest) || exists(filepath.Join(dir, first))
}

func (v *survey) path(in text, written, dir string) {
	full := resolve(dir, written)
	if !v.once(full) || exists(full) || slices.ContainsFunc(v.made, func(made string) bool { return within(made, full) && !exists(made) || within(full, made) }) {
		return
	}
	top := full // the outermost folder that is missing says most
	for !exists(filepath.Dir(top)) {
		top = filepath.Dir(top)
	}
	show := func(path string) string {
		if rel, _ := filepath.Rel(v.root, path); within(v.root, path) {
			return rel
		}
		return path
	}
	shown, cause := show(full), ""
	if strings.HasSuffix(written, "/") {
		shown += "/"
	}
	if top != full {
		cause = ": there is no " + show(top) + "/"
	}
	v.source.report(Warning, v.source.lineOf(in, written), "the path %.200s does not exist%.200s", shown, cause)
}
