package rights

import (
	"os/exec"
	"sync"
	"syscall"
)

// Errands are the commands that the server runs on an agent's files, such as its check.
// Those files decide what they do, so they have that agent's rights, whatever they make of their environment.
type Errands struct {
	mu     sync.Mutex
	agents map[int]string // by session
}

// Run runs a command in a session of its own, as an agent's.
func (e *Errands) Run(agentID string, cmd *exec.Cmd) error {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := e.start(agentID, cmd); err != nil {
		return err
	}
	err := cmd.Wait()
	e.mu.Lock()
	defer e.mu.Unlock()
	// What it has left running has its rights for as long as its session lasts.
	for session := range e.agents {
		if syscall.Kill(-session, 0) == syscall.ESRCH {
			delete(e.agents, session)
		}
	}
	return err
}

// start holds the lock, so that nobody asks about the command before it is listed.
func (e *Errands) start(agentID string, cmd *exec.Cmd) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if err := cmd.Start(); err != nil {
		return err
	}
	if e.agents == nil {
		e.agents = map[int]string{}
	}
	e.agents[cmd.Process.Pid] = agentID
	return nil
}

// agentOf returns the id of the agent that any of the sessions runs for, or "".
func (e *Errands) agentOf(sessions []int) string {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, session := range sessions {
		if id := e.agents[session]; id != "" {
			return id
		}
	}
	return ""
}
