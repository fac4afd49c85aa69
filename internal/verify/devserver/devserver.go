// Package devserver starts an app's server and waits until it serves a page.
package devserver

import (
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/platform/process"
	"github.com/example/hbwizard/internal/textsearch"
)

// startTimeout is the time in which a server must serve its first page.
const startTimeout = 2 * time.Minute

const pollInterval = 50 * time.Millisecond

// Server is a running app.
type Server struct {
	URL       string
	output    *process.Output
	stop      func()
	transport http.RoundTripper // nil for the local host
}

// Serve runs a command and waits until serverURL serves a page. If serverURL is empty, it uses the first loopback URL that
// the command prints and whose port was free before. The command also gets the NAME=value variables. The caller must Stop the server.
func Serve(ctx context.Context, command Command, serverURL string, variables ...string) (*Server, error) {
	if command.staticDir != "" {
		return serveDirectory(command.staticDir)
	}
	if runningURL := findRunningServer(ctx, command); runningURL != "" && serverURL == "" {
		return &Server{URL: runningURL, stop: func() {}}, nil
	}
	foreignPorts := listListeningPorts(ctx)
	variables, defaultURL := addServerVariables(variables, serverURL)
	command.setPort(defaultURL)
	server, exited, err := startProcess(ctx, command, variables)
	if err != nil {
		return nil, fmt.Errorf("`%s` could not be run: %w", command, err)
	}
	server.URL = serverURL
	if err := server.waitForPage(ctx, command, exited, defaultURL, foreignPorts); err != nil {
		return nil, err
	}
	return server, nil
}

// addServerVariables also returns the URL of a server that obeys PORT, which is set only if serverURL is empty.
func addServerVariables(variables []string, serverURL string) (_ []string, defaultURL string) {
	variables = append(slices.Clip(variables), "BROWSER=none")
	if port, err := FindFreePort(); err == nil && serverURL == "" { // avoids a conflict with a server that the user is running
		return append(variables, fmt.Sprint("PORT=", port)), fmt.Sprint("http://localhost:", port)
	}
	return variables, serverURL
}

// waitForPage waits for URL or, if that is empty, sets it to a printed URL or defaultURL. On failure it stops the server.
func (s *Server) waitForPage(ctx context.Context, command Command, exited <-chan struct{}, defaultURL string, foreignPorts listeningPorts) error {
	startTime := time.Now()
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	for {
		var candidates []string
		if s.URL == "" {
			lines := s.output.GetLines()
			if candidates = listPrintedURLs(lines, foreignPorts); len(candidates) < len(listPrintedURLs(lines, nil)) {
				foreignPorts.deleteRebound(listListeningPorts(ctx))
			}
		}
		for _, candidate := range append(candidates, defaultURL) {
			if isServingPage(ctx, s.transport, candidate) {
				s.URL = candidate
				return nil
			}
		}
		problem := "exited before it served a page"
		select {
		case <-time.After(pollInterval):
			continue
		case <-ctx.Done():
		case <-exited:
		}
		if ctx.Err() != nil {
			problem = "served no page within " + time.Since(startTime).Round(time.Second).String()
		}
		s.Stop()
		return fmt.Errorf("`%s` %s:%s", command, problem, s.output.FormatTail(15))
	}
}

func startProcess(ctx context.Context, command Command, variables []string) (server *Server, exited chan struct{}, err error) {
	ctx, cancel := context.WithCancel(ctx)
	server, exited = &Server{output: process.NewOutput(ctx)}, make(chan struct{})
	cmd := process.NewCommand(ctx, command.Dir, command.Argv...)
	cmd.Stdout, cmd.Stderr, cmd.Env = server.output, server.output, slices.Concat(cmd.Env, command.variables, variables)
	if _, err = cmd.StdinPipe(); err == nil { // some servers exit at the end of stdin
		err = process.Start(cmd)
	}
	if err != nil {
		cancel()
		return nil, nil, err
	}
	removeArtifact := process.RemoveOnExit(command.artifactPath)
	go func() { _ = process.Wait(cmd); close(exited) }()
	server.stop = func() {
		cancel()
		<-exited
		removeArtifact()
		waitUntilClosed(server.URL)
	}
	return server, exited, nil
}

// Stop terminates the server's process tree, unless it was already running before Serve.
func (s *Server) Stop() { s.stop() }

// waitUntilClosed covers the moment for which a killed process still has its port, which the next server may need.
func waitUntilClosed(serverURL string) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	for isServingPage(ctx, nil, serverURL) {
		time.Sleep(pollInterval)
	}
}

var compileLoopbackURLPattern = textsearch.CompileLazily(`https?://(?:localhost|127\.0\.0\.1|\[::1\]):(\d+)[\w/.-]*`)

// listPrintedURLs omits foreignPorts, and lines about another server, such as a proxy's target or the echoed command.
func listPrintedURLs(lines []string, foreignPorts listeningPorts) []string {
	var urls []string
	for _, line := range lines {
		lowercaseLine := strings.TrimPrefix(strings.TrimPrefix(strings.ToLower(line), "> local"), "<i> ") // the latter is a log level of webpack
		if textsearch.ContainsAny(lowercaseLine, "proxy", "in use", "already", "debug", "inspect", "devtools", "graphql", "> ") {
			continue
		}
		for _, match := range compileLoopbackURLPattern().FindAllStringSubmatch(strings.NewReplacer("0.0.0.0", "127.0.0.1", "[::]", "localhost").Replace(line), -1) {
			if _, isForeign := foreignPorts[match[1]]; !isForeign {
				urls = append(urls, match[0])
			}
		}
	}
	return urls
}

func isServingPage(ctx context.Context, transport http.RoundTripper, pageURL string) bool {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, pageURL, nil)
	if err != nil {
		return false
	}
	request.Header.Set("Accept", "text/html")
	client := http.Client{
		Transport:     cmp.Or[http.RoundTripper](transport, &http.Transport{DisableKeepAlives: true, TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}), // the request has no credentials, and its response is not used
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	response, err := client.Do(request)
	if err != nil {
		return false
	}
	defer response.Body.Close()
	if isHTML := strings.Contains(response.Header.Get("Content-Type"), "html"); isHTML && response.StatusCode != http.StatusServiceUnavailable {
		start, _ := io.ReadAll(io.LimitReader(response.Body, framework.LoadingMarkerBytes)) // a truncated page is still a page
		return !framework.IsLoadingPage(string(start))
	}
	return response.Header.Get("Location") != "" || response.StatusCode == http.StatusInternalServerError
}
