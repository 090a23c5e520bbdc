package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

const (
	maxOwnCommands = 100

	// A pop-up's sides are in hundredths of the window.
	minPopupSide, defaultPopupSide, maxPopupSide = 20, 90, 100
)

// OwnCommand is a program that a key runs in a pop-up.
type OwnCommand struct {
	Key   *Key      `json:"key"   toml:"key,omitempty"` // nil leaves it to the palette
	Run   string    `json:"run"   toml:"run"`           // a line for sh
	Title string    `json:"title" toml:"title"`
	Size  PopupSize `json:"size"  toml:"size"`

	line, keyLine int
}

// PopupSize is in hundredths of the window.
type PopupSize struct{ Width, Height int }

// MarshalText implements encoding.TextMarshaler.
func (s PopupSize) MarshalText() ([]byte, error) {
	return fmt.Appendf(nil, "%d%%x%d%%", s.Width, s.Height), nil
}

func (s *PopupSize) set(v value) error {
	width, height, both := strings.Cut(v.word(), "x")
	if !both {
		height = width
	}
	var widthOK, heightOK bool
	s.Width, widthOK = popupSide(width)
	s.Height, heightOK = popupSide(height)
	if !widthOK || !heightOK {
		return fmt.Errorf(`%.80q is not a share of the window from %d%% to %d%%; write one like "80%%", or "100%%x50%%" for width and height`, v.text, minPopupSide, maxPopupSide)
	}
	return nil
}

// popupSide needs the per cent sign, since "80x24" would be meant in cells.
func popupSide(written string) (int, bool) {
	digits, isShare := strings.CutSuffix(strings.TrimSpace(written), "%")
	n, err := strconv.Atoi(strings.TrimSpace(digits))
	return n, isShare && err == nil && n >= minPopupSide && n <= maxPopupSide
}

func (r *reader) addOwnCommands() {
	last := func() *OwnCommand { return &r.OwnCommands[len(r.OwnCommands)-1] }
	maps.Copy(r.setters, map[string]setter{
		"command.run":   func(v value) error { return text(&last().Run)(v) },
		"command.title": func(v value) error { return text(&last().Title)(v) },
		"command.size":  func(v value) error { return last().Size.set(v) },
		"command.key": func(v value) error {
			k, err := ParseKey(cmp.Or(strings.TrimSpace(v.text), v.text))
			last().Key, last().keyLine = &k, r.seen["command.key"]
			return err
		},
	})
}

func (r *reader) openOwnCommand(e entry) error {
	maps.DeleteFunc(r.seen, func(key string, _ int) bool { return strings.HasPrefix(key, "command.") })
	r.seen["command"] = e.line
	r.OwnCommands = append(r.OwnCommands, OwnCommand{Size: PopupSize{defaultPopupSide, defaultPopupSide}, line: e.line})
	switch {
	case e.kind != unstable.ArrayTable:
		return errors.New("write [[command]], with double brackets")
	case len(r.OwnCommands) > maxOwnCommands:
		return fmt.Errorf("there can be at most %d commands", maxOwnCommands)
	}
	return nil
}

// finishOwnCommands comes after the whole file, since [keys] may free a key further down.
func (r *reader) finishOwnCommands() (problems []error) {
	for i := range r.OwnCommands {
		c := &r.OwnCommands[i]
		c.Title = cmp.Or(c.Title, c.Run)
		if c.Run == "" || strings.ContainsRune(c.Run, 0) {
			problems = append(problems, fmt.Errorf(`%d: this command has no line to run; add one, as in run = "lazygit"`, c.line))
		}
		if c.Key == nil {
			continue
		}
		if clash := r.useOf(*c.Key, r.OwnCommands[:i]); clash != "" {
			problems = append(problems, fmt.Errorf("%d: %s %s", c.keyLine, c.Key, clash))
		}
	}
	return problems
}

// useOf says what a key does already, with the way out, or is empty for one that is free.
func (r *reader) useOf(k Key, earlier []OwnCommand) string {
	for _, c := range Commands {
		if slices.Contains(r.Keys[c.Action], k) {
			return fmt.Sprintf(`is already the key of %s; choose another, or free it with %[1]s = "" under [keys]`, c.Action)
		}
	}
	for _, c := range earlier {
		if c.Key != nil && *c.Key == k {
			return fmt.Sprintf("is already the key of the command on line %d; choose another", c.line)
		}
	}
	bare := k == Key{Name: k.Name}
	switch {
	case k == r.Prefix:
		return "is the prefix, which sends itself when pressed twice; choose another key"
	case bare && k.Name == "esc":
		return "takes the prefix back; choose another key"
	case bare && len(k.Name) == 1 && k.Name >= "1" && k.Name <= "9":
		return "goes to the agent with that number; choose another key"
	}
	return ""
}

// OwnCommandFor returns the command that a key runs, or nil.
func (s *Settings) OwnCommandFor(k Key) *OwnCommand {
	for i, c := range s.OwnCommands {
		if c.Key != nil && *c.Key == k {
			return &s.OwnCommands[i]
		}
	}
	return nil
}

// KeyName spells the command's key, or is empty if it has none.
func (c *OwnCommand) KeyName() string {
	if c.Key == nil {
		return ""
	}
	return c.Key.String()
}
