package deploy

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/platform/fspath"
	"github.com/example/hbwizard/internal/syntax/source"
)

// docker declares each variable as an ARG of the stage that builds, and copies the SDK's source files into it.
// It adds no ENV: without a build argument, that would set an empty value, which overrides an env file.
var docker = target{findProblems: (*Build).findDockerProblems, remove: (*Build).removeFromDockerfiles, listSteps: (*Build).listDockerSteps}

func (b *Build) findDockerProblems() (problems []Problem) {
	for _, img := range b.listImages() {
		problems = slices.Concat(problems, b.findUncopiedFiles(img), b.findIgnoredFiles(img), b.findUndeclaredArguments(img))
	}
	return problems
}

func (b *Build) findUndeclaredArguments(img *image) []Problem {
	text := b.repo.ReadText(img.file)
	var missing []variable
	var edits []source.Edit
	var lines []string
	for _, v := range b.variables {
		if argument := img.resolveArgument(v.name); !argument.isDeclared {
			missing, lines = append(missing, v), append(lines, "ARG "+argument.name)
			edits = append(edits, insertInstruction(text, argument.offset, "ARG "+argument.name))
		}
	}
	if len(missing) == 0 || isNonProductionFile(img.file) {
		return nil
	}
	problem := Problem{
		Impact: b.getImpact(missing, func(v variable) bool { return b.hasOtherSource(img, v) }), File: img.file, Offset: img.resolveArgument(missing[0].name).offset,
		Message:   "The Docker stage that builds the app does not receive " + joinNames(missing) + ".",
		Fix:       "Add `" + strings.Join(lines, "` and `") + "` above this line, and pass each value with --build-arg.",
		FixedText: source.Apply(text, edits...), FixSummary: "declares " + joinNames(missing) + " in " + img.stage.label,
	}
	if problem.Impact == Conditional {
		problem.Message = "The Docker build gets " + joinNames(missing) + " only from a source that git does not carry."
	}
	return []Problem{problem}
}

// insertInstruction inserts a line above the instruction at offset and above its comment.
func insertInstruction(text string, offset int, line string) source.Edit {
	indent := text[offset : len(text)-len(strings.TrimLeft(text[offset:], " \t"))]
	for offset > 0 {
		previous := strings.LastIndexByte(text[:offset-1], '\n') + 1
		if !strings.HasPrefix(strings.TrimSpace(text[previous:offset]), "#") {
			break
		}
		offset = previous
	}
	return source.Insert(offset, indent+line+source.DetectNewline(text))
}

func (b *Build) findUncopiedFiles(img *image) []Problem {
	missing := slices.DeleteFunc(slices.Clone(b.files), img.isCopied)
	// If no source file is copied, the sources arrive in a way that is not modelled, such as git clone.
	if len(missing) == 0 || !slices.ContainsFunc(b.repo.ListFiles(b.app.Dir), func(file string) bool { return source.IsCode(file) && img.isCopied(file) }) {
		return nil
	}
	ownerFlag := ""
	for _, next := range img.before {
		if sources, _ := next.splitCopy(); sources != nil {
			ownerFlag = strings.Join(mapItems(next.listOptionValues("chown"), func(owner string) string { return "--chown=" + owner + " " }), "")
		}
	}
	text := b.repo.ReadText(img.file)
	var lines []string
	var edits []source.Edit
	for _, dir := range slices.Compact(slices.Sorted(slices.Values(mapItems(missing, path.Dir)))) {
		var args []string
		for _, file := range missing {
			if path.Dir(file) == dir {
				args = append(args, strings.ReplaceAll(fspath.Rel(img.context, file), "[", "[[]")) // a source is a glob
			}
		}
		lines = append(lines, "COPY "+ownerFlag+formatCopyArguments(append(args, fspath.Rel(img.runDir, dir)+"/")))
		edits = append(edits, insertInstruction(text, img.run.start, lines[len(lines)-1]))
	}
	names := strings.Join(mapItems(missing, b.repo.DisplayPath), ", ")
	return []Problem{{
		Impact: Dropped, File: img.file, Offset: img.run.start,
		Message: "No COPY instruction copies " + names + " into the Docker stage that builds the app.", Fix: "Add `" + strings.Join(lines, "` and `") + "` above this line.",
		FixedText: source.Apply(text, edits...), FixSummary: "copies " + names + " into " + img.stage.label,
	}}
}

func formatCopyArguments(args []string) string {
	if !strings.ContainsAny(strings.Join(args, ""), " \t\r\n\"'") {
		return strings.Join(args, " ")
	}
	encoded, _ := json.Marshal(args) // strings always encode
	return string(encoded)
}

func (b *Build) findIgnoredFiles(img *image) []Problem {
	ignored := slices.DeleteFunc(slices.Clone(b.files), func(file string) bool { return !b.isDockerIgnored(img, file) })
	if len(ignored) == 0 {
		return nil
	}
	file, names := b.findIgnoreFile(img), strings.Join(mapItems(ignored, b.repo.DisplayPath), ", ")
	lines := mapItems(ignored, func(name string) string { return "!" + strings.ReplaceAll(fspath.Rel(img.context, name), "[", `\[`) })
	return []Problem{{
		Impact: Dropped, File: file, Offset: -1,
		Message: "The Docker build context excludes " + names + ".", Fix: "Add `" + strings.Join(lines, "` and `") + "` at the end of this file.",
		FixedText: source.AppendLines(b.repo.ReadText(file), lines...), FixSummary: "gains an exception for " + names,
	}}
}

func (b *Build) removeFromDockerfiles() map[string]string {
	texts := map[string]string{}
	for _, file := range b.listDockerfiles() {
		text := b.repo.ReadText(file)
		context := b.inferContext(file, parseStages(text))
		isDeleted := func(name string) bool {
			name = path.Join(context, strings.NewReplacer("[[]", "[", `\[`, "[").Replace(name))
			return slices.Contains(b.files, name) || slices.Contains(b.files, path.Join(name, framework.ScriptLoader))
		}
		for _, next := range slices.Backward(parseInstructions(text)) { // so that offsets stay valid
			sources, _ := next.splitCopy()
			deleted := slices.DeleteFunc(slices.Clone(sources), func(name string) bool { return !isDeleted(name) })
			assignments := next.listAssignments()
			if len(deleted) > 0 && len(deleted) == len(sources) || len(assignments) == 1 && b.isRemovableVariable(file, assignments[0][0]) {
				text = removeLines(text, next.start, next.end)
				continue
			}
			for _, argument := range next.args { // a COPY of a missing file fails
				if slices.Contains(deleted, path.Clean(argument)) {
					remaining := strings.Replace(text[next.start:next.end], " "+argument+" ", " ", 1)
					text, next.end = text[:next.start]+remaining+text[next.end:], next.start+len(remaining)
				}
			}
		}
		texts[file] = text
		if ignoreFile := b.findIgnoreFile(&image{file: file, context: context}); ignoreFile != "" {
			texts[ignoreFile] = source.RemoveLines(b.repo.ReadText(ignoreFile), func(line string) bool { return strings.HasPrefix(line, "!") && isDeleted(line[1:]) })
		}
	}
	return texts
}

// removeLines removes the lines from the one that starts at start through the one that contains end.
func removeLines(text string, start, end int) string {
	if _, rest, hasLineBreak := strings.Cut(text[end:], "\n"); hasLineBreak {
		return text[:start] + rest
	}
	return strings.TrimSuffix(text[:start], source.DetectNewline(text))
}

// listDockerSteps shows the command for one image; the flags are the same for the others.
func (b *Build) listDockerSteps() []string {
	for _, img := range b.listImages() {
		if flags := b.formatBuildArgumentFlags(img, img.context); flags != "" && !isNonProductionFile(img.file) && !b.isBuiltByAnotherTarget(img) {
			if name := fspath.Rel(img.context, img.file); name != "Dockerfile" {
				flags += " -f " + quoteArgument(name)
			}
			return []string{b.formatCommands("Docker: the values are needed at build time; `docker run -e` is too late.", img.context, "docker build"+flags+" .")}
		}
	}
	return nil
}

func (b *Build) isBuiltByAnotherTarget(img *image) bool {
	return b.findFlyImage() == img || slices.ContainsFunc(b.listServices(), func(s service) bool { return s.image == img })
}

// formatBuildArgumentFlags returns the --build-arg flags of a command that runs in dir, each after a space.
func (b *Build) formatBuildArgumentFlags(img *image, dir string) (flags string) {
	for _, v := range b.variables {
		if name := img.resolveArgument(v.name).name; name != "" && v.isRequired {
			flags += " --build-arg " + name + "=" + formatValue(v, dir)
		}
	}
	return flags
}
