package config

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"tiller/config/plain"

	"github.com/pelletier/go-toml/v2/unstable"
)

const (
	maxScrollback = 1_000_000
	maxRepeats    = 50
	maxProblems   = 20 // more than this, and it is probably not a settings file
)

// reader applies the entries of one file to the settings.
type reader struct {
	*Settings
	setters map[string]setter
	seen    map[string]int // the line of each setting
	bound   map[Key]Action // the keys that the file itself binds
}

func parse(file string, data []byte) (*Settings, error) {
	list, err := entries(file, data)
	if err != nil {
		return nil, err
	}
	r := newReader()
	var problems []error
	for _, e := range list {
		if err := r.apply(e); err != nil {
			if problems = append(problems, fmt.Errorf("%s:%d: %w", file, e.line, err)); len(problems) == maxProblems {
				break
			}
		}
	}
	if len(problems) == 0 {
		lacking := slices.Concat(r.incomplete(), r.incompleteHosts(), r.finishOwnCommands())
		for _, p := range lacking[:min(len(lacking), maxProblems)] {
			problems = append(problems, fmt.Errorf("%s:%w", file, p))
		}
	}
	if action, taken := r.bound[r.Prefix]; taken {
		problems = append(problems, fmt.Errorf("%s:%d: %s is the prefix, which sends itself when pressed twice; choose another key",
			file, r.seen["keys."+string(action)], r.Prefix))
	}
	if len(problems) > 0 {
		return nil, errors.Join(problems...)
	}
	return r.Settings, nil
}

func newReader() *reader {
	s := Defaults()
	r := &reader{Settings: s, seen: map[string]int{}, bound: map[Key]Action{}}
	r.setters = map[string]setter{
		"prefix":                  r.setPrefix,
		"theme":                   oneOf(&s.Theme, ThemeAuto, ThemeDark, ThemeLight, ThemeNone),
		"layout":                  oneOf(&s.Layout, LayoutGrid, LayoutMain, LayoutWall),
		"sidebar":                 boolean(&s.Sidebar),
		"mouse":                   boolean(&s.Mouse),
		"scrollback":              integer(&s.Scrollback, 0, maxScrollback),
		"copy_command":            command(&s.CopyCommand),
		"thresholds.stalled":      duration(&s.Thresholds.Stalled),
		"thresholds.tool_stalled": duration(&s.Thresholds.ToolStalled),
		"thresholds.loop_repeats": integer(&s.Thresholds.LoopRepeats, 2, maxRepeats),
	}
	r.addSteering()
	maps.Copy(r.setters, s.Worktree.setters())
	maps.Copy(r.setters, s.Review.setters())
	r.addServer()
	r.addHosts()
	r.addOwnCommands()
	r.addLaunch()
	for _, c := range Commands {
		r.setters["keys."+string(c.Action)] = func(v value) error { return r.bind(c.Action, v) }
	}
	return r
}

func (r *reader) apply(e entry) error {
	written := strings.Join(e.path, ".")
	name := strings.ReplaceAll(strings.ToLower(written), "-", "_")
	if e.kind == unstable.Table || e.kind == unstable.ArrayTable {
		tables := []string{"approve", "command", "env", "hosts", "keys", "launch", "models", "notify", "policy", "policy.step", "recording", "review", "rights", "thresholds", "worktree"}
		if name == "policy" || name == "policy.step" {
			return r.openPolicyTable(name, e)
		}
		if name == "hosts" {
			return r.openHostTable(e)
		}
		if name == "command" {
			return r.openOwnCommand(e)
		}
		if !slices.Contains(tables, name) && !strings.HasPrefix(name, "models.") {
			return fmt.Errorf("unknown table %q%s", written, plain.Suggest(name, tables, "the tables are "+strings.Join(tables, ", ")))
		}
		return nil
	}
	if len(e.path) == 2 && strings.EqualFold(e.path[0], "env") {
		return r.setEnv(e.path[1], e.value)
	}
	if strings.EqualFold(e.path[0], "models") {
		return r.setModel(e)
	}
	set, ok := r.setters[name]
	if !ok {
		return r.unknown(written, name)
	}
	if table := name[:max(0, strings.LastIndexByte(name, '.'))]; (table == "hosts" || table == "command" || strings.HasPrefix(table, "policy")) && r.seen[table] == 0 {
		return fmt.Errorf("%s belongs under a [[%s]] line", written, table)
	}
	if line, twice := r.seen[name]; twice {
		return fmt.Errorf("%s is already set on line %d; remove one", name, line)
	}
	r.seen[name] = e.line
	if err := set(e.value); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

// unknown also spots a right key under the wrong table, the usual slip in TOML.
func (r *reader) unknown(written, name string) error {
	leaf := func(name string) string { return name[strings.LastIndexByte(name, '.')+1:] }
	known := slices.Sorted(maps.Keys(r.setters))
	if name == "policy" || name == "policy.step" || name == "policy.steps" {
		return errors.New("write each policy under a [[policy]] line, and each of its steps under [[policy.step]]")
	}
	if name == "hosts" {
		return errors.New("write each host under a [[hosts]] line")
	}
	for _, k := range known {
		if leaf(k) != leaf(name) {
			continue
		}
		if table, _, nested := strings.Cut(k, "."); nested {
			if table == "policy" || table == "hosts" || table == "command" {
				table = "[" + strings.TrimSuffix(k, "."+leaf(k)) + "]"
			}
			return fmt.Errorf("unknown setting %q; %s belongs under [%s]", written, leaf(k), table)
		}
		return fmt.Errorf("unknown setting %q; %s belongs above the first [table]", written, k)
	}
	return fmt.Errorf("unknown setting %q%s", written, plain.Suggest(name, known, "`tiller config --defaults` lists them all"))
}

func (r *reader) setPrefix(v value) error {
	k, err := ParseKey(strings.TrimSpace(v.text))
	if err != nil {
		return err
	}
	if !k.Ctrl && !k.Alt && !k.Super && slices.Contains([]string{"enter", "esc", "space", "tab", "backspace"}, k.Name) {
		return fmt.Errorf(`agents need %s; choose a key such as "C-a"`, k)
	}
	r.Prefix = k
	return nil
}

// bind gives an action its keys, taking them from any action that had them by default.
func (r *reader) bind(action Action, v value) error {
	keys := []Key{}
	for _, item := range v.list() {
		if item.kind == unstable.String && item.text == "" {
			continue
		}
		if trimmed := strings.TrimSpace(item.text); trimmed != "" {
			item.text = trimmed
		}
		k, err := ParseKey(item.text)
		if err != nil {
			return err
		}
		if other, taken := r.bound[k]; taken && other != action {
			return fmt.Errorf("%s is already the key of %s; choose another", k, other)
		}
		r.bound[k], keys = action, append(keys, k)
	}
	for other, had := range r.Keys {
		r.Keys[other] = slices.DeleteFunc(had, func(k Key) bool { return r.bound[k] == action })
	}
	r.Keys[action] = keys
	return nil
}

func (r *reader) setEnv(name string, v value) error {
	r.Env[name] = v.text
	return checkVariable(name, v)
}

func checkVariable(name string, v value) error {
	if name == "" || strings.Contains(name, "=") || strings.ContainsRune(name+v.text, 0) || v.kind == unstable.Array {
		return fmt.Errorf(`env: %q is not a variable with a text value; write NAME = "text"`, name)
	}
	return nil
}
