// Command wizard-mcp is the wizard's MCP server on stdio: `wizard mcp serve` under a name of its own.
package main

import (
	"os"

	"github.com/example/hbwizard/internal/cli"
)

func main() { os.Exit(cli.Main(append([]string{"mcp", "serve"}, os.Args[1:]...))) }
