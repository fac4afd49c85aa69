//go:build e2e

package e2e

import (
	"bufio"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/example/hbwizard/internal/repo/vfs"
	"github.com/example/hbwizard/internal/testutil/fixture"
)

const release = "1.2.3"

// TestThreeWaysIn releases a copy of the checkout for this platform, then installs it as users would.
func TestThreeWaysIn(t *testing.T) {
	t.Parallel()
	source := t.TempDir()
	if err := vfs.CopyDir(filepath.Clean(fixture.GetRoot()), source); err != nil {
		t.Fatal(err)
	}
	fixture.WriteFiles(t, source, ".goreleaser.yaml", strings.NewReplacer("linux, darwin, windows", runtime.GOOS, "amd64, arm64", runtime.GOARCH).Replace(fixture.Read(source, ".goreleaser.yaml")))
	fixture.RunGit(t, source, "init", "-q")
	fixture.RunGit(t, source, "add", "-A")
	fixture.RunGit(t, source, "commit", "-qm", "release")
	fixture.RunGit(t, source, "tag", "v"+release)
	fixture.RunGit(t, source, "remote", "add", "origin", "https://example.invalid/example/hbwizard")
	runProgram(t, source, "goreleaser", "release", "--clean", "--skip=publish,announce")
	runProgram(t, source, "go", "run", "./scripts/npmpack", "dist")
	glob := func(pattern string) []string {
		files, _ := filepath.Glob(filepath.Join(source, "dist", pattern))
		return files
	}

	t.Run("archive", func(t *testing.T) {
		bin := t.TempDir()
		runProgram(t, bin, "tar", "xzf", glob("*.tar.gz")[0])
		assertCommandsWork(t, bin)
	})
	t.Run("npm", func(t *testing.T) {
		dir := fixture.Project{}.With("package.json", "{}").WriteTempDir(t)
		runProgram(t, dir, append([]string{"npm", "install", "--offline"}, glob("npm/*.tgz")...)...)
		assertCommandsWork(t, filepath.Join(dir, "node_modules/.bin"))
		assertContains(t, runProgram(t, dir, "npx", "--offline", "@humanbehavior/install-wizard", "--version"), release)
		var size int64
		_ = filepath.Walk(filepath.Join(dir, "node_modules"), func(_ string, info fs.FileInfo, err error) error { size += info.Size(); return err })
		if t.Logf("installed size: %.1f MB", float64(size)/1e6); size > 30e6 {
			t.Error("that is over 30 MB")
		}
	})
	t.Run("go install", func(t *testing.T) {
		bin, downloads := t.TempDir(), filepath.Join(strings.TrimSpace(runProgram(t, source, "go", "env", "GOMODCACHE")), "cache", "download")
		runProgram(t, bin, "env", "GOBIN="+bin, "GOMODCACHE="+t.TempDir(), "GOFLAGS=-modcacherw -trimpath", "CGO_ENABLED=0",
			"GOPROXY=file://"+downloads+","+strings.TrimSpace(runProgram(t, source, "go", "env", "GOPROXY")), "GOSUMDB=off", "GOPRIVATE=github.com/example",
			"GIT_ALLOW_PROTOCOL=file", "GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url.file://"+source+".insteadOf", "GIT_CONFIG_VALUE_0=https://github.com/example/hbwizard",
			"go", "install", "github.com/example/hbwizard/cmd/...@v"+release)
		assertCommandsWork(t, bin)
	})
}

// assertCommandsWork runs the main job and the MCP server from a directory of commands.
func assertCommandsWork(t *testing.T, bin string) {
	t.Helper()
	installed, dir := fixture.Wizard{Path: filepath.Join(bin, "wizard"), Env: wizard.Env}, vanilla.WriteTempDir(t)
	assertContains(t, runProgram(t, dir, installed.Path, "--version"), release)
	if cmd := installed.Command(t.Context(), dir, "check"); cmd.Run() == nil || cmd.ProcessState.ExitCode() != 1 {
		t.Errorf("check of an app with no SDK: %v", cmd.ProcessState)
	}
	requireSuccess(t, installed, dir, "--yes")
	assertContains(t, runProgram(t, dir, "env", "TMPDIR="+t.TempDir(), installed.Path, "demo", "--skip-deps"), "initializes the SDK")

	server := exec.CommandContext(t.Context(), filepath.Join(bin, "wizard-mcp"))
	server.Dir, server.Env = dir, slices.Clone(wizard.Env)
	in, _ := server.StdinPipe()
	out, _ := server.StdoutPipe()
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	_, _ = io.WriteString(in, `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"check_install"}}`+"\n")
	reply, _ := bufio.NewReader(out).ReadString('\n')
	assertContains(t, reply, `"status":"success"`)
	_ = server.Process.Signal(syscall.SIGTERM)
	if _, err := io.Copy(os.Stderr, out); err != nil || server.Wait() != nil { // the output ends only when the binary itself has
		t.Errorf("after SIGTERM: %v", server.ProcessState)
	}

	site := fixture.LoadApp("static-html").WriteTempDir(t)
	defer fixture.ExpectUnchanged(t, site)()
	for _, args := range [][]string{{"--yes"}, {"prove", "--offline"}, {"audit", "--offline"}, {"uninstall", "--yes"}} {
		requireSuccess(t, installed, site, args...)
	}
}
