package demo

import (
	"errors"
	"fmt"
	"time"
)

// Verb is the hidden verb under which the binary runs as a scripted agent.
const Verb = "_agent"

// Names lists the agents that only draw.
var Names = []string{"api", "docs", "tests", "web"}

// script is an agent's first prompt, its first turn, and what it does for any later prompt. With no prompt, it waits for one.
type script struct {
	prompt      string
	first, next func(*actor)
}

var scripts = map[string]script{
	"api":    {"Add request validation to every handler", progress, acknowledge},
	"docs":   {"Rebuild the documentation from scratch", ask, ask},
	"tests":  {"Make the cart tests pass", loop, recoverFromLoop},
	"web":    {"Upgrade the bundler and fix the config", hang, acknowledge},
	Finisher: {"", addTax, acknowledge},
	Command:  {"", plan, plan},
}

// Run plays the agent named by its one argument, until it is ended.
func Run(args []string) error {
	if len(args) != 1 || scripts[args[0]].first == nil {
		return errors.New("no such scripted agent; run `tiller demo`")
	}
	s := scripts[args[0]]
	a, err := newActor()
	if err != nil {
		return err
	}
	if s.prompt == "" {
		a.listen()
	} else {
		a.begin(s.prompt)
	}
	for turn := s.first; ; turn = s.next {
		turn(a)
		a.listen()
	}
}

func call(tool, subject string) string { return green("● ") + bold(tool) + " " + subject }
func result(text string) string        { return dim("  └ ") + text }

func progress(a *actor) {
	handlers := []string{
		"login", "logout", "signup", "profile", "cart", "checkout", "orders", "refunds", "invoices", "search",
		"catalog", "reviews", "coupons", "shipping", "returns", "wishlist", "payments", "webhooks", "exports", "stock",
	}
	for i, name := range handlers {
		file := "api/" + name + ".go"
		if !a.work("Reading", time.Second, call("Read", file)) ||
			!a.work("Editing", 1200*time.Millisecond, call("Edit", file), result(green(fmt.Sprintf("+%d", 9+i*7%23))+" "+red(fmt.Sprintf("-%d", 1+i%4)))) ||
			!a.work("Testing", 1500*time.Millisecond, call("Run", "go test ./api/"+name), result(fmt.Sprintf("ok  shop/api/%s  0.%02ds", name, 11+i*13%70))) {
			return
		}
	}
	a.draw([]string{"", fmt.Sprintf("All %d handlers now validate their input.", len(handlers))})
}

func ask(a *actor) {
	const command = "rm -rf build && make docs"
	if !a.work("Thinking", 2*time.Second, call("Read", "docs/Makefile")) {
		return
	}
	if !a.mayRun(command) {
		a.draw([]string{dim("  Not run. What should I do instead?")})
	} else if a.work("Building", 3*time.Second, call("Run", command)) {
		a.draw([]string{result("42 pages written to build/html"), "", "The documentation is rebuilt."})
	}
}

func loop(a *actor) {
	thoughts := []string{"Let me run the tests.", "That may be flaky; once more.", "Perhaps a stale cache.", "Checking again.", "It should pass now."}
	for i := 0; a.work("Testing", 1800*time.Millisecond,
		thoughts[i%len(thoughts)], call("Run", "go test ./cart"),
		result(red(fmt.Sprintf("--- FAIL: TestTotal (0.0%ds)", 1+i*3%8))),
		"    cart_test.go:41: total = 1099, want 1100", ""); {
		i++
	}
}

func recoverFromLoop(a *actor) {
	if a.work("Reading", time.Second, call("Read", "cart/total.go")) &&
		a.work("Editing", 2*time.Second, call("Edit", "cart/total.go"), result("round the tax once, after summing")) {
		a.draw([]string{call("Run", "go test ./cart"), result("ok  shop/cart  0.04s"), "", "The cart tests pass."})
	}
}

func hang(a *actor) {
	if a.work("Reading", time.Second, call("Read", "web/package.json")) {
		a.work("Thinking", 24*time.Hour, call("Read", "web/vite.config.ts"))
	}
}

func acknowledge(a *actor) {
	if a.work("Thinking", 3*time.Second) {
		a.draw([]string{"I am only a script, but a real agent would have done that.", "Start one with the key for a new task."})
	}
}
