package framework

import (
	"path"
	"runtime"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/repo/vfs"
)

// getPythonCommand returns the interpreter of the project's virtual environment, or of its package manager, or the one on PATH.
func (d *detector) getPythonCommand(args ...string) []string {
	for _, dir := range d.ListAncestorDirs(d.dir) {
		for _, name := range []string{".venv", "venv", "env"} {
			if python := d.FindFirstFile(path.Join(dir, name), "bin/python", "Scripts/python.exe"); python != "" {
				return append([]string{python}, args...)
			}
		}
		for _, manager := range [][2]string{{"uv.lock", "uv"}, {"poetry.lock", "poetry"}, {"Pipfile.lock", "pipenv"}} {
			if d.IsFile(path.Join(dir, manager[0])) {
				return append([]string{manager[1], "run", "python"}, args...)
			}
		}
	}
	if runtime.GOOS == "windows" {
		return append([]string{"python"}, args...)
	}
	return append([]string{"python3"}, args...)
}

// listTemplateDirs returns the directories below dir that have one of the conventional names and contain a file.
func (d *detector) listTemplateDirs(dir string) []string {
	var dirs []string
	for _, file := range d.ListFiles(dir) {
		segments := strings.Split(file[len(dir):], "/")
		i := slices.IndexFunc(segments[:len(segments)-1], func(name string) bool { return name == "templates" || name == "template" || name == "jinja2" })
		if i >= 0 && !vfs.IsTestPath(file[len(dir)+1:]) && !hasAnyWord(strings.Join(segments[:i], "/"), "tests docs static staticfiles") {
			dirs = append(dirs, dir+strings.Join(segments[:i+1], "/"))
		}
	}
	return slices.Compact(dirs)
}

// readPythonCode returns a file's text without the lines that are comments.
func (d *detector) readPythonCode(file string) string {
	var code strings.Builder
	for line := range strings.Lines(d.ReadText(file)) {
		if !strings.HasPrefix(strings.TrimSpace(line), "#") {
			code.WriteString(line)
		}
	}
	return code.String()
}
