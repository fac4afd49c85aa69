package guard

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/example/hbwizard/pkg/security/scan"
)

// check scans the entire file before the read, because a hook that fails afterwards cannot withhold the result.
func (o ReadFile) check(g *Guard) error {
	file, err := g.resolvePath(g.WorkingDir, o.Path)
	if err != nil {
		return err
	}
	// git runs during the scan. An ignored file is denied whatever it contains, so an injection in it does not abort the run.
	ignoredErr := make(chan error, 1)
	go func() { ignoredErr <- g.checkNotIgnored(file) }()
	var findings []scan.Finding
	text, err := g.readContent(file)
	if err == nil {
		findings, err = g.scanFile(file, text)
	}
	err = cmp.Or(<-ignoredErr, err)
	findings = slices.DeleteFunc(findings, func(f scan.Finding) bool { return f.EndLine < o.FirstLine })
	if err != nil || o.IsRedacted || len(findings) == 0 || o.LineCount > 0 && findings[0].Line >= max(1, o.FirstLine)+o.LineCount {
		return err
	}
	return newDenial("Parts of %s are withheld:\n%s\nRead the other lines with offset and limit; Edit works after that.", g.project.DisplayPath(file), describeWithheldLines(findings))
}

func (o ListFiles) check(g *Guard) error {
	dir, err := g.resolvePath(g.WorkingDir, o.Dir)
	if err != nil {
		return err
	}
	return g.checkGlobPattern(dir, o.Glob)
}

// readContent returns a file's content. A directory or a missing file has none; the tool reports those errors.
func (g *Guard) readContent(file string) (string, error) {
	info, err := os.Stat(file)
	switch {
	case errors.Is(err, fs.ErrNotExist) || err == nil && info.IsDir():
		return "", nil
	case err != nil:
		return "", err
	case !info.Mode().IsRegular() || info.Size() > scan.MaxSize:
		return "", newDenial("%s cannot be scanned: only regular files of up to %d MiB can.", g.project.DisplayPath(file), scan.MaxSize>>20)
	}
	data, err := os.ReadFile(file)
	return string(data), err
}

// scanFile returns the parts of text that must be withheld from the model. An injection aborts the run.
func (g *Guard) scanFile(file, text string) ([]scan.Finding, error) {
	findings, err := scan.CheckInput(g.project.DisplayPath(file), text)
	if i := slices.IndexFunc(findings, scan.Finding.IsInjection); i >= 0 {
		return nil, newInjectionAbort(g.project.DisplayPath(file), findings[i])
	}
	return findings, err
}

func describeWithheldLines(findings []scan.Finding) string {
	const maxLineCount = 20
	var lines []string
	for _, f := range findings[:min(len(findings), maxLineCount)] {
		if f.EndLine == f.Line {
			lines = append(lines, fmt.Sprintf("line %d: %s", f.Line, f.Message))
		} else {
			lines = append(lines, fmt.Sprintf("lines %d-%d: %s", f.Line, f.EndLine, f.Message))
		}
	}
	return strings.Join(slices.Compact(lines), "\n")
}

func newInjectionAbort(origin string, finding scan.Finding) error {
	return newAbort("The run was stopped: %s contains a prompt injection (%s). %s Remove that text, or use --agent builtin.", origin, finding.Rule, finding.Message)
}

// scanResult aborts the run if a tool's output contains an injection or, unless it is redacted, a credential.
func scanResult(origin, output string, isRedacted bool) error {
	findings, err := scan.CheckInput(origin, output)
	for _, f := range findings {
		if f.IsInjection() {
			return newInjectionAbort(origin, f)
		} else if f.IsCredential() && !isRedacted {
			return newAbort("The run was stopped to withhold %s from the model. %s", origin, f.Message)
		}
	}
	return err
}
