package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/shirou/gopsutil/v4/process"

	"tiller/e2e/internal/actor"
	"tiller/e2e/internal/rig"
	"tiller/session/wire"
)

func serverProcess(r *rig.Rig) *process.Process {
	return &process.Process{Pid: int32(r.Status().ServerPID)}
}

// Each round is ten seconds of rest.
func BenchmarkFiftyTranscriptsAtRest(b *testing.B) {
	r := withScribes(rig.New(b))
	for i := range 50 {
		r.Must("new", fmt.Sprint("a", i), "--", actor.Scribes[i%len(actor.Scribes)])
	}
	r.Must("send", "all", "long one", "--wait=done")
	expectReplies(r, 50)
	time.Sleep(5 * time.Second) // for the last looks, and for the screens to be packed away
	server := serverProcess(r)
	cpu := func() float64 {
		times, err := server.Times()
		if err != nil {
			b.Fatal(err)
		}
		return times.User + times.System
	}
	before := cpu()
	for b.Loop() {
		time.Sleep(10 * time.Second)
	}
	b.ReportMetric(100*(cpu()-before)/b.Elapsed().Seconds(), "%core")
}

// Keys go to the very pane whose transcript is being read, and then for as many times again once it has been.
func BenchmarkPairingWithA100MBTranscript(b *testing.B) {
	for b.Loop() {
		r := withScribes(rig.New(b))
		id, _ := longConversation(r, 100<<20)
		c := dialServer(r)
		server, peak := serverProcess(r), uint64(0)
		r.Must("new", "a", "--", "claude", "--resume", id)
		r.Wait("a", "--match", "for shortcuts")
		echo := func(n int) time.Duration {
			target, text, start := wire.Target{Name: "a"}, fmt.Sprintf("<%d>", n), time.Now()
			err := c.SendInput(b.Context(), wire.SendInput{Target: target, Data: wire.Bytes("\x15" + text)})
			for shown := false; err == nil && !shown; {
				var screen wire.Screen
				screen, err = c.Read(b.Context(), wire.Read{Target: target})
				shown = slices.ContainsFunc(screen.Lines, func(row wire.Row) bool { return strings.Contains(row.Text(), text) })
			}
			took := time.Since(start)
			memory, memoryErr := server.MemoryInfo()
			if err != nil || memoryErr != nil {
				b.Fatal(err, memoryErr)
			}
			peak = max(peak, memory.RSS)
			time.Sleep(20 * time.Millisecond)
			return took
		}
		paired := func() bool {
			agents, err := c.List(b.Context(), wire.List{})
			return err != nil || agents[0].Task != nil
		}
		var during, after []time.Duration
		start := time.Now()
		for len(during) == 0 || !paired() {
			during = append(during, echo(len(during)))
		}
		b.ReportMetric(time.Since(start).Seconds(), "s-to-pair")
		for i := range during {
			after = append(after, echo(-1-i))
		}
		for when, times := range map[string][]time.Duration{"during": during, "after": after} {
			slices.Sort(times)
			b.ReportMetric(times[len(times)/2].Seconds()*1000, "ms-median-echo-"+when)
			b.ReportMetric(times[len(times)*99/100].Seconds()*1000, "ms-p99-echo-"+when)
		}
		b.ReportMetric(float64(peak>>20), "MiB-peak")
	}
}
