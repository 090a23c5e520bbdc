package dialog

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"
	"mvdan.cc/sh/v3/shell"

	"tiller/config"
	"tiller/session/fleet"
	"tiller/session/kind"
	"tiller/session/wire"
	"tiller/tui/internal/overlay"
	"tiller/tui/internal/text"
	"tiller/tui/internal/theme"
)

const (
	commandField = iota
	nameField
	dirField
	fieldCount
)

// Form asks what agent to start.
type Form struct {
	inBox
	fields  [fieldCount]textinput.Model
	current int
	offers  []string
	offer   int
	dir     string
	abroad  bool // the home host is another machine
	submit  func(spec wire.Spec, earlier bool)
	problem string
}

// NewForm returns the form for an agent that starts in dir unless told
// otherwise. It stays open after submitting, like a Prompt. With earlier, the user
// wants to choose a conversation, and the spec has a command only if one was typed.
func NewForm(dir string, hosts []string, submit func(spec wire.Spec, earlier bool)) *Form {
	f := &Form{dir: dir, abroad: hosts[0] != "", submit: submit}
	for _, name := range kind.Names() {
		if _, err := exec.LookPath(name); err == nil {
			f.offers = append(f.offers, name)
		}
	}
	f.offers = append(f.offers, cmp.Or(os.Getenv("SHELL"), "sh"))
	for i, label := range [...]string{"Command    ", "Name       ", "Directory  "} {
		f.fields[i] = NewField(label)
		if i != commandField {
			f.fields[i].Blur()
		}
	}
	f.fields[nameField].Placeholder = "after the command"
	if len(hosts) > 1 {
		f.fields[nameField].Placeholder += "; " + hosts[1] + "/NAME starts it on that host"
	}
	return f
}

// Reject shows why the agent did not start.
func (f *Form) Reject(err error) { f.problem = err.Error() }

// Update implements overlay.Overlay.
func (f *Form) Update(msg tea.Msg) bool {
	switch key := keyOf(msg); {
	case key == "enter", key == "ctrl+r":
		f.finish(key == "ctrl+r")
	case key == "tab", key == "shift+tab":
		f.fields[f.current].Blur()
		if key == "shift+tab" {
			f.current += fieldCount - 2
		}
		f.current = (f.current + 1) % fieldCount
		f.fields[f.current].Focus()
	case key == "right" && f.current == commandField && f.value(commandField) == "":
		f.fields[commandField].SetValue(f.offers[f.offer] + " ")
	case step(&f.offer, len(f.offers), msg):
		f.fields[commandField].Reset()
	default:
		f.fields[f.current], _ = f.fields[f.current].Update(msg)
	}
	return cancels(msg)
}

func (f *Form) finish(earlier bool) {
	spec, err := f.spec()
	if err != nil {
		f.Reject(err)
		return
	}
	if earlier && f.value(commandField) == "" {
		spec.CLI = ""
	}
	f.submit(spec, earlier)
}

func (f *Form) value(field int) string { return strings.TrimSpace(f.fields[field].Value()) }

// spec splits the command as a shell would, but runs no shell.
func (f *Form) spec() (wire.Spec, error) {
	argv := []string{f.offers[f.offer]}
	if line := f.value(commandField); line != "" {
		var err error
		if argv, err = shell.Fields(line, nil); err != nil {
			return wire.Spec{}, fmt.Errorf("this is not one plain command (%w); for pipes and the like, write sh -c '...'", err)
		}
	}
	spec := wire.Spec{Name: f.value(nameField), Cwd: wire.Bytes(f.directory())}
	for len(argv) > 0 && strings.IndexByte(argv[0], '=') > 0 {
		spec.Env, argv = append(spec.Env, wire.Bytes(argv[0])), argv[1:]
	}
	if len(argv) == 0 {
		return wire.Spec{}, errors.New("this names no program; type one, or clear the line to take the one chosen below")
	}
	spec.CLI, spec.Args = wire.Bytes(argv[0]), wire.Convert[wire.Bytes](argv[1:])
	return spec, nil
}

func (f *Form) remote() bool {
	host := fleet.HostOf(f.value(nameField))
	return f.abroad || host != "" && host != config.LocalHost
}

func (f *Form) directory() string {
	dir := f.value(dirField)
	if f.remote() {
		return dir
	}
	if home, err := os.UserHomeDir(); err == nil && (dir == "~" || strings.HasPrefix(dir, "~/")) {
		dir = home + dir[1:]
	}
	if filepath.IsAbs(dir) {
		return filepath.Clean(dir)
	}
	return filepath.Join(f.dir, dir)
}

// Content implements overlay.Overlay.
func (f *Form) Content(t *theme.Theme, width, height int) overlay.Content {
	c := overlay.Content{Title: "New agent", Keys: "Enter start · Tab next field · ↑↓ choose · → edit · Esc cancel"}
	f.fields[commandField].Placeholder = text.Label(f.offers[f.offer])
	f.fields[dirField].Placeholder = text.Label(text.Path(f.dir))
	if f.remote() {
		f.fields[dirField].Placeholder = "~ on that host"
	}
	for i := range f.fields {
		c.Rows = append(c.Rows, viewField(&f.fields[i], width))
	}
	if f.problem != "" {
		c.Rows = append(c.Rows, Wrap(f.problem, t.Error, width)...)
	}
	c.Rows = append(c.Rows, "", t.Muted.Render("Ctrl+R goes on with an earlier conversation."), t.Muted.Render("Type any command, or choose one found on PATH:"))
	for i := max(0, f.offer+1-max(1, height-len(c.Rows))); i < len(f.offers); i++ {
		c.Rows = append(c.Rows, option(t, text.Label(f.offers[i]), i == f.offer && f.value(commandField) == ""))
	}
	return c
}
