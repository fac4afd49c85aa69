package deploy

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/moby/patternmatcher"
	"github.com/moby/patternmatcher/ignorefile"

	"github.com/example/hbwizard/internal/platform/fspath"
	"github.com/example/hbwizard/internal/repo/project"
	"github.com/example/hbwizard/internal/syntax/source"
)

// image is a stage of a Dockerfile that builds the app.
type image struct {
	file    string
	context string // the build context, inferred from the COPY instructions
	stages  []*stage
	stage   *stage
	run     instruction   // the instruction that builds
	before  []instruction // those that precede it in the stage and its ancestors
	runDir  string        // the directory of the repository that corresponds to run.workdir
}

func (b *Build) listDockerfiles() []string {
	return b.findOwnFiles("Dockerfiles", func(name string) bool {
		lower := strings.ToLower(name)
		return (strings.Contains(lower, "dockerfile") || strings.HasPrefix(lower, "containerfile")) &&
			!slices.Contains([]string{".dockerignore", ".md", ".bak", ".orig"}, path.Ext(lower)) && !source.IsCode(name)
	})
}

// listImages lists each stage that builds the app.
func (b *Build) listImages() []*image {
	if !b.hasImageList {
		b.hasImageList = true
		for _, file := range b.listDockerfiles() {
			b.images = append(b.images, b.findImages(file)...)
		}
	}
	return b.images
}

func (b *Build) findImages(file string) (images []*image) {
	stages := b.repo.Memoize("Dockerfile", file, func() []*stage { return parseStages(b.repo.ReadText(file)) })
	context := b.inferContext(file, stages)
	for _, current := range stages {
		if slices.ContainsFunc(images, func(earlier *image) bool { return earlier.stage == current.parent }) {
			continue
		}
		for i, run := range current.history {
			if b.prunesOtherPackage(run.script) {
				return nil
			}
			if run.script == "" || slices.ContainsFunc(images, func(earlier *image) bool { return earlier.run.start == run.start }) {
				continue
			}
			candidate := &image{file: file, context: context, stages: stages, stage: current, run: run, before: current.history[:i]}
			if candidate.runDir = b.mapToRepository(candidate); b.runsBuild(run.script, candidate.runDir) {
				images = append(images, candidate)
				break
			}
		}
	}
	return images
}

func (b *Build) prunesOtherPackage(script string) bool {
	return strings.Contains(script, "prune") && slices.ContainsFunc(parseCommands(script), func(argv []string) bool {
		i := slices.Index(argv, "prune")
		if i < 1 || getProgram(argv[i-1:]) != "turbo" {
			return false
		}
		names, values := splitArguments(argv[i+1:], []string{"--scope"}, []string{"--out-dir"})
		return !b.matchesFilters(append(names, values[0]...))
	})
}

// inferContext returns the directory in which the most COPY sources exist. A Dockerfile does not record its context.
func (b *Build) inferContext(file string, stages []*stage) string {
	best, bestScore := b.app.Dir, -1
	for _, dir := range append(b.repo.ListAncestorDirs(path.Dir(file)), b.app.Dir) {
		score := 0
		for _, current := range stages {
			for _, next := range current.history {
				sources, _ := next.splitCopy()
				score += 2 * len(slices.DeleteFunc(sources, func(name string) bool { return !b.matchesAnyPath(dir, name) }))
			}
		}
		if b.repo.IsFile(path.Join(dir, ".dockerignore")) {
			score++
		}
		if fspath.Contains(dir, b.app.Dir) && score > bestScore {
			best, bestScore = dir, score
		}
	}
	return best
}

func (b *Build) matchesAnyPath(dir, pattern string) bool {
	return slices.ContainsFunc(b.repo.ListNames(path.Join(dir, path.Dir(pattern))), func(name string) bool {
		return name == path.Base(pattern) || doublestar.MatchUnvalidated(path.Base(pattern), name)
	})
}

// mapToRepository returns the directory from which the working directory of the build was copied.
func (b *Build) mapToRepository(img *image) string {
	best, bestScore := img.context, 0
	for _, next := range img.before {
		sources, destination := next.splitCopy()
		for _, name := range sources {
			from, to := path.Join(img.context, name), joinContainerPath(next.workdir, destination)
			if !b.repo.IsDir(from) {
				if from = path.Dir(from); path.Base(to) == path.Base(name) {
					to = path.Dir(to)
				}
			}
			if slices.Contains(next.flags, "--parents") {
				from = img.context
			}
			dir := path.Join(from, fspath.Rel(to, img.run.workdir))
			if score := 1 + map[bool]int{true: 1}[to == img.run.workdir]; score >= bestScore && fspath.Contains(img.context, dir) && b.repo.IsFile(path.Join(dir, "package.json")) {
				best, bestScore = dir, score
			}
		}
	}
	if bestScore < 2 && path.Base(img.run.workdir) == path.Base(b.app.Dir) && strings.Count(img.run.workdir, "/") > 1 {
		return b.app.Dir
	}
	return best
}

// isCopied reports whether an instruction that the build depends on copies or mounts file. It disregards .dockerignore.
func (img *image) isCopied(file string) bool {
	instructions := append(slices.Clone(img.before), img.run)
	for _, dependency := range img.stage.dependencies[1:] {
		instructions = append(instructions, dependency.history...)
	}
	relative := fspath.Rel(img.context, file)
	return fspath.Contains(img.context, file) && slices.ContainsFunc(instructions, func(next instruction) bool {
		sources, _ := next.splitCopy()
		if next.start == img.run.start {
			sources = next.listBindSources()
		}
		return slices.ContainsFunc(sources, func(pattern string) bool {
			return pattern == "." || strings.Contains(pattern, "$") || fspath.Contains(pattern, relative) || doublestar.MatchUnvalidated(pattern+"{,/**}", relative)
		})
	})
}

func (i instruction) listBindSources() (sources []string) {
	for _, flag := range i.flags {
		mount := instruction{flags: []string{flag}}
		if kind := mount.listOptionValues("type"); strings.HasPrefix(flag, "--mount=") && (kind == nil || kind[0] == "bind") && mount.listOptionValues("from") == nil {
			sources = append(sources, path.Clean("./"+strings.Join(slices.Concat(mount.listOptionValues("source"), mount.listOptionValues("src")), "")))
		}
	}
	return sources
}

// findIgnoreFile returns the .dockerignore that applies to img, or "".
func (b *Build) findIgnoreFile(img *image) string {
	return b.repo.FindFirstFile("", img.file+".dockerignore", path.Join(img.context, ".dockerignore"))
}

func (b *Build) isDockerIgnored(img *image, file string) bool {
	patterns, err := ignorefile.ReadAll(strings.NewReader(b.repo.ReadText(b.findIgnoreFile(img))))
	if err != nil {
		return false
	}
	isIgnored, err := patternmatcher.MatchesOrParentMatches(fspath.Rel(img.context, file), patterns)
	return isIgnored && err == nil
}

// hasOtherSource reports whether the build may get v without a build argument: from an env file or a secret.
func (b *Build) hasOtherSource(img *image, v variable) bool {
	return v.envFile != "" && img.isCopied(v.envFile) && !b.isDockerIgnored(img, v.envFile) ||
		slices.ContainsFunc(append(slices.Clone(img.before), img.run), func(next instruction) bool {
			targets := slices.Concat(next.listOptionValues("id"), next.listOptionValues("target"), next.listOptionValues("dst"))
			return loadsUnknownEnv(next.script) || slices.Contains(next.listOptionValues("type"), "secret") && strings.Contains(strings.Join(targets, " "), "env")
		})
}

// buildArgument is how a stage receives a variable.
type buildArgument struct {
	name       string // the build argument that supplies it; empty if the Dockerfile or a secret sets the value
	isDeclared bool
	offset     int // where an ARG must be for the build to see it
}

func (img *image) resolveArgument(name string) buildArgument {
	if img.run.isStartup() { // it has the container's environment
		return buildArgument{isDeclared: true}
	}
	return img.resolveReference(name, append(slices.Clone(img.before), img.run), img.run.start)
}

func (img *image) resolveReference(name string, history []instruction, offset int) buildArgument {
	argument := buildArgument{name: name, offset: offset}
	for i, next := range slices.Backward(history) {
		if slices.Contains(slices.Concat(next.listOptionValues("env"), next.listOptionValues("id")), name) {
			return buildArgument{isDeclared: true}
		}
		value, isAssigned := next.findAssignedValue(name)
		reference := getReferencedName(value)
		switch {
		case !isAssigned:
		case reference != "" && (next.keyword != "ARG" || reference != name):
			return img.resolveReference(reference, history[:i], next.start)
		case value != "":
			return buildArgument{isDeclared: true}
		case next.keyword == "ARG":
			argument.isDeclared = true // an earlier ENV takes precedence only in the legacy builder
			return argument
		}
	}
	return argument
}

// findAssignedValue returns the value that an ARG, an ENV or the script of a RUN assigns to name.
func (i instruction) findAssignedValue(name string) (string, bool) {
	for _, assignment := range i.listAssignments() {
		if assignment[0] == name {
			return assignment[1], true
		}
	}
	_, rest, found := strings.Cut(i.script, name+"=")
	return strings.Trim(cmp.Or(append(strings.Fields(rest), "")...), `"'`), found
}

// getReferencedName returns NAME for a value that is $NAME or ${NAME}, or "".
func getReferencedName(value string) string {
	name, isReference := strings.CutPrefix(value, "$")
	name = strings.TrimSuffix(strings.TrimSuffix(strings.TrimPrefix(name, "{"), "}"), ":-")
	if !isReference || strings.ContainsAny(name, "$(:/ ") {
		return ""
	}
	return name
}

// listMissingArguments returns the variables whose build argument isPassed rejects. Each has the name of that argument.
func (b *Build) listMissingArguments(img *image, isPassed func(name string) bool) (missing []variable, impact Impact) {
	for _, v := range b.variables {
		if argument := img.resolveArgument(v.name); argument.name != "" && !isPassed(argument.name) {
			impact = max(impact, b.getImpact([]variable{v}, func(v variable) bool { return b.hasOtherSource(img, v) }))
			v.name = argument.name
			missing = append(missing, v)
		}
	}
	return missing, impact
}

// findImageInText returns an image whose Dockerfile, or whose app, text names by its path from the root, or nil.
func (b *Build) findImageInText(text string) *image {
	for _, img := range b.listImages() {
		if project.ContainsWord(text, fspath.Rel(b.repo.Root, img.file)) || b.app.Dir != b.repo.Root && project.ContainsWord(text, path.Base(b.app.Dir)) {
			return img
		}
	}
	return nil
}

// findImage returns the image that a build of dockerfile up to targetStage includes, or nil. An empty targetStage is the last stage.
func (b *Build) findImage(dockerfile, targetStage string) *image {
	for _, img := range b.listImages() {
		final := img.stages[len(img.stages)-1]
		if i := slices.IndexFunc(img.stages, func(s *stage) bool { return targetStage != "" && strings.EqualFold(s.name, targetStage) }); i >= 0 {
			final = img.stages[i]
		}
		if img.file == dockerfile && slices.Contains(final.dependencies, img.stage) {
			return img
		}
	}
	return nil
}
