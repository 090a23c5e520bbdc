package demo

import (
	"os"
	"path/filepath"
	"strings"
	"time"

	"mvdan.cc/sh/v3/syntax"

	"tiller/config"
)

// Command is the scripted agent that takes any task of the console's form.
const Command = "demo-agent"

// Install puts Command in a folder, as a script that runs tiller's binary.
func Install(folder, binary string) error {
	quoted, err := syntax.Quote(binary, syntax.LangBash)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	script := strings.Join([]string{"#!/bin/sh\nexec", quoted, Verb, Command + "\n"}, " ")
	return os.WriteFile(filepath.Join(folder, Command), []byte(script), 0o700) //nolint:gosec // it is a program
}

// plan writes the task down, so that there is something to review and land. It writes only in the shop.
func plan(a *actor) {
	if !a.work("Reading", time.Second, call("Read", "cart.sh")) {
		return
	}
	if cart, _ := os.ReadFile("cart.sh"); string(cart) != cartBefore && string(cart) != cartAfter {
		acknowledge(a)
		return
	}
	file, outcome := os.Getenv(config.EnvAgentName)+".md", "written"
	if err := os.WriteFile(file, []byte("# Plan\n\n"+a.prompt+"\n"), 0o600); err != nil {
		outcome = red(err.Error())
	}
	if a.work("Editing", 2*time.Second, call("Write", file), result(outcome)) {
		a.draw([]string{"", "I am only a script, so I wrote the task down. It is ready for review."})
	}
}
