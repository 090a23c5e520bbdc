package store

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestASavedLayoutOpensAndADamagedOneCostsOnlyItself(t *testing.T) {
	sample, err := os.ReadFile("../../../testdata/formats/2/workspace.json")
	if err != nil {
		t.Fatal(err)
	}
	open := func(text string) *Workspace {
		path := filepath.Join(t.TempDir(), "workspace.json")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		return openWorkspace(path)
	}
	own := open(string(sample)).Notes().Arrangement.Own
	if page := own.Projects[0].Pages[0]; !page.Down || page.Share != 6250 || page.Second.ID == "" || len(own.Hidden) != 1 || len(own.Shares) != 1 {
		t.Errorf("the layout is %+v", own)
	}
	if w := open(strings.Replace(string(sample), `"second"`, `"other"`, 1)); w.Notes().Arrangement.Own != nil || w.LastPrompt() != 3 {
		t.Errorf("with half a tile, it is %+v", w.Notes())
	}
}
