package host

import (
	"bytes"
	"fmt"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"tiller/session/wire"
)

const (
	esc = 0x1b

	// escapeKey is Esc in the kitty protocol, which cannot be misread.
	escapeKey = "\x1b[27u"
	// maxSequence is in bytes. No key, and no reply that we ask for, is near it.
	maxSequence = 1024
)

// filter rewrites a terminal's input into whole, unambiguous sequences.
type filter struct {
	pending  []byte // an unfinished sequence, or the text of a paste
	paused   bool   // it was followed by more of a pause than a key has
	pasting  bool
	answered bool // the terminal has sent its device attributes
	pastes   pastes
}

// pastes is written by the reader and taken from by the model.
type pastes struct {
	mu    sync.Mutex
	texts []string
}

func (p *pastes) add(text string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.texts = append(p.texts, text)
}

func (p *pastes) take() (text string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.texts) > 0 {
		text, p.texts = p.texts[0], p.texts[1:]
	}
	return text
}

func (f *filter) feed(data []byte) (out []byte) {
	if f.paused && len(f.pending) == 1 && f.pending[0] == esc && len(data) > 0 && !strings.ContainsRune("[]P", rune(data[0])) {
		out = f.expire()
	}
	f.paused = false
	searched := max(0, len(f.pending)-len(ansi.BracketedPasteEnd))
	for f.pending = append(f.pending, data...); len(f.pending) > 0; searched = 0 {
		if f.pasting {
			end := bytes.Index(f.pending[searched:], []byte(ansi.BracketedPasteEnd))
			if end < 0 {
				f.trimPaste()
				break
			}
			out = append(out, f.endPaste(f.pending[:searched+end])...)
			f.pending = bytes.Clone(f.pending[searched+end+len(ansi.BracketedPasteEnd):])
			continue
		}
		n, rewritten := scan(f.pending)
		if n == 0 {
			if len(f.pending) > maxSequence {
				f.pending = nil
			}
			break
		}
		switch token := f.pending[:n]; {
		case string(token) == ansi.BracketedPasteStart:
			f.pasting = true
		case string(token) == ansi.BracketedPasteEnd: // of a paste that we gave up on
		case rewritten != "":
			out = append(out, rewritten...)
		default:
			f.answered = f.answered || bytes.HasPrefix(token, []byte("\x1b[?")) && token[n-1] == 'c'
			out = append(out, token...)
		}
		f.pending = f.pending[n:]
	}
	return out
}

// trimPaste keeps enough of a huge paste for it to be refused, and to find its end.
func (f *filter) trimPaste() {
	if tail := len(f.pending) - len(ansi.BracketedPasteEnd); tail > wire.MaxPaste+1 {
		f.pending = append(f.pending[:wire.MaxPaste+1], f.pending[tail:]...)
	}
}

func (f *filter) endPaste(text []byte) string {
	f.pasting = false
	f.pastes.add(string(text))
	return ansi.BracketedPasteStart + ansi.BracketedPasteEnd
}

// expire settles what is pending, as no more of it is coming. Part of a reply
// is dropped: it must not reach an agent as keys.
func (f *filter) expire() []byte {
	pending := f.pending
	f.pending = nil
	switch {
	case f.pasting:
		return []byte(f.endPaste(pending))
	case len(pending) == 1 && pending[0] == esc:
		return []byte(escapeKey)
	case len(pending) == 2 && pending[0] == esc:
		return []byte(altKey(rune(pending[1])))
	}
	return nil
}

// altKey writes an Alt chord in the kitty protocol.
func altKey(r rune) string {
	switch lower := unicode.ToLower(r); {
	case lower != r:
		return fmt.Sprintf("\x1b[%d:%d;4u", lower, r)
	case r >= 1 && r <= 26 && r != '\t' && r != '\r':
		return fmt.Sprintf("\x1b[%d;7u", 'a'+r-1)
	}
	return fmt.Sprintf("\x1b[%d;3u", r)
}

// scan returns the length of the first key or sequence, 0 if it is unfinished,
// and what to put in its place if it is ambiguous as it stands.
func scan(data []byte) (n int, rewritten string) {
	if data[0] != esc {
		if !utf8.FullRune(data) {
			return 0, ""
		}
		_, n = utf8.DecodeRune(data)
		return n, ""
	}
	if !utf8.FullRune(data[1:]) {
		return 0, ""
	}
	switch data[1] {
	case esc:
		if len(data) >= 4 && data[2] == '[' && data[3] >= 'A' && data[3] <= 'D' { // Alt and an arrow, in rxvt's way
			return 4, "\x1b[1;3" + string(data[3:4])
		}
		return 1, escapeKey
	case '[', 'O':
		return scanControl(data), ""
	case ']', 'P':
		if len(data) == 2 {
			return 0, ""
		}
		if data[2] >= '0' && data[2] <= '9' || data[2] == '>' {
			return scanString(data), ""
		}
	}
	r, size := utf8.DecodeRune(data[1:])
	return 1 + size, altKey(r)
}

func scanControl(data []byte) int {
	for i := 2; i < len(data); i++ {
		if data[i] < ' ' {
			return i
		}
		if data[i] >= '@' {
			return i + 1
		}
	}
	return 0
}

func scanString(data []byte) int {
	for i := 2; i < len(data); i++ {
		if data[i] == '\a' || data[i-1] == esc {
			return i + 1
		}
	}
	return 0
}
