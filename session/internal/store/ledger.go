package store

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"iter"
	"os"
	"time"

	"tiller/session/conversation"
	"tiller/session/internal/lines"
)

const (
	ledgerVersion = 1
	maxLedgerLine = 64 << 10
)

// Charge is a line of the ledger: one reply of a model, or a rise in an agent's own
// figure for a conversation's cost. A later line with the same Key replaces it.
type Charge struct {
	Version      int       `json:"v"`
	Key          uint64    `json:"key,string"`
	Conversation uint64    `json:"conversation,string"` // like Key, a hash of the agent's own id for it
	At           time.Time `json:"at"`
	Payer
	Model  string              `json:"model,omitempty"`
	Tokens conversation.Tokens `json:"tokens,omitzero"`
	Cost   float64             `json:"cost,omitempty"`
	Figure *float64            `json:"figure,omitempty"`
}

// Payer is the agent to which a Charge is put, as it was then.
type Payer struct {
	Agent   string `json:"agent"`
	Name    string `json:"name"`
	Project string `json:"project,omitempty"`
	Profile string `json:"profile"`
}

// Ledger is the path of a workspace's file of charges. It has no text of any conversation.
type Ledger string

// Load passes over lines that are torn, or of a later format.
func (l Ledger) Load(each func(Charge)) error {
	file, err := os.Open(string(l))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer file.Close()
	for line := range lines.Read(file, maxLedgerLine) {
		var c Charge
		if json.Unmarshal(line, &c) == nil && c.Version == ledgerVersion {
			each(c)
		}
	}
	return nil
}

func encodeCharges(charges iter.Seq[Charge]) []byte {
	// The first line feed ends a line that a crash has cut short.
	text := bytes.NewBufferString("\n")
	encoder := json.NewEncoder(text)
	for c := range charges {
		c.Version = ledgerVersion
		_ = encoder.Encode(c) // one with a time or a number that JSON lacks is left out
	}
	return text.Bytes()
}

// Append does not wait for the disk: what a power cut loses is still in the transcripts.
func (l Ledger) Append(charges iter.Seq[Charge]) error {
	file, err := os.OpenFile(string(l), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(encodeCharges(charges))
	return errors.Join(err, file.Close())
}

// Replace writes the whole file anew.
func (l Ledger) Replace(charges iter.Seq[Charge]) error {
	return replace(string(l), encodeCharges(charges))
}
