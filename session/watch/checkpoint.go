package watch

import (
	"bytes"
	"encoding/json"
	"fmt"
	"time"

	"tiller/detect"
	"tiller/ptyio/screen"
)

const checkpointVersion = 2

// checkpoint is the first line of one. The screen's snapshot follows it.
type checkpoint[M any] struct {
	Version  int `json:"v"`
	Scrolled int `json:"scrolled"`
	Memory   M   `json:"memory"`
}

// Checkpoint takes what Restore needs. The dear part is left to the returned
// function, which any goroutine may call.
func (w *Watch) Checkpoint() (encode func() []byte) {
	if w.dirty {
		w.sample(w.now) // or the memory would be of an older screen
	}
	head, snapshot := checkpoint[detect.Memory]{checkpointVersion, w.scrolled, w.detector.Remember()}, w.screen.Snapshot(true)
	return func() []byte {
		line, _ := json.Marshal(head) // it holds only text and numbers
		return snapshot.Append(append(line, '\n'))
	}
}

// Restore returns the Watch of a checkpoint that was taken at the given time.
func Restore(o Options, now time.Duration, data []byte) (*Watch, error) {
	line, snapshot, _ := bytes.Cut(data, []byte{'\n'})
	head, ok := readHead(line)
	if !ok {
		return nil, fmt.Errorf("not a checkpoint of version 1 to %d", checkpointVersion)
	}
	w, err := RestoreScreen(o, snapshot)
	if err == nil {
		w.now, w.scrolled = now, head.Scrolled
		w.detector.Recall(now, head.Memory, w.frames.take(w.view()))
		w.touch(now)
	}
	return w, err
}

func readHead(line []byte) (head checkpoint[detect.Memory], ok bool) {
	if json.Unmarshal(line, &head) == nil && head.Version == checkpointVersion {
		return head, true
	}
	var old checkpoint[detect.MemoryV1]
	err := json.Unmarshal(line, &old)
	return checkpoint[detect.Memory]{checkpointVersion, old.Scrolled, old.Memory.Migrate()}, err == nil && old.Version == 1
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
