package store

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
)

// maxInline is the longest text, in bytes, that stays in an agent's own file.
const maxInline = 512

// Text is a JSON string, or {"file": NAME} if it is long. NAME is its SHA-256.
type Text struct {
	Value string
	// Lost says why a text that was loaded has no value.
	Lost error

	file string
}

type textFile struct {
	File string `json:"file"`
}

// MarshalJSON implements [json.Marshaler].
func (t Text) MarshalJSON() ([]byte, error) {
	if t.file != "" {
		return json.Marshal(textFile{t.file})
	}
	return json.Marshal(t.Value)
}

// UnmarshalJSON implements [json.Unmarshaler].
func (t *Text) UnmarshalJSON(data []byte) error {
	if data[0] != '{' {
		return json.Unmarshal(data, &t.Value)
	}
	var ref textFile
	if err := json.Unmarshal(data, &ref); err != nil {
		return err
	}
	if !filepath.IsLocal(ref.File) || ref.File != filepath.Base(ref.File) {
		return fmt.Errorf("%q does not name a text", ref.File)
	}
	t.file = ref.File
	return nil
}

func nameOf(text []byte) string {
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:])
}

func (t *Text) load(folder string) {
	if t.file == "" {
		return
	}
	path := filepath.Join(folder, t.file)
	data, err := os.ReadFile(path)
	if err == nil && nameOf(data) == t.file {
		t.Value = string(data)
		return
	}
	// Out of the folder, where the next save would take it for litter.
	kept := folder + "." + t.file + damagedSuffix
	if os.Rename(path, kept) == nil {
		path = kept
	}
	t.Lost = fmt.Errorf("its stored text, %s, is damaged or missing", path)
}

// texts returns the texts of an agent, each under a name that it keeps from one save to the next.
func (a *Agent) texts() map[string]*Text {
	texts := map[string]*Text{"answer": &a.Run.Answer, "turn": &a.Run.TurnText}
	for i := range a.Queue {
		texts[strconv.Itoa(a.Queue[i].ID)] = &a.Queue[i].Text
	}
	return texts
}
