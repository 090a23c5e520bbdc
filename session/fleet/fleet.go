// Package fleet makes the client's requests of the workspaces of several
// machines. It is a part of the tiller application, not an API.
//
// A remote agent's name and id begin with its host and a slash, and that routes
// every request. A name without one is on the home host: this machine, or the
// only host that was asked for. A host is connected to when it is first needed.
package fleet

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"tiller/config"
	"tiller/config/plain"
	"tiller/session/client"
	"tiller/session/wire"
)

// Options configure a Fleet.
type Options struct {
	Workspace string
	Local     func(context.Context) (*client.Client, error)
	// Home replaces this machine, if it has a name.
	Home  config.Host
	Hosts func() []config.Host // may be nil; called at most once
	Warn  func(error)          // told of a host that is left out of a listing
}

// Fleet is safe for concurrent use.
type Fleet struct {
	opt     Options
	home    *member
	members func() []*member // the home first
	life    context.Context
	end     context.CancelFunc
	console console

	mu     sync.Mutex
	others []*member // once members has been called
}

// New connects to nothing yet.
func New(opt Options) *Fleet {
	f := &Fleet{opt: opt}
	f.home = &member{fleet: f, host: opt.Home}
	f.life, f.end = context.WithCancel(context.Background())
	f.members = sync.OnceValue(func() []*member {
		f.mu.Lock()
		defer f.mu.Unlock()
		if opt.Hosts != nil {
			for _, h := range opt.Hosts() {
				f.others = append(f.others, &member{fleet: f, host: h})
			}
		}
		return append([]*member{f.home}, f.others...)
	})
	return f
}

// Close ends every connection.
func (f *Fleet) Close() {
	f.end()
	f.console.following.Wait()
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, m := range append([]*member{f.home}, f.others...) {
		m.mu.Lock()
		if m.client != nil {
			defer m.client.Close()
		}
		m.mu.Unlock()
	}
}

// Only returns a new fleet whose one host is that of a name or id.
func (f *Fleet) Only(word string) (*Fleet, error) {
	m, err := f.memberOf(word)
	if err != nil {
		return nil, err
	}
	opt := f.opt
	opt.Home, opt.Hosts = m.host, nil
	return New(opt), nil
}

// Hosts returns the names of all hosts, the home's first.
func (f *Fleet) Hosts() (names []string) {
	for _, m := range f.members() {
		names = append(names, m.host.Name)
	}
	return names
}

// Client returns the connection to the host of a name or id. What it says is not qualified.
func (f *Fleet) Client(ctx context.Context, word string) (*client.Client, error) {
	m, err := f.memberOf(word)
	if err != nil {
		return nil, err
	}
	return m.get(ctx, false)
}

// Qualify gives an event from the Client of a name or id the names that the fleet uses.
func (f *Fleet) Qualify(word string, e *wire.Event) {
	if m, err := f.memberOf(word); err == nil {
		m.qualifyAll(&e.ID, &e.Name)
	}
}

func (f *Fleet) memberOf(word string) (*member, error) {
	host := HostOf(word)
	if host == "" || strings.EqualFold(host, f.home.host.Name) || strings.EqualFold(host, config.LocalHost) && !f.home.remote() {
		return f.home, nil
	}
	if at := slices.IndexFunc(f.members(), func(m *member) bool { return strings.EqualFold(m.host.Name, host) }); at >= 0 {
		return f.members()[at], nil
	}
	return nil, wire.Errorf(wire.CodeNotFound, "no host named %.80q%s", host,
		plain.Suggest(host, f.Hosts()[1:], "add it under [[hosts]] in the settings, or use --host"))
}

// share is a host's part of a request that goes to several.
type share struct {
	*member
	terms []string
	named bool // so that its failure is an error, and not a warning
}

// divide gives each host its terms of a selector. A bare name is the home's, and any
// other bare term is everyone's. A host with nothing after its slash stands for all of its agents.
func (f *Fleet) divide(selector string) (shares []share, err error) {
	add := func(m *member, term string, named bool) {
		at := slices.IndexFunc(shares, func(s share) bool { return s.member == m })
		if at < 0 {
			at, shares = len(shares), append(shares, share{member: m})
		}
		shares[at].terms, shares[at].named = append(shares[at].terms, term), shares[at].named || named
	}
	for term := range strings.SplitSeq(selector, ",") {
		term = strings.TrimSpace(term)
		switch before, _, _ := strings.Cut(term, "/"); {
		case strings.Contains(before, ":") || term == "all" || selector == "":
			for _, m := range f.members() {
				add(m, term, false)
			}
		case term != "":
			m, err := f.memberOf(term)
			if err != nil {
				return nil, err
			}
			add(m, Bare(term), true)
		}
	}
	return shares, nil
}

// gather asks the hosts of a selector at once, and joins their answers in their order.
func gather[Item any](ctx context.Context, f *Fleet, selector string, ask func(c *client.Client, selector string) ([]Item, error)) ([]Item, error) {
	shares, err := f.divide(selector)
	results, errs := make([][]Item, len(shares)), make([]error, len(shares))
	var group sync.WaitGroup
	for i, s := range shares {
		group.Go(func() {
			c, err := s.get(ctx, !s.named && s.member != f.home)
			if err == nil {
				results[i], err = ask(c, strings.Join(s.terms, ","))
				err = s.blame(err)
			}
			for j := range results[i] {
				s.qualifyResult(&results[i][j])
			}
			errs[i] = err
		})
	}
	group.Wait()
	for i, s := range shares {
		switch {
		case errs[i] == nil:
		case errors.Is(errs[i], client.ErrNoServer) && len(shares) > 1 && !s.named: // it has no agents, then
		case s.named || s.member == f.home:
			err = errors.Join(err, errs[i])
		default:
			f.opt.Warn(errs[i])
		}
	}
	return append([]Item{}, slices.Concat(results...)...), err
}

// route makes a call on an agent's host.
func route[Result any](ctx context.Context, f *Fleet, agent wire.Target, call func(*client.Client) (Result, error)) (result Result, err error) {
	m, err := f.memberOf(cmp.Or(agent.ID, agent.Name))
	if err != nil {
		return result, err
	}
	c, err := m.get(ctx, false)
	if err != nil {
		return result, err
	}
	result, err = call(c)
	if err == nil {
		m.qualifyResult(&result)
	}
	return result, m.blame(err)
}
