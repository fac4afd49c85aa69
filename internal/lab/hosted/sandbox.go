package hosted

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/example/hbwizard/internal/client/e2b"
	"github.com/example/hbwizard/internal/platform/process"
	"github.com/example/hbwizard/internal/verify/browser"
	"github.com/example/hbwizard/internal/verify/devserver"
)

const (
	projectDir     = "project" // in the home directory
	browserTimeout = time.Minute
	pollInterval   = 100 * time.Millisecond

	findBrowserScript    = `command -v chromium || command -v google-chrome`
	installBrowserScript = findBrowserScript + ` || { sudo apt-get update -qq && sudo DEBIAN_FRONTEND=noninteractive apt-get install -y -qq chromium; }`
	installManagerScript = `command -v "$1" || sudo npm install --global "$1"`
)

// Sandbox is a devserver.Host whose command directories are relative to the uploaded project.
type Sandbox struct{ *e2b.Sandbox }

// RunCommand runs a command with the NAME=value variables, and no others from the local host.
func (s *Sandbox) RunCommand(ctx context.Context, command devserver.Command, variables []string, output io.Writer) error {
	env := map[string]string{"NO_COLOR": "1"}
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		env[name] = value
	}
	return s.Run(ctx, e2b.Command{Argv: command.Argv, Dir: path.Join(projectDir, command.Dir), Env: env}, output)
}

// runToCompletion returns an error that includes the end of the output.
func runToCompletion(ctx context.Context, description string, run func(output io.Writer) error) error {
	output := process.NewOutput(ctx)
	if err := run(output); err != nil {
		return fmt.Errorf("%s failed in the sandbox (%w):%s", description, err, output.FormatTail(15))
	}
	return nil
}

func (s *Sandbox) runScript(ctx context.Context, description, script string, arguments ...string) error {
	return runToCompletion(ctx, description, func(output io.Writer) error {
		return s.Run(ctx, e2b.Command{Argv: append([]string{"sh", "-c", script, "sh"}, arguments...)}, output)
	})
}

// UploadProject extracts archive into the project directory.
func (s *Sandbox) UploadProject(ctx context.Context, archive *Archive) error {
	if err := s.WriteFile(ctx, "project.tar.gz", archive.data); err != nil {
		return err
	}
	return s.runScript(ctx, "extracting the project", `mkdir -p "$1" && tar -xzf project.tar.gz -C "$1" && rm project.tar.gz`, projectDir)
}

// InstallDependencies runs command. If its program is a package manager that the template lacks, it installs that first.
func (s *Sandbox) InstallDependencies(ctx context.Context, command devserver.Command, variables []string) error {
	if manager := command.Argv[0]; slices.Contains([]string{"pnpm", "yarn", "bun"}, manager) {
		if err := s.runScript(ctx, "installing "+manager, installManagerScript, manager); err != nil {
			return err
		}
	}
	return runToCompletion(ctx, "`"+command.String()+"`", func(output io.Writer) error { return s.RunCommand(ctx, command, variables, output) })
}

// StartBrowser starts a headless browser, and installs one first if the template has none. The caller must Close it.
func (s *Sandbox) StartBrowser(ctx context.Context, options browser.Options) (*browser.Browser, error) {
	if err := s.runScript(ctx, "installing Chromium", installBrowserScript); err != nil {
		return nil, err
	}
	output, exited := process.NewOutput(ctx), make(chan error, 1)
	argv := append([]string{"sh", "-c", `exec "$(` + findBrowserScript + `)" "$@"`, "sh"}, browser.ListArguments("browser-profile", options)...)
	go func() { exited <- s.Run(ctx, e2b.Command{Argv: argv}, output) }()
	for timeout := time.After(browserTimeout); ; {
		if devToolsURL := findDevToolsURL(output.GetLines()); devToolsURL != nil && s.isPortOpen(ctx, devToolsURL.Host) {
			return s.connectBrowser(ctx, devToolsURL)
		}
		select {
		case <-time.After(pollInterval):
		case <-timeout:
			return nil, fmt.Errorf("the browser in the sandbox was not reachable within %v:%s", browserTimeout, output.FormatTail(15))
		case err := <-exited:
			return nil, fmt.Errorf("%w:%s", errors.Join(errors.New("the browser in the sandbox exited"), err), output.FormatTail(15))
		}
	}
}

func findDevToolsURL(lines []string) *url.URL {
	for _, line := range lines {
		if rawURL, ok := strings.CutPrefix(line, "DevTools listening on "); ok {
			devToolsURL, _ := url.Parse(rawURL) // nil if it is invalid
			return devToolsURL
		}
	}
	return nil
}

// isPortOpen is needed because E2B forwards a loopback port some time after it opens.
func (s *Sandbox) isPortOpen(ctx context.Context, host string) bool {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+host+"/json/version", nil)
	if err != nil {
		return false
	}
	response, err := s.RoundTrip(request)
	if err != nil {
		return false
	}
	defer response.Body.Close()
	return response.StatusCode == http.StatusOK
}

// connectBrowser connects through a loopback proxy that adds E2B's headers, which the CDP client cannot send.
// The proxy forwards only the browser's secret path, and stops listening after the connection is made.
func (s *Sandbox) connectBrowser(ctx context.Context, devToolsURL *url.URL) (*browser.Browser, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	proxy := &httputil.ReverseProxy{
		Transport: s, ErrorLog: log.New(io.Discard, "", 0),
		Rewrite: func(r *httputil.ProxyRequest) { r.Out.URL.Host = devToolsURL.Host },
	}
	server := &http.Server{ReadHeaderTimeout: browserTimeout, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != devToolsURL.Path {
			http.NotFound(w, r)
			return
		}
		proxy.ServeHTTP(w, r)
	})}
	go server.Serve(listener) //nolint:errcheck // it returns only when closed
	defer server.Close()      //nolint:errcheck // an upgraded connection stays open
	return browser.Connect(ctx, "ws://"+listener.Addr().String()+devToolsURL.Path, browser.Options{})
}
