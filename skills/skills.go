// Package skills embeds the agent skills in this directory, which `npx skills add` also reads.
package skills

import (
	"embed"
	"strings"
)

//go:embed */SKILL.md
var files embed.FS

// Skill is one SKILL.md file.
type Skill struct {
	ID          string `json:"id"`
	Description string `json:"description"`
	Text        string `json:"-"`
}

// List returns the skills, sorted by ID.
func List() []Skill {
	entries, _ := files.ReadDir(".") // reading embedded files cannot fail
	skills := make([]Skill, len(entries))
	for i, entry := range entries {
		text, _ := files.ReadFile(entry.Name() + "/SKILL.md")
		_, rest, _ := strings.Cut(string(text), "\ndescription: ")
		description, _, _ := strings.Cut(rest, "\n")
		skills[i] = Skill{entry.Name(), description, string(text)}
	}
	return skills
}
