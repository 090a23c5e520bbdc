package watch

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"tiller/detect"
)

// journal names each kind of observation in a recording, where a note is {NAME: VALUE}.
var journal = map[string]detect.Observation{
	"input": detect.Input{}, "seen": detect.Seen{}, "ack": detect.Ack{}, "exit": detect.Exit{},
	"foreground": detect.Foreground{}, "activity": detect.Activity{}, "report": detect.Report{},
	"step": detect.Step{}, "spend": detect.Spend{}, "thresholds": detect.Configure{},
	"title": detect.Title{}, "bell": detect.Bell{}, "osc": detect.OSC{}, "reset": detect.Reset{},
}

// Note encodes an observation for a recording. Of input, only the fact is kept, and whether it ended a line.
// One that is not in the journal is kept under the name of its type.
func Note(o detect.Observation) []byte {
	if o == (detect.Input{}) {
		return []byte(`{"input":{}}`) // once for every key
	}
	name := reflect.TypeOf(o).String()
	for known, example := range journal {
		if reflect.TypeOf(example) == reflect.TypeOf(o) {
			name = known
		}
	}
	value, _ := json.Marshal(o) // it holds only text and numbers
	return fmt.Appendf(nil, "{%q:%s}", name, value)
}

// ObserveNote is Observe for what Note returned. A note of an unknown kind is passed over.
func (w *Watch) ObserveNote(now time.Duration, note []byte) {
	var values map[string]json.RawMessage
	if json.Unmarshal(note, &values) != nil || len(values) != 1 {
		return
	}
	for name, value := range values {
		if o, ok := readNote(name, value); ok {
			w.Observe(now, o)
		}
	}
}

func readNote(name string, value []byte) (detect.Observation, bool) {
	if name == "hook" {
		return readHookNote(value)
	}
	example, known := journal[name]
	if !known {
		return nil, false
	}
	o := reflect.New(reflect.TypeOf(example))
	err := json.Unmarshal(value, o.Interface())
	return o.Elem().Interface().(detect.Observation), err == nil
}

// readHookNote reads a step as the first formats stored it.
func readHookNote(value []byte) (detect.Step, bool) {
	var old struct {
		detect.Step
		Digest string `json:"step"`
	}
	err := json.Unmarshal(value, &old)
	step := old.Step
	step.Source, step.Digest = detect.FromHook, old.Digest
	step.Shell = slices.ContainsFunc([]string{"bash", "shell", "exec"}, func(part string) bool { return strings.Contains(strings.ToLower(step.Tool), part) })
	return step, err == nil
}

// CatchUp does, each at its own time, all that falls due up to a moment of a replay.
func (w *Watch) CatchUp(until time.Duration, each func(at time.Duration, v detect.Verdict)) {
	for at, ok := w.Due(); ok && at <= until; at, ok = w.Due() {
		if v := w.Advance(at); each != nil {
			each(at, v)
		}
	}
}
