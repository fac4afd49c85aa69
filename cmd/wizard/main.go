// Command wizard installs the Human Behavior SDK in a web app and checks that it sends events.
package main

import (
	"os"

	"github.com/example/hbwizard/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:])) }
