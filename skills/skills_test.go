package skills_test

import (
	"strings"
	"testing"

	"github.com/example/hbwizard/skills"
)

func TestEachSkillHasValidFrontMatter(t *testing.T) {
	if len(skills.List()) == 0 {
		t.Fatal("no skill is embedded")
	}
	for _, skill := range skills.List() {
		expected := "---\nname: " + skill.ID + "\ndescription: " + skill.Description + "\n"
		if skill.Description == "" || !strings.HasPrefix(skill.Text, expected) {
			t.Errorf("%s does not start with %q", skill.ID, expected)
		}
	}
}
