// Bench measures tiller, tmux, zellij and a bare PTY from the outside, with the
// same loads in the same run, and prints a Markdown table. It needs Linux.
// docs/performance.md describes the method.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"tiller/e2e/internal/actor"
)

// bench is what all scenarios of a run share.
type bench struct {
	dir        string // for the loads, the homes and the binary
	recordings string
	window     time.Duration // over which CPU is measured
}

func main() {
	log.SetFlags(0)
	run := compare
	if name := filepath.Base(os.Args[0]); slices.Contains(actor.Scribes, name) {
		run = func() error { return impersonate(name, os.Args[1:]) }
	} else if len(os.Args) > 1 && os.Args[1] == playVerb {
		run = func() error { return play(os.Args[2:]) }
	}
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func compare() error {
	var b bench
	rows := flag.String("rows", "", "the scenarios to run, of "+strings.Join(names(scenarios), ",")+" (default all)")
	only := flag.String("mux", "", "what to measure, of bare,tmux,zellij,tiller (default all that are on PATH)")
	repeats := flag.Int("n", 3, "runs of each scenario; the table has their medians")
	binary := flag.String("tiller", "", "the tiller to measure (default: build this tree)")
	flag.StringVar(&b.recordings, "recordings", "../shared/recordings", "a folder of agents' recordings")
	flag.DurationVar(&b.window, "window", 10*time.Second, "how long CPU is measured for")
	flag.Parse()
	if runtime.GOOS != "linux" {
		return errors.New("the benchmark reads /proc, so it needs Linux")
	}
	if flag.NArg() > 0 || *repeats < 1 || b.window <= 0 || b.window > maxWindow {
		return fmt.Errorf("want only flags, -n of 1 or more, and a -window of up to %v", maxWindow)
	}
	chosen, err := pick(scenarios, *rows)
	if err != nil {
		return err
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)  // or a pipe to `head` would end it before it has cleaned up
	if b.dir, err = os.MkdirTemp("/tmp", "tb"); err != nil { // short, as a socket's path must be
		return err
	}
	defer os.RemoveAll(b.dir) //nolint:errcheck // only a temporary folder
	muxes, err := b.findMuxes(*binary, *only)
	if err != nil {
		return err
	}
	t := table{muxes: muxes, repeats: *repeats, samples: map[cell][]float64{}}
	var failures []error
	for _, s := range chosen {
		failures = append(failures, b.repeat(ctx, s, &t))
	}
	t.print(os.Stdout, chosen)
	return cmp.Or(ctx.Err(), errors.Join(failures...))
}

// repeat takes the multiplexers in turn, so that a slow spell of the machine falls on all.
func (b *bench) repeat(ctx context.Context, s scenario, t *table) (failures error) {
	for range t.repeats {
		for _, m := range t.muxes {
			if slices.Contains(s.without, m.String()) || ctx.Err() != nil {
				continue
			}
			got, err := s.run(ctx, b, m)
			switch {
			case errors.Is(err, errNoRecordings):
				log.Printf("%s: skipped: %v", s, err)
				return failures
			case err != nil:
				failures = errors.Join(failures, fmt.Errorf("%s, %s: %w", s, m, err))
			default:
				log.Printf("%s, %s: %.4g", s, m, got)
				t.add(s, m, got)
			}
		}
	}
	return failures
}

func (b *bench) findMuxes(binary, only string) ([]mux, error) {
	if binary == "" {
		binary = filepath.Join(b.dir, "tiller")
		if out, err := exec.Command("go", "build", "-o", binary, "tiller").CombinedOutput(); err != nil {
			return nil, fmt.Errorf("building tiller: %w\n%s", err, out)
		}
	}
	binary, err := filepath.Abs(binary)
	if err != nil {
		return nil, err
	}
	muxes := []mux{bare{}}
	for _, peer := range []mux{tmux{}, zellij{}} {
		if _, err := exec.LookPath(peer.String()); err == nil {
			muxes = append(muxes, peer)
		}
	}
	return pick(append(muxes, tiller{binary}), only)
}

func names[T fmt.Stringer](all []T) (list []string) {
	for _, item := range all {
		list = append(list, item.String())
	}
	return list
}

// pick returns the items that a comma-separated list names, or all for an empty one.
func pick[T fmt.Stringer](all []T, list string) ([]T, error) {
	if list == "" {
		return all, nil
	}
	wanted := strings.Split(list, ",")
	for _, name := range wanted {
		if !slices.Contains(names(all), name) {
			return nil, fmt.Errorf("there is no %q here; choose from %s", name, strings.Join(names(all), ","))
		}
	}
	return slices.DeleteFunc(slices.Clone(all), func(item T) bool { return !slices.Contains(wanted, item.String()) }), nil
}
