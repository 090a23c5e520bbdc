// Tiller is a terminal multiplexer for watching and steering coding agents.
package main

import (
	"os"

	"tiller/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:])) }
