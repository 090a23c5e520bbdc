package fleet

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"tiller/config"
	"tiller/session/client"
	"tiller/session/wire"
)

const (
	// A host is tried again after a pause that doubles between these.
	firstPause = 250 * time.Millisecond
	maxPause   = 4 * time.Second
	// lastingPause follows a failure that needs the operator, such as a refused login.
	lastingPause = 30 * time.Second
	// outageLimit is how long a verb, such as tail, waits for a host that it has lost.
	outageLimit = 2 * time.Minute
	// namedTimeout is the least time that a host gets when it is the one asked for.
	namedTimeout = 30 * time.Second
)

// member is one machine of a fleet.
type member struct {
	fleet *Fleet
	host  config.Host // with no name for this machine

	connecting sync.Mutex

	mu       sync.Mutex
	client   *client.Client
	followed bool // a console keeps it connected, and nobody else may wait for it
	down     *Outage
	skew     time.Duration // its clock, less ours
	view     wire.View
	agents   []wire.Agent // as a console was last told
}

func (m *member) remote() bool { return m.host.Name != "" }

func pauseAfter(err error, last time.Duration) time.Duration {
	if u, ok := errors.AsType[*unreachable](err); ok && u.lasting {
		return lastingPause
	}
	return min(max(2*last, firstPause), maxPause)
}

// transport gives up at once the first time, and later outlasts an outage of so long.
func (m *member) transport(timeout, patience time.Duration) client.Transport {
	var (
		mu      sync.Mutex
		reached bool
	)
	return func(ctx context.Context) (io.ReadWriteCloser, error) {
		mu.Lock()
		again := reached
		reached = true
		mu.Unlock()
		for start, pause := time.Now(), time.Duration(0); ; {
			limited, cancel := context.WithTimeout(ctx, timeout)
			conn, err := open(limited, m.host, m.fleet.opt.Workspace)
			cancel()
			if err == nil || !again || time.Since(start) >= patience {
				return conn, err
			}
			if pause == 0 {
				m.fleet.opt.Warn(fmt.Errorf("%s: %w; trying again for %v", m.host.Name, err, patience))
			}
			pause = pauseAfter(err, pause)
			select {
			case <-ctx.Done():
				return nil, err
			case <-time.After(pause):
			}
		}
	}
}

// get connects on first use. With sweeping, the host is only one of many, and gets less time.
func (m *member) get(ctx context.Context, sweeping bool) (c *client.Client, err error) {
	m.connecting.Lock()
	defer m.connecting.Unlock()
	m.mu.Lock()
	c, down, followed := m.client, m.down, m.followed
	m.mu.Unlock()
	switch timeout := time.Duration(m.host.Timeout); {
	case down != nil:
		return nil, down.refusal()
	case c != nil || followed:
		return c, nil
	case !m.remote():
		c, err = m.fleet.opt.Local(ctx)
	case sweeping:
		c, err = m.connect(ctx, timeout, outageLimit)
	default:
		c, err = m.connect(ctx, max(timeout, namedTimeout), outageLimit)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.client = c
	return c, m.blame(err)
}

// blame says which host an error is from.
func (m *member) blame(err error) error {
	if err == nil || !m.remote() {
		return err
	}
	// Its advice, such as `tiller rm api`, would strike this machine's agent of that name.
	if refusal, ok := errors.AsType[*wire.Error](err); ok && strings.Contains(refusal.Message, "`tiller ") {
		there := "`tiller --host " + m.host.Name + " "
		refusal.Message = strings.NewReplacer(there, there, "`tiller upgrade", "`tiller upgrade", "`tiller ", there).Replace(refusal.Message)
	}
	return fmt.Errorf("%s: %w", m.host.Name, err)
}

// qualify puts a remote name or id under its host, so that it can pass for no other's.
func (m *member) qualify(word string) string {
	if !m.remote() || word == "" {
		return word
	}
	return fmt.Sprintf("%s/%.200s", m.host.Name, strings.Map(func(r rune) rune {
		if r <= ' ' || r == '/' || r == ',' || r == ':' {
			return '_'
		}
		return r
	}, word))
}

func (m *member) qualifyAll(words ...*string) {
	for _, word := range words {
		*word = m.qualify(*word)
	}
}

func (m *member) qualifyAgent(a *wire.Agent) {
	if m.remote() {
		m.qualifyAll(&a.ID, &a.Name, &a.Parent, &a.Beside)
		a.Host, a.StaleSince = &m.host.Name, nil
	}
}

// qualifyResult takes a pointer to any request's result. Each that names an agent has a case.
func (m *member) qualifyResult(result any) {
	switch r := result.(type) {
	case *wire.Agent:
		m.qualifyAgent(r)
	case *wire.Explanation:
		m.qualifyAgent(&r.Agent)
	case *[]wire.Met:
		for i := range *r {
			m.qualifyAgent(&(*r)[i].Agent)
		}
	case *wire.Answered:
		m.qualifyAll(&r.Name)
	case *wire.Interrupted:
		m.qualifyAll(&r.Name)
	case *wire.Intervention:
		m.qualifyAll(&r.AgentID, &r.Name)
	case *wire.Match:
		m.qualifyAll(&r.ID, &r.Name)
	case *wire.Prompt:
		m.qualifyAll(&r.AgentID, &r.Name)
	case *wire.Pulse:
		m.qualifyAll(&r.ID)
	case *wire.Revival:
		m.qualifyAll(&r.ID, &r.Name)
	case *wire.Spending:
		for i := range r.Agents {
			m.qualifyAll(&r.Agents[i].ID, &r.Agents[i].Name)
			r.Agents[i].Host = wire.OrNil(HostOf(r.Agents[i].ID))
		}
		for i := range r.Limits {
			m.qualifyAll(&r.Limits[i].Agent)
		}
	case *wire.ReviewReport:
		m.qualifyAll(&r.Name)
	case *wire.Landed:
		m.qualifyAll(&r.Name)
	case *wire.Task:
		m.qualifyTask(r)
	case *wire.Backlog:
		m.qualifyTasks(r.Tasks)
	case *wire.AddedTasks:
		m.qualifyTasks(r.Tasks)
		for i := range r.Agents {
			m.qualifyAgent(&r.Agents[i])
		}
	case *wire.Timeline:
		m.qualifyAll(&r.ID, &r.Name)
	}
}

// HostOf returns the host in an agent's name or id, which is empty on this machine.
func HostOf(word string) string {
	host, _, qualified := strings.Cut(word, "/")
	if !qualified {
		return ""
	}
	return host
}

// Bare returns an agent's name or id as its own host knows it.
func Bare(word string) string { return word[strings.IndexByte(word, '/')+1:] }
