// Package wire defines what tiller's server and its clients say to each other.
//
// Each message is an [Envelope] on one line of JSON, as in Agent Relay's broker
// protocol. A client sends a request and gets one reply with the same request
// id; replies to slow requests may come out of order. The server also sends
// events. Readers must ignore fields, event kinds and enumeration values that
// they do not know.
package wire

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"
	"unicode/utf8"
)

// Version is the protocol's version.
const Version = 1

// MaxRequest is the longest request line in bytes. It fits [MaxPaste] bytes
// that all need escaping.
const MaxRequest = 32 << 20

// Envelope is one message.
type Envelope struct {
	V         int             `json:"v"`
	Type      Type            `json:"type"`
	RequestID string          `json:"request_id,omitempty"`
	Payload   json.RawMessage `json:"payload,omitempty"`
}

// Type says what an envelope holds.
type Type string

// What the server sends.
const (
	TypeHelloAck Type = "hello_ack" // HelloAck
	TypeOK       Type = "ok"        // OK
	TypeError    Type = "error"     // Error
	TypeEvent    Type = "event"     // Event
)

// Hello opens a connection.
type Hello struct {
	ClientName    string `json:"client_name"`
	ClientVersion string `json:"client_version,omitempty"`
	Caller        string `json:"caller,omitempty"` // the id of the agent in whose pane the client runs
	// Quiet leaves the connection subscribed to nothing. Without it, it gets
	// every event, as Agent Relay's clients expect.
	Quiet bool `json:"quiet,omitempty"`
}

// HelloAck answers Hello.
type HelloAck struct {
	BrokerVersion   string `json:"broker_version"`
	ProtocolVersion int    `json:"protocol_version"`
	WorkspaceKey    string `json:"workspace_key"`
}

// Pong has the server's clock.
type Pong struct {
	Now time.Time `json:"now"`
}

// OK is the payload of a request that succeeded.
type OK[T any] struct {
	Result T `json:"result"`
}

// Code says why a request failed.
type Code string

// The error codes.
const (
	CodeFailed      Code = "failed"
	CodeBadRequest  Code = "bad_request"
	CodeVersion     Code = "version_mismatch"
	CodeNotFound    Code = "agent_not_found"
	CodeExited      Code = "agent_exited"
	CodeExists      Code = "agent_exists"
	CodeRefused     Code = "refused"
	CodeTimeout     Code = "timeout"
	CodeForbidden   Code = "forbidden" // for an agent, or on a read-only connection
	CodeUnsupported Code = "unsupported_operation"
	CodeTooLarge    Code = "too_large"
)

// Error is the payload of a request that failed.
type Error struct {
	Code      Code   `json:"code"`
	Message   string `json:"message"`
	Retryable bool   `json:"retryable"`
}

func (e *Error) Error() string { return e.Message }

// Errorf returns an Error.
func Errorf(code Code, format string, args ...any) error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// AsError gives any error the form in which it is sent: the code of the Error within it, or
// else [CodeFailed], and its whole message. For nil it is the zero Error.
func AsError(err error) Error {
	if err == nil {
		return Error{}
	}
	e := Error{Code: CodeFailed}
	if cause, ok := errors.AsType[*Error](err); ok {
		e = *cause
	}
	e.Message = err.Error()
	return e
}

// OrNil turns the empty text into a value that is absent.
func OrNil[T ~string](text T) *string {
	if text == "" {
		return nil
	}
	return new(string(text))
}

// Bytes is text that must arrive exactly, such as an argument or a path. It is
// a JSON string if it is UTF-8, and otherwise {"b64": "..."}.
type Bytes string

type encodedBytes struct {
	B64 []byte `json:"b64"`
}

// MarshalJSON implements [json.Marshaler].
func (b Bytes) MarshalJSON() ([]byte, error) {
	if utf8.ValidString(string(b)) {
		return json.Marshal(string(b))
	}
	return json.Marshal(encodedBytes{[]byte(b)})
}

// UnmarshalJSON implements [json.Unmarshaler].
func (b *Bytes) UnmarshalJSON(data []byte) error {
	if len(data) == 0 || data[0] != '{' {
		return json.Unmarshal(data, (*string)(b))
	}
	var encoded encodedBytes
	err := json.Unmarshal(data, &encoded)
	*b = Bytes(encoded.B64)
	return err
}

// Convert turns a list of strings into a list of [Bytes], or back.
func Convert[To, From ~string](list []From) []To {
	out := make([]To, len(list))
	for i, v := range list {
		out[i] = To(v)
	}
	return out
}
