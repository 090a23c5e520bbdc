//go:build faults

package fault

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

// The variable TILLER_FAULT names a plan, which holds a mode and a number N. While
// the plan exists, each step adds its name to the plan's ".steps" file, and the Nth meets the mode:
//
//	crash  the process is killed
//	fail   that step fails
//	full   that step and all later ones fail
const envPlan = "TILLER_FAULT"

var counting sync.Mutex

// Step comes before a step that changes what is stored. Its error stands for that step's.
func Step(name string) error {
	counting.Lock()
	defer counting.Unlock()
	path := os.Getenv(envPlan)
	plan, _ := os.ReadFile(path) // with none, nothing goes wrong
	mode, at := "", 0
	if _, err := fmt.Sscan(string(plan), &mode, &at); err != nil {
		return nil
	}
	steps, _ := os.ReadFile(path + ".steps")
	if err := appendLine(path+".steps", name); err != nil {
		return err
	}
	switch n := strings.Count(string(steps), "\n") + 1; {
	case mode == "crash" && n == at:
		_ = unix.Kill(os.Getpid(), unix.SIGKILL)
		select {}
	case mode == "fail" && n == at, mode == "full" && n >= at:
		return fmt.Errorf("%s: %w", name, unix.ENOSPC)
	}
	return nil
}

// appendLine never empties the file, which a test may be reading while the next server recovers.
func appendLine(path, line string) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = f.WriteString(line + "\n")
	return errors.Join(err, f.Close())
}
