package hosted_test

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/example/hbwizard/internal/client/e2b"
	"github.com/example/hbwizard/internal/lab/hosted"
	"github.com/example/hbwizard/internal/repo/vfs"
	"github.com/example/hbwizard/internal/testutil/e2bmock"
	"github.com/example/hbwizard/internal/testutil/fixture"
	"github.com/example/hbwizard/internal/verify/browser"
	"github.com/example/hbwizard/internal/verify/devserver"
)

// createSandbox also returns the sandbox's home directory.
func createSandbox(t *testing.T) (*hosted.Sandbox, string) {
	t.Helper()
	mock := e2bmock.Start(t)
	client, _ := e2b.New(mock.GetSettings(), nil)
	sandbox, err := hosted.NewGroup(client, "base", time.Hour).CreateSandbox(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return sandbox, mock.ListSandboxes()[0].Dir
}

func TestUploadContainsTrackedFilesWithoutSecrets(t *testing.T) {
	token := "ghp_" + "q7Zk2LmX9vB4nR8tW1yC6hJ3pD5sF0gA2eUi"
	dir := fixture.Project{}.With("src/é b.js", "committed", "deleted.js", "x", ".env.example", "A=", ".env.production", "A=1", "certs/dev.pem", "x",
		".npmrc", "legacy-peer-deps=true", "api/.npmrc", "_authToken=abc", "humanbehavior.config.js", fixture.Key, "deploy.js", "login('"+token+"');").WriteTempDir(t)
	outside := fixture.Project{}.With("private.txt", "outside the project").WriteTempDir(t)
	if err := os.Symlink(filepath.Join(outside, "private.txt"), filepath.Join(dir, "symlink")); err != nil {
		t.Fatal(err)
	}
	fixture.CommitAll(t, dir)
	fixture.WriteFiles(t, dir, "src/é b.js", "modified", "new.js", "untracked", "humanbehavior/labs/a.yaml", "version: 1")
	_ = os.Remove(filepath.Join(dir, "deleted.js"))
	archive, err := hosted.BuildArchive(t.Context(), vfs.New(dir, dir), "", nil)
	if err != nil {
		t.Fatal(err)
	}
	sandbox, home := createSandbox(t)
	if err := sandbox.UploadProject(t.Context(), archive); err != nil {
		t.Fatal(err)
	}
	for name, expected := range map[string]string{
		"src/é b.js": "modified", ".env.example": "A=", ".npmrc": "legacy-peer-deps=true", "humanbehavior.config.js": fixture.Key, "deploy.js": "login('[redacted]');",
		"deleted.js": "", "new.js": "", ".env.production": "", "certs/dev.pem": "", "api/.npmrc": "", ".git/HEAD": "",
	} {
		if actual := fixture.Read(home+"/project", name); actual != expected {
			t.Errorf("%s contains %q, expected %q", name, actual, expected)
		}
	}
	if _, err := os.Readlink(home + "/project/symlink"); err != nil {
		t.Errorf("expected a symlink, not a copy of its target: %v", err)
	}
	fixture.AssertContains(t, strings.Join(archive.ListWarnings(), "\n"), ": new.js. If", ".env.production, api/.npmrc, certs/dev.pem", "copies of deploy.js")
}

func TestMissingToolsAreInstalled(t *testing.T) {
	sandbox, home := createSandbox(t)
	// PATH has only sh, and a sudo that prints its arguments and fails.
	fixture.WriteFiles(t, home, ".profile", "export PATH=$HOME/bin\n", "bin/sudo", "#!/bin/sh\necho sudo \"$@\"; exit 1\n")
	if err := cmp.Or(os.Chmod(home+"/bin/sudo", 0o700), os.Symlink("/bin/sh", home+"/bin/sh")); err != nil {
		t.Fatal(err)
	}
	_, err := sandbox.StartBrowser(t.Context(), browser.Options{})
	fixture.AssertContains(t, fmt.Sprint(err), "installing Chromium failed", "sudo apt-get update")
	err = sandbox.InstallDependencies(t.Context(), devserver.Command{Argv: []string{"pnpm", "install"}}, nil)
	fixture.AssertContains(t, fmt.Sprint(err), "installing pnpm failed", "sudo npm install --global pnpm")
}
