package doctor

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"tiller/session/hooks"
	"tiller/session/kind"
)

// The oldest git that worktrees and diffs work with.
const gitMajor, gitMinor = 2, 31

// Programs examines tiller's own place on PATH, git, and the agents with their hooks.
func Programs(ctx context.Context) []Check {
	return append([]Check{onPath(), git(ctx)}, agents()...)
}

func onPath() Check {
	const name = "tiller"
	self, err := os.Executable()
	if err != nil {
		return Found(Failure, name, "this binary cannot be found, and the server runs from a copy of it: %v", err).FixBy("install it again; on Linux, mount /proc")
	}
	switch path, err := exec.LookPath(name); {
	case err != nil:
		return Found(Warning, name, "not on PATH, where scripts and `ssh HOST tiller` look").FixBy("add %s to PATH", filepath.Dir(self))
	case differsFromSelf(path):
		return Found(Warning, name, "the one on PATH, %s, is not this one", path).FixBy("remove it, or put %s before it on PATH", filepath.Dir(self))
	default:
		return Found(OK, name, "%s", path)
	}
}

// differsFromSelf holds only if a file is known not to be this binary or a copy of it.
func differsFromSelf(path string) bool {
	self, err := os.Executable()
	if err != nil || self == path {
		return false
	}
	ours, ourErr := os.ReadFile(self)
	theirs, theirErr := os.ReadFile(path)
	return ourErr == nil && theirErr == nil && !bytes.Equal(ours, theirs)
}

func git(ctx context.Context) Check {
	const name, effect = "git", "worktrees and `tiller diff` will not work"
	install := fmt.Sprintf("install git %d.%d or later", gitMajor, gitMinor)
	out, err := output(ctx, name, "--version")
	if err != nil {
		return Found(Warning, name, "%v, so %s", err, effect).FixBy("%s", install)
	}
	var major, minor int
	if _, err := fmt.Sscanf(out, "git version %d.%d", &major, &minor); err != nil {
		return Found(Warning, name, "it gives its version as %.80q", out).FixBy("%s", install)
	}
	if slices.Compare([]int{major, minor}, []int{gitMajor, gitMinor}) < 0 {
		return Found(Warning, name, "%d.%d is too old, so %s", major, minor, effect).FixBy("%s", install)
	}
	return Found(OK, name, "%.80s", out)
}

// agents runs none of them: some update themselves or write settings as they start.
func agents() (checks []Check) {
	var missing []string
	for _, a := range kind.WithHooks() {
		if path, err := exec.LookPath(a.Name); err == nil {
			checks = append(checks, agentHooks(a, path))
		} else if a.Present() {
			checks = append(checks, Found(Note, a.Name, "has a settings folder, but is not on PATH").FixBy("add its folder to PATH, or start it by its full path"))
		} else {
			missing = append(missing, a.Name)
		}
	}
	if checks == nil {
		return []Check{Found(Warning, "agents", "none of %s is on PATH", strings.Join(missing, ", ")).
			FixBy("install one, or try `tiller demo`; `tiller new -- PROGRAM` runs any other")}
	}
	return checks
}

func agentHooks(a hooks.Agent, path string) Check {
	install := "`tiller hook install " + a.Name + "`"
	switch state, err := a.State(); {
	case err != nil:
		return FromError(Warning, a.Name, err, "make "+a.Path()+" a file that you can read")
	case state == hooks.Installed:
		return Found(OK, a.Name, "%s, with hooks", path)
	case state == hooks.Outdated:
		return Found(Warning, a.Name, "%s, with hooks that are incomplete or another version's", path).FixBy("%s", install)
	case a.AtLaunch:
		return Found(OK, a.Name, "%s, with hooks given at launch", path)
	}
	return Found(Warning, a.Name, "%s, without hooks, so a loop that it folds out of sight is not seen", path).FixBy("%s", install)
}
