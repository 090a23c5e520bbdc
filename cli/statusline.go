package cli

import (
	"bytes"
	"context"
	"io"
	"os"
	"os/exec"
	"strings"

	"github.com/spf13/cobra"

	"tiller/session/kind"
	"tiller/session/wire"
)

// envInStatusLine keeps a user's own command from running itself for ever, if it calls this one.
const envInStatusLine = "TILLER_IN_STATUS_LINE"

// statusLineVerb passes an agent's figures on to the workspace, and prints what the user's own status line does.
func (a *app) statusLineVerb() *cobra.Command {
	return &cobra.Command{
		Use: kind.StatusVerb, Hidden: true, Args: takes(0, 1),
		Run: func(cmd *cobra.Command, args []string) {
			payload, err := io.ReadAll(io.LimitReader(os.Stdin, maxHook))
			if err != nil || os.Getenv(envInStatusLine) != "" {
				return
			}
			ctx, cancel := context.WithTimeout(cmd.Context(), hookTimeout)
			go func() {
				_ = a.reportOwn(ctx, wire.Report{StatusLine: payload}) // the next run has the same figures
				cancel()
			}()
			status := runStatusLine(kind.OwnStatusLine(strings.Join(args, ""), payload), payload)
			<-ctx.Done()
			os.Exit(status)
		},
	}
}

func runStatusLine(command string, payload []byte) (status int) {
	if command == "" {
		return 0
	}
	own := exec.Command("/bin/sh", "-c", command)
	own.Stdin, own.Stdout, own.Stderr = bytes.NewReader(payload), os.Stdout, os.Stderr
	own.Env = append(os.Environ(), envInStatusLine+"=1")
	_ = own.Run() // its status tells
	return own.ProcessState.ExitCode()
}
