package start

import (
	"cmp"
	"slices"
	"strings"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"tiller/tui/internal/dialog"
)

// combo is a line that is typed, or picked from some offers. While it is empty, the first offer stands for it.
type combo struct {
	field  textinput.Model
	picked string // by the arrows. It is a text and no index, as the offers change under it
}

func newCombo() combo { return combo{field: dialog.NewField("")} }

func (c *combo) typed() string { return strings.TrimSpace(c.field.Value()) }

// given is what the operator has picked or typed, if anything.
func (c *combo) given() string { return cmp.Or(c.picked, c.typed()) }

func (c *combo) value(offers []string) string {
	if c.given() == "" && len(offers) > 0 {
		return offers[0]
	}
	return c.given()
}

func (c *combo) set(text string) {
	c.picked = ""
	c.field.SetValue(text)
	c.field.CursorEnd()
}

// step picks the next offer or the one before.
func (c *combo) step(offers []string, by int) {
	if len(offers) == 0 {
		return
	}
	at := slices.Index(offers, c.value(offers))
	if at < 0 && by < 0 {
		at = 0
	}
	c.picked = offers[(at+by+len(offers))%len(offers)]
}

// edit takes a key or a paste. Typing replaces an offer, unless that was picked to finish what had been typed.
func (c *combo) edit(msg tea.Msg) {
	if c.picked != "" && c.typed() != "" {
		c.set(c.picked)
	}
	c.field, _ = c.field.Update(msg)
	if c.typed() != "" {
		c.picked = ""
	}
}

// commonStart returns what all the texts begin with, in whole characters.
func commonStart(texts []string) string {
	if len(texts) == 0 {
		return ""
	}
	common := []rune(texts[0])
	for _, text := range texts[1:] {
		for !strings.HasPrefix(text, string(common)) {
			common = common[:len(common)-1]
		}
	}
	return string(common)
}
