package audit

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestATornLineAndAFullFileLoseNothingElse(t *testing.T) {
	path := filepath.Join(t.TempDir(), "audit.jsonl")
	if err := os.WriteFile(path, []byte(`{"v":1,"action":"first"}`+"\n"+`{"v":1,"act`), 0o600); err != nil {
		t.Fatal(err)
	}
	log, n := New(path), maxSize/maxDetail+10
	for range n {
		log.Add(Entry{Action: "send", Detail: strings.Repeat("é", maxDetail)})
	}
	entries, err := Read(path)
	if _, statErr := os.Stat(path + oldSuffix); err != nil || statErr != nil || len(entries) != n+1 || entries[0].Action != "first" {
		t.Errorf("read %d of %d entries: %v, %v", len(entries), n+1, err, statErr)
	}
}
