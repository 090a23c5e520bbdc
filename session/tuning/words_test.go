package tuning

import (
	"fmt"
	"strings"
	"testing"

	"tiller/config"
	"tiller/detect"
)

// config imports nothing of ours, so it has its own copy of the detector's words.
func TestTheSettingsKnowTheDetectorsWords(t *testing.T) {
	if got, want := Thresholds(config.Defaults()), (detect.Thresholds{
		Stalled: detect.DefaultStalled, ToolStalled: detect.DefaultToolStalled, LoopRepeats: detect.DefaultLoopRepeats,
	}); got != want {
		t.Errorf("the default thresholds are %+v, want %+v", got, want)
	}
	_, unknownClass := detect.ParseClass("?????????????")
	_, unknownReason := detect.LoadRules(detect.RuleFile{Data: []byte("[[rule]]\nkind='stuck'\nmatch='x'\nmeans='?????????????'")})
	for err, words := range map[error][]string{unknownClass: config.ErrorClasses, unknownReason: config.StuckReasons[:len(config.StuckReasons)-1]} {
		if !strings.HasSuffix(fmt.Sprint(err), "one of "+strings.Join(words, ", ")) {
			t.Errorf("the settings have %q, but the detector says: %v", words, err)
		}
	}
}
