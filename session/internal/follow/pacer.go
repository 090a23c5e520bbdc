package follow

import "time"

const (
	// A reading that takes longer than freeTime goes on in slices, with a rest after each.
	freeTime  = 20 * time.Millisecond
	sliceTime = 2 * time.Millisecond
	restTime  = 500 * time.Microsecond
)

// slot lets one long reading work at a time, so that even fifty, as after a crash, leave a core for keys.
var slot = make(chan struct{}, 1)

// pacer paces one reading.
type pacer struct {
	until   time.Time
	holding bool
}

func newPacer() *pacer { return &pacer{until: time.Now().Add(freeTime)} }

// step follows each small piece of work.
func (p *pacer) step() {
	if time.Now().Before(p.until) {
		return
	}
	p.done()
	time.Sleep(restTime)
	slot <- struct{}{}
	p.holding, p.until = true, time.Now().Add(sliceTime)
}

func (p *pacer) done() {
	if p.holding {
		p.holding = false
		<-slot
	}
}
