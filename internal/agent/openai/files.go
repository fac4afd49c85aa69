package openai

import (
	"cmp"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/example/hbwizard/internal/guard"
	"github.com/example/hbwizard/internal/platform/atomicfile"
	"github.com/example/hbwizard/internal/platform/fspath"
	"github.com/example/hbwizard/internal/repo/vfs"
	"github.com/example/hbwizard/pkg/security"
	"github.com/example/hbwizard/pkg/security/scan"
)

// fileTool is a tool that the loop runs itself.
type fileTool struct {
	name, description string
	parameters        []string // all are required strings
	newOperation      func(args []string, model string) guard.Operation
}

var fileTools = []fileTool{
	{"Read", "Read a file of the project.", []string{"file_path"}, func(args []string, _ string) guard.Operation {
		return guard.ReadFile{Path: args[0], IsRedacted: true}
	}},
	{"Write", "Create or replace a file.", []string{"file_path", "content"}, func(args []string, model string) guard.Operation {
		return guard.WriteFile{Path: args[0], Content: args[1], Model: model}
	}},
	{"Edit", "Replace text that occurs once in a file.", []string{"file_path", "old_string", "new_string"}, func(args []string, model string) guard.Operation {
		return guard.EditFile{Path: args[0], OldText: args[1], NewText: args[2], Model: model}
	}},
	{"Glob", "List the files that match a pattern such as src/**/*.ts.", []string{"pattern"}, func(args []string, _ string) guard.Operation {
		return guard.ListFiles{Glob: args[0]}
	}},
	{"Grep", "List the lines that match a regular expression.", []string{"pattern"}, func(args []string, _ string) guard.Operation {
		return guard.Search{Pattern: args[0], ReturnsLines: true, IsRedacted: true}
	}},
}

func (t fileTool) buildSchema() map[string]any {
	properties := map[string]any{}
	for _, name := range t.parameters {
		properties[name] = map[string]string{"type": "string"}
	}
	return map[string]any{"type": "object", "properties": properties, "required": t.parameters}
}

func (t fileTool) decodeOperation(input map[string]any, model string) guard.Operation {
	args := make([]string, len(t.parameters))
	for i, name := range t.parameters {
		var ok bool
		if args[i], ok = input[name].(string); !ok {
			return guard.Unsupported{Reason: fmt.Sprintf("%s requires %s, as a string.", t.name, name)}
		}
	}
	return t.newOperation(args, model)
}

const maxOutputLength = 60_000

// runFileOperation performs an operation that the guard has allowed.
func (t *toolbox) runFileOperation(operation guard.Operation) (output string, err error) {
	files := vfs.New(t.task.Dir, t.task.Dir)
	switch operation := operation.(type) {
	case guard.ReadFile:
		output, err = readRedacted(files, fspath.Join(files.Dir, operation.Path))
	case guard.WriteFile:
		output, err = writeFile(files, operation.Path, operation.Content)
	case guard.EditFile:
		output, err = editFile(files, operation)
	case guard.ListFiles:
		matches := slices.DeleteFunc(listSearchableFiles(files), func(name string) bool {
			return !doublestar.MatchUnvalidated(strings.TrimPrefix(operation.Glob, "./"), name)
		})
		output = cmp.Or(strings.Join(matches, "\n"), "No file matches.")
	case guard.Search:
		output, err = t.searchFiles(files, operation.Pattern)
	}
	if len(output) > maxOutputLength {
		output = strings.ToValidUTF8(output[:maxOutputLength], "") + fmt.Sprintf("\n(truncated at %d bytes)", maxOutputLength)
	}
	return output, err
}

func readRedacted(files *vfs.Tree, file string) (string, error) {
	text, err := files.ReadFile(file)
	if err != nil {
		return "", err
	}
	return scan.RedactWithheld(files.DisplayPath(file), text)
}

func writeFile(files *vfs.Tree, name, content string) (string, error) {
	file, err := fspath.ResolveWithinRoot(files.Dir, fspath.Join(files.Dir, name))
	if err != nil {
		return "", err
	}
	return "Written.", atomicfile.Write(file, []byte(content), 0o666)
}

func editFile(files *vfs.Tree, edit guard.EditFile) (string, error) {
	text, err := files.ReadFile(fspath.Join(files.Dir, edit.Path))
	if err != nil {
		return "", err
	}
	if text, err = edit.Apply(text); err != nil {
		return "", err
	}
	return writeFile(files, edit.Path, text)
}

// listSearchableFiles returns the files that a search may return. It omits symlinks, which can point outside the project.
func listSearchableFiles(files *vfs.Tree) []string {
	var names []string
	files.WalkDirs(files.Dir, func(dir string, entries map[string]fs.FileMode) bool {
		for name, mode := range entries {
			if file := dir + "/" + name; mode.IsRegular() && !security.IsSensitivePath(files.DisplayPath(file)) {
				names = append(names, files.DisplayPath(file))
			}
		}
		return true
	})
	slices.Sort(names)
	return names
}

func (t *toolbox) searchFiles(files *vfs.Tree, expression string) (string, error) {
	pattern, err := regexp.Compile("(?m)" + expression)
	if err != nil {
		return "", err
	}
	var matched []string
	for _, name := range listSearchableFiles(files) {
		if text := files.ReadText(files.Dir + "/" + name); !strings.Contains(text, "\x00") && pattern.MatchString(text) {
			matched = append(matched, files.Dir+"/"+name)
		}
	}
	var output strings.Builder
	for _, file := range t.guard.FilterReadable(matched) {
		// The redacted text is searched again, so that a pattern cannot test the value of a credential.
		text, err := readRedacted(files, file)
		if err != nil || output.Len() > maxOutputLength {
			continue
		}
		for i, line := range strings.Split(text, "\n") {
			if pattern.MatchString(line) {
				fmt.Fprintf(&output, "%s:%d:%.300s\n", files.DisplayPath(file), i+1, line)
			}
		}
	}
	return cmp.Or(output.String(), "No line matches."), nil
}
