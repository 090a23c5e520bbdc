package ptyio_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"tiller/ptyio"
)

func TestALongCommandLineIsReadWholeUntilItsProcessIsGone(t *testing.T) {
	cmd := exec.CommandContext(t.Context(), "sh", "-c", "echo; read -r line; exit 0", strings.Repeat("a long prompt ", 1000))
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil || inErr != nil || outErr != nil {
		t.Fatal(err, inErr, outErr)
	}
	if _, err := out.Read(make([]byte, 1)); err != nil {
		t.Fatal(err)
	}
	if got := ptyio.Argv(cmd.Process.Pid); !slices.Equal(got, cmd.Args) {
		t.Errorf("its arguments are %q", got)
	}
	_ = in.Close()
	if err := cmd.Wait(); err != nil || ptyio.Argv(cmd.Process.Pid) != nil {
		t.Errorf("it still has arguments, or failed: %v", err)
	}
}
