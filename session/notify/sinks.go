package notify

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"log/slog"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"time"

	"github.com/getsentry/sentry-go"

	"tiller/config"
	"tiller/session/wire"
)

const (
	sendTimeout = 10 * time.Second
	// maxInFlight bounds the sends under way to each sink. Past it, one is dropped and logged.
	maxInFlight = 16
)

// sink is one way out. Each send has its own goroutine, so a dead endpoint holds up nothing.
type sink struct {
	name    string
	remote  bool // it is off this machine
	wanted  func(config.Notify, Note) bool
	deliver func(context.Context, config.Notify, Note) error
	slots   chan struct{}
}

type sinks struct {
	opt  Options
	list []sink
}

func newSinks(opt Options) *sinks {
	s := &sinks{opt: opt}
	s.list = []sink{
		{name: "desktop", wanted: func(c config.Notify, _ Note) bool { return c.Desktop }, deliver: toDesktop},
		{name: "command", wanted: func(c config.Notify, _ Note) bool { return len(c.Command) > 0 }, deliver: toCommand},
		{name: "webhook", remote: true, wanted: func(c config.Notify, _ Note) bool { return c.Webhook != "" }, deliver: toWebhook},
		{name: "Sentry", remote: true, deliver: s.toSentry, wanted: func(c config.Notify, n Note) bool {
			return c.SentryDSN != "" && (n.Event == config.OnStuck || n.Event == config.OnFailed)
		}},
	}
	for i := range s.list {
		s.list[i].slots = make(chan struct{}, maxInFlight)
	}
	return s
}

func (s *sinks) send(settings config.Notify, note Note) {
	s.opt.Tell(wire.Event{Kind: wire.KindNotify, ID: note.agentID, Title: note.Title, Text: wire.Bytes(note.body())})
	for _, out := range s.list {
		if !out.wanted(settings, note) {
			continue
		}
		select {
		case out.slots <- struct{}{}:
		default:
			slog.Warn("a notification was dropped, as earlier ones are still on their way", "to", out.name)
			continue
		}
		go func() {
			note := note
			if out.remote && !settings.SendEvidence {
				note = note.outlined()
			}
			ctx, cancel := context.WithTimeout(context.Background(), sendTimeout)
			defer cancel()
			err := out.deliver(ctx, settings, note)
			if <-out.slots; err == nil {
				return
			}
			if request, ok := errors.AsType[*url.Error](err); ok {
				err = request.Err // without the address, which may hold a secret
			}
			slog.Warn("a notification failed", "to", out.name, "error", err)
			s.opt.Tell(wire.Event{Kind: wire.KindNotice, Text: wire.Bytes(fmt.Sprintf("the %s notification failed: %v", out.name, err))})
		}()
	}
}

// toDesktop passes the texts as arguments, never as part of a script.
func toDesktop(ctx context.Context, _ config.Notify, n Note) error {
	if runtime.GOOS == "darwin" {
		return exec.CommandContext(ctx, "osascript", "-e", "on run argv", "-e",
			"display notification (item 2 of argv) with title (item 1 of argv)", "-e", "end run", n.Title, n.body()).Run()
	}
	return exec.CommandContext(ctx, "notify-send", "--app-name=tiller", "--", n.Title, html.EscapeString(n.body())).Run()
}

func toCommand(ctx context.Context, c config.Notify, n Note) error {
	body, err := json.Marshal(n)
	if err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, c.Command[0], c.Command[1:]...)
	cmd.Stdin, cmd.WaitDelay = bytes.NewReader(append(body, '\n')), time.Second
	cmd.Env = append(os.Environ(), config.EnvWorkspace+"="+n.Workspace, "TILLER_EVENT="+n.Event,
		"TILLER_NAMES="+strings.Join(n.Agents, ","), "TILLER_TITLE="+n.Title, "TILLER_EVIDENCE="+n.Evidence, "TILLER_WASTED="+n.Wasted.String())
	return cmd.Run()
}

func toWebhook(ctx context.Context, c config.Notify, n Note) error {
	body, err := json.Marshal(n)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.Webhook, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := checked{}.RoundTrip(request)
	if err != nil {
		return err
	}
	return response.Body.Close()
}

// checked turns an HTTP error into a Go one, and keeps it for a caller that would not pass it on.
type checked struct{ failure *error }

func (c checked) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := http.DefaultTransport.RoundTrip(request)
	if err == nil && response.StatusCode >= http.StatusMultipleChoices {
		response, err = nil, errors.Join(errors.New(response.Status), response.Body.Close())
	}
	if c.failure != nil {
		*c.failure = err
	}
	return response, err
}

func (s *sinks) toSentry(_ context.Context, c config.Notify, n Note) error {
	var failure error
	transport := sentry.NewHTTPSyncTransport()
	transport.Timeout = sendTimeout
	client, err := sentry.NewClient(sentry.ClientOptions{
		Dsn: c.SentryDSN, Release: "tiller@" + s.opt.Version, Transport: transport, HTTPTransport: checked{&failure},
		Integrations: func([]sentry.Integration) []sentry.Integration { return nil }, // they describe us, not the agent
	})
	if err != nil {
		return err
	}
	defer client.Close()

	event, class := sentry.NewEvent(), n.Event
	event.Level, event.Message = sentry.LevelError, strings.TrimSuffix(n.Title+": "+n.Evidence, ": ")
	event.Tags = map[string]string{"workspace": n.Workspace, "event": n.Event, "agent": n.Agents[0], "program": n.Program}
	if n.Reason != nil {
		event.Level, event.Tags["reason"], class = sentry.LevelWarning, *n.Reason, *n.Reason
	}
	if n.Class != nil {
		event.Tags["class"], class = *n.Class, *n.Class
	}
	if n.Wasted != nil {
		event.Tags["wasted"] = n.Wasted.String()
	}
	event.Fingerprint = []string{class, cmp.Or(shapeOf(n.Evidence), n.Program)}
	client.CaptureEvent(event, nil, nil)
	return failure
}
