package watch

import (
	"bytes"
	"encoding/json"
	"fmt"
	"time"

	"tiller/detect"
	"tiller/ptyio/screen"
)

const checkpointVersion = 1

// checkpoint is the first line of one. The screen's snapshot follows it.
type checkpoint struct {
	Version  int           `json:"v"`
	Scrolled int           `json:"scrolled"`
	Memory   detect.Memory `json:"memory"`
}

// Checkpoint takes what Restore needs. The dear part is left to the returned
// function, which any goroutine may call.
func (w *Watch) Checkpoint() (encode func() []byte) {
	if w.dirty {
		w.sample(w.now) // or the memory would be of an older screen
	}
	head, snapshot := checkpoint{checkpointVersion, w.scrolled, w.detector.Remember()}, w.screen.Snapshot(true)
	return func() []byte {
		line, _ := json.Marshal(head) // it holds only text and numbers
		return snapshot.Append(append(line, '\n'))
	}
}

// Restore returns the Watch of a checkpoint that was taken at the given time.
func Restore(o Options, now time.Duration, data []byte) (*Watch, error) {
	var head checkpoint
	line, snapshot, _ := bytes.Cut(data, []byte{'\n'})
	if err := json.Unmarshal(line, &head); err != nil || head.Version != checkpointVersion {
		return nil, fmt.Errorf("not a checkpoint of version %d", checkpointVersion)
	}
	w, err := RestoreScreen(o, snapshot)
	if err == nil {
		w.now, w.scrolled = now, head.Scrolled
		w.detector.Recall(now, head.Memory, w.frames.take(w.view()))
		w.touch(now)
	}
	return w, err
}

// RestoreScreen returns a Watch that knows nothing but a snapshot of the screen.
func RestoreScreen(o Options, snapshot []byte) (w *Watch, err error) {
	w = prepare(&o)
	if w.screen, err = screen.Restore(o.Screen, snapshot); err != nil {
		return nil, err
	}
	w.hold = w.screen.Hold()
	return w, nil
}
