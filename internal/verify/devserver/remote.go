package devserver

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"

	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/platform/process"
)

// Host is another machine. Its RoundTrip sends a request to that machine's loopback interface.
type Host interface {
	http.RoundTripper
	// RunCommand returns when the process exits or ctx is cancelled.
	RunCommand(ctx context.Context, command Command, variables []string, output io.Writer) error
}

// ForAnotherHost replaces the wizard's own static file server with that of Python, which sandbox images have.
func (c Command) ForAnotherHost() Command {
	if c.staticDir == "" {
		return c
	}
	return Command{Dir: c.staticDir, Argv: []string{"python3", "-m", "http.server", "--bind", "127.0.0.1", framework.PortPlaceholder}}
}

// ServeOn is Serve on another machine. It returns the URL at which that machine reaches the server, and never stops the server.
func ServeOn(ctx context.Context, host Host, command Command, serverURL string, variables ...string) (string, error) {
	variables, defaultURL := addServerVariables(variables, serverURL)
	command.setPort(defaultURL)
	server, exited := &Server{URL: serverURL, output: process.NewOutput(ctx), stop: func() {}, transport: host}, make(chan struct{})
	go func() {
		defer close(exited)
		if err := host.RunCommand(ctx, command, slices.Concat(command.variables, variables), server.output); err != nil {
			fmt.Fprintln(server.output, err)
		}
	}()
	err := server.waitForPage(ctx, command, exited, defaultURL, nil)
	return server.URL, err
}
