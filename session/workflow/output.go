package workflow

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"tiller/config"
	"tiller/session/wire"
)

const outputFile = "output.json"

type storedOutput struct {
	V    int         `json:"v"`
	Text *wire.Bytes `json:"text"`
}

// errLost ends a step without a retry, as only the operator can say whether work may be done again.
var errLost = errors.New("is lost")

// output returns what a step's latest attempt has given. If there is no file, the error is also fs.ErrNotExist.
func (r *run) output(name string) (string, error) {
	r.mu.Lock()
	path := filepath.Join(r.jobDir(r.stepState(name).Job), outputFile)
	r.mu.Unlock()
	var out storedOutput
	data, err := os.ReadFile(path)
	if err == nil && (json.Unmarshal(data, &out) != nil || out.V != stateVersion || out.Text == nil) {
		err = fmt.Errorf("%s is damaged", path)
	}
	if err != nil {
		return "", fmt.Errorf("the output of step %s %w (%w); `tiller workflow run` starts afresh, and runs it again", name, errLost, err)
	}
	return string(*out.Text), nil
}

// outputSoFar is output for a step that need not have given any yet.
func (r *run) outputSoFar(name string) (string, error) {
	text, err := r.output(name)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return text, err
}

// keepsOutput reports whether a step has an output once it has completed.
func (r *run) keepsOutput(name string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	flow, problems := Parse(string(r.Request.File), []byte(r.Request.Source), r.Request.Name)
	if problems.err() != nil || flow.byName[name] == nil {
		return true
	}
	return flow.byName[name].keepsOutput()
}

func (s *step) keepsOutput() bool { return s.kind != typeCommand || s.captureOutput }

func (r *run) saveOutput(j jobRef, text string) error {
	return config.SaveJSON(filepath.Join(r.jobDir(j), outputFile), storedOutput{stateVersion, new(wire.Bytes(text))})
}

// value returns what a template stands for. Parse and prepare have made sure that it names something.
func (r *run) value(t template) (string, error) {
	if name, ok := t.step(); ok {
		output, err := r.output(name)
		return t.apply(output), err
	}
	value := ""
	for _, v := range r.Request.Vars {
		if v.Name == t.name {
			value = string(v.Value)
		}
	}
	return t.apply(value), nil
}

// fill replaces the templates of a text by their values.
func (r *run) fill(written text) (string, error) {
	var failure error
	filled := fill(written.value, func(t template) string {
		value, err := r.value(t)
		failure = cmp.Or(failure, err)
		return value
	})
	if failure != nil {
		return "", failure
	}
	return filled, nil
}
