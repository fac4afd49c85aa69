package recipe_test

import (
	"testing"

	"github.com/example/hbwizard/internal/testutil/fixture"
)

func TestGeneratedFilesAreNotIgnored(t *testing.T) {
	dir := fixture.LoadApp("vite-react").With(".gitignore", "*.local\n*.ts\n").WriteTempDir(t)
	fixture.CommitAll(t, dir)
	runInstall(t, dir).expectSuccess("Git would ignore src/humanbehavior.ts")
	if ignored := fixture.RunGit(t, dir, "ls-files", "--others", "--ignored", "--exclude-standard"); ignored != ".env.local\n" {
		t.Errorf("git ignores %q, expected only .env.local", ignored)
	}
	runInstall(t, dir).expectNoChanges()
}

func TestNoFileIsGeneratedInAnIgnoredDirectory(t *testing.T) {
	dir := fixture.LoadApp("vite-react").With(".gitignore", "src/\n").WriteTempDir(t)
	fixture.CommitAll(t, dir)
	defer fixture.ExpectUnchanged(t, dir)()
	runInstall(t, dir).expectFailure("git ignores the directory of src/humanbehavior.ts")
}

func TestAppOutsideVersionControlNeedsNoException(t *testing.T) {
	dir := fixture.Project{}.With(".gitignore", "scratch/\n").WriteTempDir(t)
	fixture.CommitAll(t, dir)
	if err := fixture.LoadApp("vite-react").Write(dir + "/scratch"); err != nil {
		t.Fatal(err)
	}
	assertNotContains(t, runInstall(t, dir+"/scratch").expectSuccess().text, "would ignore")
}

func TestKeyIsNotWrittenToAFileThatASubmoduleTracks(t *testing.T) {
	appDir, dir := fixture.LoadApp("vite-react").With(".env.local", "VITE_TITLE=Shop\n", ".gitignore", "").WriteTempDir(t), fixture.Project{}.With(".gitignore", "*.local\n").WriteTempDir(t)
	fixture.CommitAll(t, appDir)
	fixture.CommitAll(t, dir)
	fixture.RunGit(t, dir, "-c", "protocol.file.allow=always", "submodule", "add", "-q", appDir, "web")
	runInstall(t, dir).expectSuccess()
	fixture.RunGit(t, dir+"/web", "add", "-A")
	assertNotContains(t, fixture.RunGit(t, dir+"/web", "diff", "--cached"), fixture.Key)
}
