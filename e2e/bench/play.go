package main

import (
	"errors"
	"io"
	"os"
	"time"

	"github.com/charmbracelet/x/term"

	"tiller/ptyio/cast"
)

// playVerb makes this program a pane's: FILE FROM FLAG.
const playVerb = "play"

// play writes a recording at once up to a time, and from there at its own
// pace. The flag file exists for as long as it keeps that pace.
func play(args []string) error {
	if len(args) != 3 {
		return errors.New("want a recording, a time and a file to create")
	}
	from, err := time.ParseDuration(args[1])
	if err != nil {
		return err
	}
	events, err := readOutput(args[0])
	if err != nil {
		return err
	}
	// Like the agent, it takes the answers to its queries without an echo.
	if _, err := term.MakeRaw(os.Stdin.Fd()); err != nil {
		return err
	}
	go func() { _, _ = io.Copy(io.Discard, os.Stdin) }()

	defer os.Remove(args[2])
	var zero time.Time
	for _, e := range events {
		if e.Time >= from && zero.IsZero() {
			if zero = time.Now().Add(-from); os.WriteFile(args[2], nil, 0o600) != nil {
				return errors.New("cannot create " + args[2])
			}
		}
		time.Sleep(time.Until(zero.Add(e.Time)))
		if _, err := os.Stdout.WriteString(e.Data); err != nil {
			return err
		}
	}
	return nil
}

// readOutput decodes it all beforehand, to leave the processor to what is measured.
func readOutput(path string) (events []cast.Event, err error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	r, err := cast.NewReader(f)
	for err == nil {
		var e cast.Event
		if e, err = r.Next(); err == nil && e.Kind == cast.Output {
			events = append(events, e)
		}
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return events, err
}
