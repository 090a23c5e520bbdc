package screen

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"testing"
)

func TestRecordingsLookAsInXtermJS(t *testing.T) {
	modules := os.Getenv("TILLER_XTERM_MODULES")
	if modules == "" {
		t.Skip("set TILLER_XTERM_MODULES to a node_modules with @xterm/headless and its grapheme add-on")
	}
	paths := shared(t, "recordings/*.cast.gz")
	node := exec.CommandContext(t.Context(), "node", append([]string{"testdata/xterm.cjs"}, paths...)...)
	node.Env, node.Stderr = append(os.Environ(), "NODE_PATH="+modules), os.Stderr
	out, err := node.Output()
	if err != nil {
		t.Fatal(err)
	}
	frames, decoder := 0, json.NewDecoder(bytes.NewReader(out))
	for range paths {
		var recording struct {
			Path       string
			Cols, Rows int
			Steps      []struct {
				Time         float64
				Output, Text string
			}
		}
		if err := decoder.Decode(&recording); err != nil {
			t.Fatal(err)
		}
		x := newTerm(t, recording.Cols, recording.Rows)
		for _, step := range recording.Steps {
			x.feed(t, step.Output)
			x.Release() // xterm.js's buffer is read mid-frame too
			if d := firstDifference(x.text(), trimRows(step.Text)); d != "" {
				t.Errorf("%s at %.1fs: %s", recording.Path, step.Time, d)
			}
			frames++
		}
	}
	t.Logf("%d frames of %d recordings", frames, len(paths))
}
