package cli

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"tiller/config/plain"
	"tiller/session/wire"
)

// Exit statuses.
const (
	exitFailed  = 1
	exitUsage   = 2
	exitTimeout = 3
	exitNoAgent = 4
	exitRefused = 5
)

var exitStatuses = map[wire.Code]int{
	wire.CodeBadRequest: exitUsage, wire.CodeTimeout: exitTimeout,
	wire.CodeNotFound: exitNoAgent, wire.CodeExited: exitNoAgent, wire.CodeRefused: exitRefused,
	wire.CodeForbidden: exitRefused, wire.CodeTooLarge: exitRefused,
}

// errReported marks an error that the output has already told of.
var errReported = errors.New("reported")

func usagef(format string, args ...any) error {
	return wire.Errorf(wire.CodeBadRequest, format, args...)
}

// asUsage marks an error as a mistake in the arguments or the settings.
func asUsage(err error) error {
	if err == nil {
		return nil
	}
	return usagef("%v", err)
}

// fail reports an error and returns the exit status for it.
func (a *app) fail(err error) int {
	e := wire.AsError(err)
	switch {
	case errors.Is(err, errReported):
	case a.json:
		_ = printJSON(struct { // there is nowhere left to report a failure to
			Error wire.Error `json:"error"`
		}{e})
	default:
		warn(e.Message)
	}
	if status, ok := exitStatuses[e.Code]; ok {
		return status
	}
	return exitFailed
}

func warn(message string) {
	for line := range strings.SplitSeq(message, "\n") {
		fmt.Fprintln(os.Stderr, "tiller:", plain.Line(line))
	}
}

// thenSee leads from a message to where there is more, without a semicolon after a question.
func thenSee(message string) string {
	if strings.HasSuffix(message, "?") {
		return message + " See"
	}
	return message + "; see"
}
