package fleet

import (
	"context"

	"tiller/session/client"
	"tiller/session/wire"
)

// On makes a request of a host, or with no name of the home host. Each has a backlog of its own.
func On[Payload, Result any](ctx context.Context, f *Fleet, host string, request wire.Request[Payload, Result], payload Payload) (Result, error) {
	return route(ctx, f, wire.Target{Name: host + "/"}, func(c *client.Client) (Result, error) { return client.Do(ctx, c, request, payload) })
}

// AddTasks adds them on the host in the agent's name, which may be only "HOST/". Another machine gets nothing of our environment but Env.
func (f *Fleet) AddTasks(ctx context.Context, add wire.AddTasks) (wire.AddedTasks, error) {
	name := add.Agent.Name
	if f.Remote(name) {
		add.Agent.Environ = nil
	}
	add.Agent.Name = Bare(name)
	return On(ctx, f, HostOf(name), wire.ReqAddTasks, add)
}

// RetryTask is the client's, on a host.
func (f *Fleet) RetryTask(ctx context.Context, host string, retry wire.RetryTask) (wire.Task, error) {
	if f.Remote(host + "/") {
		retry.Environ = nil
	}
	return On(ctx, f, host, wire.ReqRetryTask, retry)
}

// Tasks returns those of all hosts, host by host.
func (f *Fleet) Tasks(ctx context.Context) ([]wire.Task, error) {
	return gather(ctx, f, "", func(c *client.Client, _ string) ([]wire.Task, error) {
		backlog, err := c.Backlog(ctx)
		return backlog.Tasks, err
	})
}

func (m *member) qualifyTasks(tasks []wire.Task) {
	for i := range tasks {
		m.qualifyTask(&tasks[i])
	}
}

func (m *member) qualifyTask(t *wire.Task) {
	t.Host = wire.OrNil(m.host.Name)
	for _, word := range []*string{t.Agent, t.AgentID} {
		if word != nil {
			m.qualifyAll(word)
		}
	}
}
