package follow

import "tiller/ptyio"

// place is where a pane's agent was last seen to work. Some agents change their process's
// directory, and some only say so in their transcript, so whichever changed last is believed.
type place struct {
	pid                 int
	process, transcript string
}

// reportPlace tells the pane of a move. It needs f.looking.
func (f *Follower) reportPlace() {
	now, live := f.Known.place()
	if !live {
		now = place{pid: f.pane.Foreground()}
		if now.pid <= 0 {
			return
		}
		now.process = ptyio.Process{PID: now.pid}.Dir()
		if info := f.pane.Info(); now.process != "" && !info.TakesProse() {
			now.process = info.Cwd
		}
	}
	if now.process == "" { // it is exiting
		return
	}
	last := f.place
	f.place = now
	if now.pid != last.pid || now.process != last.process {
		f.pane.Moved(now.process)
	}
	if now.transcript != "" && now.transcript != last.transcript {
		f.pane.Moved(now.transcript)
	}
}

func (k *Known) place() (now place, live bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	now, live = place{pid: k.pairing.PID, process: k.agent.dir}, k.agent.live
	if live && k.log != nil && k.log.Last().StartedAt.After(k.agent.started) { // what an earlier run wrote may be of another place
		now.transcript = k.log.Facts().Dir
	}
	return now, live
}

// Dir returns the directory of the agent's process when it was last seen, or "".
func (k *Known) Dir() string {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.agent.dir
}

// Live reports whether an agent was in the pane's foreground at the last look.
func (k *Known) Live() bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.agent.live
}
