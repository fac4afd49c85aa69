package install_test

import (
	"testing"

	"github.com/example/hbwizard/internal/install"
	"github.com/example/hbwizard/internal/testutil/fixture"
)

func TestAddSkillNeverOverwrites(t *testing.T) {
	dir := fixture.Project{}.With(".agents/notes.md", "mine").WriteTempDir(t)
	file, err := install.AddSkill(openRepo(t, dir), "install-sdk")
	if err != nil || file != ".agents/skills/install-sdk/SKILL.md" || fixture.Read(dir, file) == "" {
		t.Fatalf("got %q, %v", file, err)
	}
	fixture.WriteFiles(t, dir, file, "edited")
	defer fixture.ExpectUnchanged(t, dir)()
	_, err = install.AddSkill(openRepo(t, dir), "install-sdk")
	fixture.AssertErrorContains(t, err, "exists and differs")
}
