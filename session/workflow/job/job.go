// Package job runs one command of a workflow inside a pane, and leaves its
// output and status in a folder. The command so owes nothing to the server,
// which may be dead when it ends. It is a part of the tiller application, not an API.
package job

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/sys/unix"

	"tiller/config"
	"tiller/config/plain"
	"tiller/detect"
	"tiller/session/internal/clip"
	"tiller/session/wire"
)

// Verb makes tiller run the job in the folder that is its next argument.
const Verb = "__job"

const (
	version    = 1
	orderFile  = "job.json"
	resultFile = "result.json"

	// maxOutput is how much of a command's output is kept: half from each end.
	maxOutput = 1 << 20
	// orphanGrace is how long what a command left running may go on writing its output.
	orphanGrace = time.Second
	maxTitle    = 400 // characters

	// savePause is between two tries to save a result.
	savePause     = time.Second
	unsavedPrefix = "tiller: waiting to save the result: "

	notFound = 127 // as in a shell
	bySignal = 128
)

// Order is a command to run.
type Order struct {
	V     int          `json:"v"`
	Title string       `json:"title"` // shown above its output
	Argv  []wire.Bytes `json:"argv"`
	Input wire.Bytes   `json:"input,omitempty"`
}

// Result is how a command ended.
type Result struct {
	V       int        `json:"v"`
	Title   string     `json:"title"` // as it was shown
	Code    int        `json:"code"`
	Signal  string     `json:"signal,omitempty"` // that ended it, or that asked it to end
	Output  wire.Bytes `json:"output"`
	Dropped int        `json:"dropped,omitempty"` // bytes from the middle of the output
}

// Prepare leaves an order in a folder.
func Prepare(dir string, order Order) error {
	order.V = version
	return config.SaveJSON(filepath.Join(dir, orderFile), order)
}

// Finished returns the result in a folder. If there is none, the error is fs.ErrNotExist.
func Finished(dir string) (Result, error) {
	path := filepath.Join(dir, resultFile)
	data, err := os.ReadFile(path)
	if err != nil {
		return Result{}, err
	}
	var result Result
	var required struct { // without them it would pass for a silent success
		Code   *int
		Output *wire.Bytes
	}
	err = errors.Join(json.Unmarshal(data, &result), json.Unmarshal(data, &required))
	complete := result.V == version && required.Code != nil && required.Output != nil
	if err != nil || !complete {
		return Result{}, fmt.Errorf("%s is damaged", path)
	}
	return result, nil
}

// Unsaved returns why a job cannot save its result, if that is what its pane's last line says.
func Unsaved(lastLine string) (cause string, ok bool) {
	return strings.CutPrefix(lastLine, unsavedPrefix)
}

// Main runs the order in the folder that args names, and exits as its command did.
func Main(args []string) error {
	status, err := run(filepath.Join(args...))
	if err == nil {
		os.Exit(status)
	}
	return err
}

func run(dir string) (status int, err error) {
	var order Order
	data, err := os.ReadFile(filepath.Join(dir, orderFile))
	if err != nil || json.Unmarshal(data, &order) != nil || order.V != version || len(order.Argv) == 0 {
		return 0, errors.New("this pane ran a step of a workflow, which is over; `tiller workflow resume` runs a failed step again")
	}
	// An order is carried out once, even if the pane is restarted or brought back after a reboot.
	if err := os.Remove(filepath.Join(dir, orderFile)); err != nil {
		return 0, err
	}
	title := []rune(plain.Line(order.Title))
	result := Result{V: version, Title: string(title[:min(len(title), maxTitle)]), Code: notFound}
	// A silent command would otherwise be in no known state, and never be found to hang.
	working := ansi.SetProgramStatus(ansi.ProgramStatus{State: ansi.ProgramStateWorking, App: detect.BatchApp})
	fmt.Printf("%s\x1b[2m%s\x1b[m\n", working, result.Title)

	asked := make(chan os.Signal, 1) // the command gets the same signals, and we outlive it
	signal.Notify(asked, unix.SIGINT, unix.SIGTERM, unix.SIGHUP)
	output := clip.Buffer{Head: maxOutput / 2, Tail: maxOutput / 2}
	argv := wire.Convert[string](order.Argv)
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = io.MultiWriter(&output, os.Stdout), os.Stderr, orphanGrace
	if order.Input != "" {
		cmd.Stdin = strings.NewReader(string(order.Input))
	}
	if err := cmd.Run(); cmd.ProcessState == nil {
		if errors.Is(err, exec.ErrNotFound) {
			err = fmt.Errorf("the command %q was not found on PATH; install it or give its full path", argv[0])
		}
		fmt.Fprintln(os.Stderr, plain.Line(err.Error()))
	} else if wait, _ := cmd.ProcessState.Sys().(syscall.WaitStatus); wait.Signaled() {
		result.Code, result.Signal = bySignal+int(wait.Signal()), unix.SignalName(wait.Signal())
	} else {
		result.Code = wait.ExitStatus()
	}
	if len(asked) > 0 {
		number, _ := (<-asked).(syscall.Signal)
		result.Signal = unix.SignalName(number)
	}
	result.Output, result.Dropped = textOf(&output)
	return result.Code, save(dir, result, asked)
}

// save holds on to a result until there is room for it, or we are asked to end: it is
// all that stands between a command that has done its work and a second run.
func save(dir string, result Result, asked <-chan os.Signal) error {
	for told := false; ; told = true {
		err := config.SaveJSON(filepath.Join(dir, resultFile), result)
		if err == nil || result.Signal != "" || errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if !told {
			cause := err
			if errno, ok := errors.AsType[syscall.Errno](err); ok {
				cause = errno // short enough for one row
			}
			blocked := ansi.ProgramStatus{State: ansi.ProgramStateBlocked, App: detect.BatchApp, Message: "its result cannot be saved: " + cause.Error()}
			fmt.Printf("\n%s%v%s", unsavedPrefix, cause, ansi.SetProgramStatus(blocked))
		}
		select {
		case <-time.After(savePause):
		case <-asked:
			return config.SaveJSON(filepath.Join(dir, resultFile), result)
		}
	}
}

func textOf(output *clip.Buffer) (text wire.Bytes, dropped int) {
	head, tail, dropped := output.Ends()
	if dropped > 0 {
		head += fmt.Sprintf("\n[tiller: %d bytes are left out here]\n", dropped)
	}
	return wire.Bytes(head + tail), dropped
}
