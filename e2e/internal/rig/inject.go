package rig

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
)

// Fault is what goes wrong at a step. See session/internal/fault.
type Fault string

// The faults.
const (
	Crash    Fault = "crash"
	OneWrite Fault = "fail"
	FullDisk Fault = "full"
)

const faultPlan = "fault"

var faultyBinary = sync.OnceValues(func() (string, error) {
	path := filepath.Join(scratch, "faulty", "tiller")
	return path, Build(path, "-tags", "faults")
})

// Faulty starts the workspace from a build in which Inject works.
func (r *Rig) Faulty() {
	r.T.Helper()
	binary, err := faultyBinary()
	r.must(err)
	r.Env = append(r.Env, "TILLER_FAULT="+r.Path(faultPlan))
	r.must(r.Command(r.T.Context(), binary, "info").Run())
}

// Inject runs do with a fault at the server's nth step, counting from 1. It
// returns the name of that step, or "" if there were fewer.
func (r *Rig) Inject(fault Fault, n int, do func()) (step string) {
	r.T.Helper()
	r.Write(faultPlan+".steps", "")
	r.Write(faultPlan, fmt.Sprint(fault, " ", n))
	do()
	r.must(os.Remove(r.Path(faultPlan)))
	if steps := strings.Split(r.File(faultPlan+".steps"), "\n"); len(steps) > n {
		return steps[n-1]
	}
	return ""
}
