package deploy

import (
	"path"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/example/hbwizard/internal/platform/fspath"
	"github.com/example/hbwizard/internal/syntax/source"
)

// dockerSite copies the generated directory into an image that lists a static site's pages, and has no build step.
var dockerSite = target{findProblems: (*Build).findUncopiedSiteDir}

func (b *Build) findUncopiedSiteDir() (problems []Problem) {
	site := b.app.Site
	if site == nil || !site.IsServedUnbuilt {
		return nil
	}
	for _, file := range b.listDockerfiles() {
		text := b.repo.ReadText(file)
		context, instructions := b.inferContext(file, parseStages(text)), parseInstructions(text)
		findCopy := func(name string) int {
			return slices.IndexFunc(instructions, func(next instruction) bool {
				sources, _ := next.splitCopy()
				return slices.ContainsFunc(sources, func(pattern string) bool {
					return pattern == "." || doublestar.MatchUnvalidated(pattern+"{,/**}", fspath.Rel(context, name))
				})
			})
		}
		i := findCopy(path.Join(site.StaticDir, "index.html"))
		if i < 0 || findCopy(site.GetLoaderPath()) >= 0 {
			continue
		}
		_, destination := instructions[i].splitCopy()
		if path.Ext(destination) == ".html" {
			destination = path.Dir(destination)
		}
		name := fspath.Rel(context, site.GetDir())
		line := "COPY " + formatCopyArguments([]string{name, path.Join(destination, path.Base(name))})
		problems = append(problems, Problem{
			Impact: Dropped, File: file, Offset: instructions[i].start,
			Message: "This instruction copies the pages, and none copies " + name + ".", Fix: "Add `" + line + "` above this line.",
			FixedText: source.Apply(text, insertInstruction(text, instructions[i].start, line)), FixSummary: "copies " + name,
		})
	}
	return problems
}
