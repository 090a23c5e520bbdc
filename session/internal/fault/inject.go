//go:build faults

package fault

import (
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
	if err := os.WriteFile(path+".steps", append(steps, name+"\n"...), 0o600); err != nil {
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
