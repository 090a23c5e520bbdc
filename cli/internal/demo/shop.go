package demo

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// The agent that has real work to review and land, its task and its check.
const (
	Finisher = "tax"
	Task     = "Add sales tax to the cart's total"
	Check    = "sh test.sh"
)

// The shop is written for sh, so that its check is real and needs nothing installed.
const (
	cartBefore = `# The shop's cart. Prices are in cents.

total() {
	sum=0
	for price in "$@"; do
		sum=$((sum + price))
	done
	echo "$sum"
}
`
	cartAfter = `# The shop's cart. Prices are in cents.

TAX_PERCENT=8

# tax rounds to the nearest cent.
tax() {
	echo $((($1 * TAX_PERCENT + 50) / 100))
}

total() {
	sum=0
	for price in "$@"; do
		sum=$((sum + price))
	done
	echo $((sum + $(tax "$sum")))
}
`
	testHead = `. ./cart.sh

expect() {
	if [ "$2" != "$3" ]; then
		echo "FAIL $1: got $2, want $3"
		exit 1
	fi
	echo "ok   $1"
}

expect "an empty cart" "$(total)" 0
`
	testBefore = testHead + `expect "two items" "$(total 400 600)" 1000` + "\n"
	testAfter  = testHead + `expect "two items, with tax" "$(total 400 600)" 1080
expect "tax is rounded" "$(tax 119)" 10
`
)

// Isolated returns an environment in which git and tiller's worktrees see only a folder:
// none of the user's git settings, no repository above it, and no worktree outside it.
func Isolated(environ []string, folder string) (isolated []string) {
	for _, variable := range environ {
		if !strings.HasPrefix(variable, "GIT_") && !strings.HasPrefix(variable, "XDG_DATA_HOME=") {
			isolated = append(isolated, variable)
		}
	}
	return append(isolated,
		"XDG_DATA_HOME="+filepath.Join(folder, "data"), "GIT_CEILING_DIRECTORIES="+folder, "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1")
}

// MakeShop makes the repository that the Finisher works in. The process's environment must be Isolated.
func MakeShop(ctx context.Context, dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	for name, text := range map[string]string{"cart.sh": cartBefore, "test.sh": testBefore} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			return err
		}
	}
	for _, args := range [][]string{
		{"init", "--template=", "-b", "main"},
		{"config", "user.name", "Demo"}, {"config", "user.email", "demo@example.com"},
		// git reads these two files of the user's even with no settings.
		{"config", "core.excludesFile", os.DevNull}, {"config", "core.attributesFile", os.DevNull},
		{"add", "."}, {"commit", "-m", "Add the cart"},
	} {
		out, err := exec.CommandContext(ctx, "git", append([]string{"-C", dir}, args...)...).CombinedOutput()
		if err != nil {
			return fmt.Errorf("git %s: %w %s", args[0], err, out)
		}
	}
	return nil
}

// rewrite changes a file only if it is the shop's, wherever the agent has been started.
func rewrite(name, before, after string) string {
	if now, _ := os.ReadFile(name); string(now) != before {
		return result("left as it is")
	}
	if err := os.WriteFile(name, []byte(after), 0o600); err != nil {
		return result(red(err.Error()))
	}
	return result("written")
}

func addTax(a *actor) {
	if !a.work("Reading", 500*time.Millisecond, call("Read", "cart.sh")) {
		return
	}
	edits := []string{call("Edit", "cart.sh"), rewrite("cart.sh", cartBefore, cartAfter), call("Edit", "test.sh"), rewrite("test.sh", testBefore, testAfter)}
	if a.work("Editing", time.Second, edits...) {
		a.draw([]string{"", "The total now includes 8% tax, rounded to the cent."})
	}
}
