//go:build e2e

package e2e

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/example/hbwizard/internal/testutil/fixture"
)

// remoteIngestionURL is never resolved: `wizard prove --offline` answers the SDK's requests in the browser.
const remoteIngestionURL = "https://ingest.example.test"

// The servers listen on a port that replaces PORT. Their paths are relative to the app.
const (
	nginxConfig = `daemon off;
master_process off;
user root; # ignored unless the test runs as root
pid nginx.pid;
events {}
http {
  access_log off;
  client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
  types { text/html html; text/javascript js; }
  server {
    listen 127.0.0.1:PORT;
    root dist;
    add_header Content-Security-Policy "default-src 'self'" always;
  }
}
`
	caddyConfig = `{
	admin off
	persist_config off
	auto_https off
}
http://:PORT {
	bind 127.0.0.1
	root * dist
	header Content-Security-Policy "default-src 'self'; connect-src 'self'"
	file_server
}
`
)

func TestKeyReachesProductionThroughTurborepoAndWebServers(t *testing.T) {
	t.Parallel()
	// With Nitro among the dependencies, Turborepo does not infer VITE_*.
	const turboConfig = `{"tasks": {"build": {"outputs": ["dist/**"]}}}`
	project := fixture.Project{}.With("turbo.json", turboConfig, ".gitignore", "node_modules\n.turbo\n",
		"package.json", `{"name": "root", "packageManager": "npm@11.0.0", "workspaces": ["web"]}`)
	for name, content := range fixture.LoadApp("vite-vanilla").Replace("package.json", `"devDependencies": {`, `"devDependencies": {"nitropack": "*",`).
		With("deploy/nginx.conf", nginxConfig, "Caddyfile", caddyConfig).Files {
		project = project.With("web/"+name, content)
	}
	root := createWithModules(t, project)
	appDir := filepath.Join(root, "web")
	fixture.CommitAll(t, root)
	requireSuccess(t, wizard, root, "--yes", "--skip-deps", "--ingestion-url", remoteIngestionURL)

	// As on a host, the values are in the environment and there is no env file.
	envFile, editedTurboConfig := fixture.Read(appDir, ".env.local"), fixture.Read(root, "turbo.json")
	if err := os.Remove(filepath.Join(appDir, ".env.local")); err != nil {
		t.Fatal(err)
	}
	variables := []string{"VITE_HUMANBEHAVIOR_API_KEY=" + fixture.Key, "VITE_HUMANBEHAVIOR_INGESTION_URL=" + remoteIngestionURL}
	buildAndCheck := func(config string) fixture.Output {
		fixture.WriteFiles(t, root, "turbo.json", config)
		runProgram(t, root, slices.Concat([]string{"env", "TURBO_TELEMETRY_DISABLED=1", "TURBO_NO_UPDATE_NOTIFIER=1"}, variables, []string{filepath.Join(modules, ".bin/turbo"), "run", "build"})...)
		return fixture.Wizard{Path: wizard.Path, Env: slices.Concat(wizard.Env, variables)}.JSON(t.Context(), root, "check", "--ci", "--no-project-checks", "--dist", "web/dist")
	}
	assertContains(t, fmt.Sprint(buildAndCheck(turboConfig).Findings), "deploy-env-missing", "dist-missing-key")
	if output := buildAndCheck(editedTurboConfig); output.Status != "success" {
		t.Fatalf("the build with the edited turbo.json failed the check: %s", output.FormatFirstProblem())
	}
	fixture.WriteFiles(t, appDir, ".env.local", envFile)

	for name, server := range map[string]struct {
		config, expectedCause string
		argv                  []string
	}{
		"nginx":          {fixture.Read(appDir, "deploy/nginx.conf"), "", []string{"nginx", "-e", "stderr", "-p", appDir, "-c"}},
		"Caddy":          {fixture.Read(appDir, "Caddyfile"), "", []string{"caddy", "run", "--adapter", "caddyfile", "--config"}},
		"unedited Caddy": {caddyConfig, "csp", []string{"caddy", "run", "--adapter", "caddyfile", "--config"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			output := wizard.JSON(t.Context(), root, "prove", "--offline", "--app-url", startWebServer(t, appDir, server.config, server.argv))
			if output.Cause != server.expectedCause || (output.Status == "success") != (server.expectedCause == "") {
				t.Errorf("the result is %+v, expected the cause %q", output, server.expectedCause)
			}
		})
	}
}

// startWebServer runs argv with the path of config as its last argument until the test ends, and returns its URL.
func startWebServer(t *testing.T, dir, config string, argv []string) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	stateDir := fixture.Project{}.With("config", strings.ReplaceAll(config, "PORT", port)).WriteTempDir(t)
	cmd := exec.CommandContext(t.Context(), argv[0], slices.Concat(argv[1:], []string{filepath.Join(stateDir, "config")})...)
	var log strings.Builder
	cmd.Dir, cmd.Env, cmd.Stderr = dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + stateDir}, &log
	if err := errors.Join(listener.Close(), cmd.Start()); err != nil {
		t.Fatal(err)
	}
	exited := make(chan struct{})
	go func() { _ = cmd.Wait(); close(exited) }()
	t.Cleanup(func() { <-exited })
	for serverURL := "http://127.0.0.1:" + port; ; {
		select {
		case <-exited:
			t.Fatalf("%s exited: %v\n%s", argv[0], cmd.ProcessState, &log)
		case <-time.After(20 * time.Millisecond):
			if response, err := http.Get(serverURL); err == nil {
				_ = response.Body.Close()
				return serverURL
			}
		}
	}
}
