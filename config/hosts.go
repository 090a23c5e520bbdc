package config

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/pelletier/go-toml/v2/unstable"
)

const (
	// LocalHost names this machine, as in "local/all".
	LocalHost = "local"

	defaultHostTimeout = 5 * time.Second
	maxHosts           = 100
)

// Host is another machine, reached by SSH or by a Command.
type Host struct {
	Name    string   `json:"name"    toml:"name"`
	SSH     string   `json:"ssh"     toml:"ssh,omitempty"`
	Command []string `json:"command" toml:"command,omitempty"`
	// Tiller and Workspace are the program and the workspace there, for SSH.
	Tiller    string   `json:"tiller"    toml:"tiller,omitempty"`
	Workspace string   `json:"workspace" toml:"workspace,omitempty"`
	Timeout   Duration `json:"timeout"   toml:"timeout"`

	line int
}

func checkDestination(destination string) error {
	if destination == "" || destination[0] == '-' || strings.ContainsFunc(destination, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }) {
		return fmt.Errorf("%.80q is not an ssh destination; write one such as me@box, and put options in ~/.ssh/config", destination)
	}
	return nil
}

// FindHost returns the host with a name, or else one for that ssh destination.
func (s *Settings) FindHost(name string) (Host, error) {
	if at := slices.IndexFunc(s.Hosts, func(h Host) bool { return strings.EqualFold(h.Name, name) }); at >= 0 {
		return s.Hosts[at], nil
	}
	machine := strings.TrimPrefix(name, "ssh://")
	machine, _, _ = strings.Cut(machine[strings.LastIndexByte(machine, '@')+1:], ":")
	return Host{Name: NameFrom(machine), SSH: name, Timeout: Duration(defaultHostTimeout)}, checkDestination(name)
}

func (r *reader) addHosts() {
	host := func(set func(*Host) setter) setter {
		return func(v value) error { return set(&r.Hosts[len(r.Hosts)-1])(v) }
	}
	checked := func(target *string, check func(string) error) setter {
		return func(v value) error {
			if err := text(target)(v); err != nil {
				return err
			}
			*target = strings.TrimSpace(*target)
			return check(*target)
		}
	}
	maps.Copy(r.setters, map[string]setter{
		"hosts.name":      host(func(h *Host) setter { return checked(&h.Name, r.checkHostName) }),
		"hosts.ssh":       host(func(h *Host) setter { return checked(&h.SSH, checkDestination) }),
		"hosts.command":   host(func(h *Host) setter { return command(&h.Command) }),
		"hosts.tiller":    host(func(h *Host) setter { return checked(&h.Tiller, func(string) error { return nil }) }),
		"hosts.workspace": host(func(h *Host) setter { return checked(&h.Workspace, checkID) }),
		"hosts.timeout":   host(func(h *Host) setter { return duration(&h.Timeout) }),
	})
}

func (r *reader) checkHostName(name string) error {
	switch {
	case CheckName(name) != nil || strings.EqualFold(name, LocalHost):
		return fmt.Errorf("%.80q cannot name a host: use letters, digits, _ . and -, and not %q or \"all\"", name, LocalHost)
	case slices.ContainsFunc(r.Hosts[:len(r.Hosts)-1], func(h Host) bool { return strings.EqualFold(h.Name, name) }):
		return fmt.Errorf("there is already a host named %s; choose another name", name)
	}
	return nil
}

func (r *reader) openHostTable(e entry) error {
	maps.DeleteFunc(r.seen, func(key string, _ int) bool { return strings.HasPrefix(key, "hosts") })
	r.Hosts, r.seen["hosts"] = append(r.Hosts, Host{Timeout: Duration(defaultHostTimeout), line: e.line}), e.line
	switch {
	case e.kind != unstable.ArrayTable:
		return errors.New("write [[hosts]], with double brackets")
	case len(r.Hosts) > maxHosts:
		return fmt.Errorf("there can be at most %d hosts", maxHosts)
	}
	return nil
}

func (r *reader) incompleteHosts() (problems []error) {
	for _, h := range r.Hosts {
		switch {
		case h.Name == "":
			problems = append(problems, fmt.Errorf(`%d: this host has no name; add name = "box"`, h.line))
		case (h.SSH == "") == (len(h.Command) == 0):
			problems = append(problems, fmt.Errorf(`%d: host %s needs one of ssh = "me@box" and command = [...]`, h.line, h.Name))
		case h.SSH == "" && h.Tiller+h.Workspace != "":
			problems = append(problems, fmt.Errorf("%d: tiller and workspace go with ssh; for host %s, put them in its command", h.line, h.Name))
		}
	}
	return problems
}
