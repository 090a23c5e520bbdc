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
	f.mu.Lock()
	now, live := place{pid: f.pairing.PID, process: f.agent.dir}, f.agent.live
	if live && f.log != nil && f.log.Last().StartedAt.After(f.agent.started) { // what an earlier run wrote may be of another place
		now.transcript = f.log.Facts().Dir
	}
	f.mu.Unlock()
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

// Dir returns the directory of the agent's process when it was last seen, or "".
func (f *Follower) Dir() string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.agent.dir
}

// Live reports whether an agent was in the pane's foreground at the last look.
func (f *Follower) Live() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.agent.live
}
