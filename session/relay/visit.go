package relay

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"tiller/session"
	"tiller/session/audit"
	"tiller/session/internal/lines"
	"tiller/session/internal/steer"
	"tiller/session/rights"
	"tiller/session/wire"
)

const (
	// maxLine fits the longest prompt with every byte escaped.
	maxLine = 8 << 20
	maxID   = 200 // bytes
	// resumeBelow is the length of queue at which a client that was told to pause may go on.
	resumeBelow = steer.MaxPrompts / 2
	// farewellTimeout is how long the clients of a removed agent get to read their last statuses.
	farewellTimeout = time.Second
)

// request is a line from a client of the control socket.
type request struct {
	Type     string  `json:"type"`
	ID       *string `json:"id"`
	From     *string `json:"from"`
	Body     *string `json:"body"`
	Priority int32   `json:"priority"`
}

func parseRequest(line []byte) (r request, err error) {
	if err := json.Unmarshal(line, &r); err != nil {
		return request{}, err
	}
	missing := func(field string) error { return fmt.Errorf("missing field `%s`", field) }
	switch {
	case r.Type == "status", r.Type == "shutdown":
	case r.Type == "":
		err = missing("type")
	case r.Type != "inject" && r.Type != "send_enter":
		err = fmt.Errorf("unknown type %.80q, expected inject, status, send_enter or shutdown", r.Type)
	case r.ID == nil:
		err = missing("id")
	case len(*r.ID) > maxID:
		r.ID, err = nil, fmt.Errorf("the id is over the limit of %d bytes", maxID)
	case r.Type == "send_enter":
	case r.From == nil:
		err = missing("from")
	case r.Body == nil:
		err = missing("body")
	}
	return r, err
}

// response is a line to a client, other than a status.
type response struct {
	Type        string  `json:"type"`
	ID          *string `json:"id,omitempty"`
	Status      string  `json:"status,omitempty"`
	Success     *bool   `json:"success,omitempty"`
	Timestamp   int64   `json:"timestamp,omitempty"`
	Error       string  `json:"error,omitempty"`
	Message     string  `json:"message,omitempty"`
	QueueLength *int    `json:"queue_length,omitempty"`
	Accept      *bool   `json:"accept,omitempty"`
}

type statusResponse struct {
	Type           string  `json:"type"`
	AgentIdle      bool    `json:"agent_idle"`
	QueueLength    int     `json:"queue_length"`
	CursorPosition *[2]int `json:"cursor_position"`
	LastOutputMS   int64   `json:"last_output_ms"`
}

// visit is one connection to an agent's control socket.
type visit struct {
	ws     *session.Workspace
	agent  *session.Agent
	by     audit.Actor
	owing  sync.WaitGroup // statuses that are yet to come
	paused atomic.Bool
	// answering keeps an id from being used again between its last status and its being forgotten.
	answering sync.Mutex

	writing sync.Mutex
	conn    net.Conn
}

// reply reports whether the client could still be written to.
func reply[R response | statusResponse](v *visit, r R) bool {
	v.writing.Lock()
	defer v.writing.Unlock()
	return json.NewEncoder(v.conn).Encode(r) == nil
}

func (v *visit) refuse(id *string, format string, args ...any) {
	reply(v, response{Type: "error", ID: id, Message: fmt.Sprintf(format, args...)})
}

func (v *visit) serve(ctx context.Context) {
	defer context.AfterFunc(ctx, func() { _ = v.conn.SetDeadline(time.Now().Add(farewellTimeout)) })()
	for line := range lines.Read(v.conn, maxLine) {
		if line == nil {
			v.refuse(nil, "Invalid JSON: the line is over the limit of %d MiB", maxLine>>20)
			continue
		}
		switch r, err := parseRequest(line); {
		case err != nil:
			v.refuse(r.ID, "Invalid JSON: %v", err)
		case r.Type == "inject":
			v.inject(ctx, r)
		case r.Type == "send_enter":
			v.enter(r)
		case r.Type == "status":
			info := v.agent.Info()
			reply(v, statusResponse{
				Type: "status", AgentIdle: info.State == wire.Idle || info.State == wire.Done,
				QueueLength: info.Queued, LastOutputMS: v.agent.Term().Quiet().Milliseconds(),
			})
		case v.shutdown():
			return
		}
	}
	v.owing.Wait() // a client may close its own side and read on
}

func (v *visit) result(id *string, status, problem string) bool {
	return reply(v, response{Type: "inject_result", ID: id, Status: status, Error: problem, Timestamp: time.Now().UnixMilli()})
}

func (v *visit) inject(ctx context.Context, r request) {
	text := *r.Body
	if !strings.HasPrefix(text, preamble) {
		text = envelope(*r.From, *r.ID, "", text)
	}
	v.answering.Lock()
	defer v.answering.Unlock()
	ticket, err := v.agent.Queue.Enqueue(text, steer.Terms{Actor: v.by, Priority: r.Priority, Key: "inject " + *r.ID, EventID: *r.ID, Awaited: true})
	if errors.Is(err, steer.ErrQueueFull) {
		v.pause(ctx)
		v.refuse(r.ID, "Message %s rejected (backpressure)", *r.ID)
	}
	switch {
	case err != nil:
		v.result(r.ID, "failed", err.Error())
	case ticket.Repeat: // a "failed" would be taken for the first one's
		v.refuse(r.ID, "Message %s rejected (duplicate)", *r.ID)
	default:
		v.result(r.ID, "queued", "")
		v.owing.Go(func() { v.follow(r.ID, ticket) })
	}
}

// follow needs no context, as every prompt is settled when its agent ends, short of the server's own end.
func (v *visit) follow(id *string, ticket steer.Ticket) {
	select {
	case <-ticket.Typing():
	case <-ticket.Settled():
	}
	select {
	case <-ticket.Typing():
		v.result(id, "injecting", "")
	default:
	}
	<-ticket.Settled()
	status, problem := "delivered", ""
	if receipt := ticket.Receipt(); receipt.Status != wire.Delivered {
		if status, problem = "failed", string(receipt.Status); receipt.Reason != nil {
			problem += ": " + *receipt.Reason
		}
	}
	// A client that has not heard may send it again, and must not have it typed twice.
	v.answering.Lock()
	defer v.answering.Unlock()
	if v.result(id, status, problem) {
		ticket.Forget()
	}
}

func (v *visit) pressure(accept bool) {
	reply(v, response{Type: "backpressure", QueueLength: new(v.agent.Info().Queued), Accept: &accept})
}

func (v *visit) pause(ctx context.Context) {
	if !v.paused.CompareAndSwap(false, true) {
		return
	}
	v.pressure(false)
	v.owing.Go(func() {
		wake := make(chan struct{}, 1)
		defer v.ws.Follow(wake)()
		for v.agent.Info().Queued >= resumeBelow {
			select {
			case <-wake:
			case <-ctx.Done():
				return
			}
		}
		v.pressure(true)
		v.paused.Store(false)
	})
}

func (v *visit) enter(r request) {
	result := response{Type: "send_enter_result", ID: r.ID}
	err := v.agent.Driver.PressEnter(v.by)
	if result.Success, result.Timestamp = new(err == nil), time.Now().UnixMilli(); err != nil {
		result.Error = err.Error()
	}
	reply(v, result)
}

// shutdown reports whether it was allowed.
func (v *visit) shutdown() bool {
	if err := v.ws.Rights.Check(v.by, rights.Manage, v.agent.Info()); err != nil {
		v.refuse(nil, "%v", err)
		return false
	}
	reply(v, response{Type: "shutdown_ack"})
	_ = v.conn.Close()
	_ = v.agent.Audit.Do(v.by, "kill", "", v.agent.Kill) // the log has the outcome
	return true
}
