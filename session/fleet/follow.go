package fleet

import (
	"context"
	"errors"
	"time"

	"tiller/session/client"
	"tiller/session/wire"
)

// A host that has not answered a ping within silenceLimit counts as lost.
const (
	pingInterval = time.Second
	silenceLimit = 5 * time.Second
)

// follow keeps a remote host connected for as long as the console lasts.
func (m *member) follow() {
	life := m.fleet.life
	if !m.remote() {
		defer m.fleet.end()
		m.relay(m.client)
		return
	}
	for c, pause := m.client, time.Duration(0); life.Err() == nil; c = nil {
		var err error
		if c == nil {
			c, err = m.rejoin()
		}
		if start := time.Now(); err == nil {
			m.relay(c)
			err = errors.New("the link was lost")
			if time.Since(start) > maxPause {
				pause = 0
			}
		}
		m.setDown(err)
		pause = pauseAfter(err, pause)
		select {
		case <-life.Done():
		case <-time.After(pause):
		}
	}
}

func (m *member) rejoin() (*client.Client, error) {
	timeout := 2 * time.Duration(m.host.Timeout)
	c, err := m.connect(m.fleet.life, timeout, 0)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(m.fleet.life, timeout)
	defer cancel()
	// The clock comes first: after Attach, replies queue behind events that nobody reads yet.
	if err = m.ping(ctx, c); err == nil {
		_, err = c.Attach(ctx, m.fleet.console.attach)
	}
	if err != nil {
		c.Close()
		return nil, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.client = c
	return c, nil
}

// ping also sets the skew. That comes out low by the reply's way back, so input expires early if anything.
func (m *member) ping(ctx context.Context, c *client.Client) error {
	sent := time.Now()
	theirs, err := c.Ping(ctx)
	m.mu.Lock()
	defer m.mu.Unlock()
	if skew := theirs.Sub(time.Now().Round(0)); err == nil && (time.Since(sent) < pingInterval || m.skew == 0) {
		m.skew = skew
	}
	return err
}

// watch closes a client whose host has gone silent. First it brings the host up to date, and lets requests through.
func (m *member) watch(c *client.Client) {
	defer c.Close()
	m.mu.Lock()
	told := m.down == nil
	m.mu.Unlock()
	for {
		ctx, cancel := context.WithTimeout(m.fleet.life, silenceLimit)
		var err error
		for !told && err == nil {
			m.mu.Lock()
			view := m.view
			m.mu.Unlock()
			if err = c.Show(ctx, view); err == nil {
				told = m.setUp(view)
			}
		}
		if err == nil {
			err = m.ping(ctx, c)
		}
		cancel()
		if err != nil {
			return
		}
		select {
		case <-c.Done():
		case <-time.After(pingInterval):
		}
	}
}

// relay passes a host's events on, until its link is lost.
func (m *member) relay(c *client.Client) {
	defer context.AfterFunc(m.fleet.life, func() { c.Close() })()
	if m.remote() {
		watched := make(chan struct{})
		go func() {
			defer close(watched)
			m.watch(c)
		}()
		defer func() {
			c.Close()
			<-watched
		}()
	}
	for e := range c.Events() {
		m.qualifyAll(&e.ID, &e.Name)
		switch {
		case e.Kind == wire.KindRoster && e.Roster != nil:
			m.update(func() []wire.Agent { return m.apply(e.Roster) })
		case e.Kind == wire.KindBacklog && e.Tasks != nil:
			e.Tasks.Host = m.host.Name
			m.tell(e)
		case !m.remote(), e.Kind == wire.KindFrame, e.Kind == wire.KindClipboard:
			m.tell(e)
		case e.Kind == wire.KindNotice:
			e.Text = wire.Bytes(m.host.Name) + ": " + e.Text
			m.tell(e)
		case e.Kind == wire.KindNotify:
			e.Title = m.host.Name + "/" + e.Title
			m.tell(e)
		case e.Kind == wire.KindReconnecting, e.Kind == wire.KindStopped:
			return
		case m == m.fleet.home:
			m.tell(e)
		}
	}
}
