package guard

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/analysis/rules"
	"github.com/example/hbwizard/internal/platform/fspath"
	"github.com/example/hbwizard/internal/repo/vfs"
	"github.com/example/hbwizard/internal/syntax/source"
	"github.com/example/hbwizard/internal/textsearch"
	"github.com/example/hbwizard/manifests"
	"github.com/example/hbwizard/pkg/acceptance/finding"
	"github.com/example/hbwizard/pkg/security"
	"github.com/example/hbwizard/pkg/security/redact"
	"github.com/example/hbwizard/pkg/security/scan"
)

// fileChange is a file before and after a write.
type fileChange struct {
	file, displayPath string
	before, after     string
}

func (o WriteFile) check(g *Guard) error {
	return g.checkWrite(o.Path, o.Model, func(string) (string, error) { return o.Content, nil })
}

func (o EditFile) check(g *Guard) error { return g.checkWrite(o.Path, o.Model, o.Apply) }

// checkWrite checks the content that a file will have after transform.
func (g *Guard) checkWrite(name, model string, transform func(before string) (after string, err error)) (err error) {
	if fastModel := g.runConfig.FastModel; model != "" && fastModel != "" && trimDateSuffix(model) == trimDateSuffix(fastModel) {
		return newDenial("Call select_install_target first. Files can be written once the app is selected.")
	}
	var c fileChange
	if c.file, err = g.resolveWritablePath(g.WorkingDir, name); err != nil {
		return err
	}
	if c.displayPath = g.project.DisplayPath(c.file); g.project.IsDir(c.file) {
		return newDenial("%s is a directory.", c.displayPath)
	}
	if err := g.checkNotIgnored(c.file); err != nil {
		return err
	}
	if c.before, err = g.readContent(c.file); err != nil {
		return err
	}
	if c.after, err = transform(c.before); err != nil {
		return err
	} else if len(c.after) > scan.MaxSize {
		return errTooLarge
	}
	for _, check := range []func(fileChange) error{checkPlaceholders, checkPackageFile, checkIgnoreFile, g.checkCSP, g.checkContent} {
		if err := check(c); err != nil {
			return err
		}
	}
	return g.beginExternalWrite(c.file)
}

var compileDateSuffix = textsearch.CompileLazily(`[-@]\d{4}-?\d\d-?\d\d$`)

func trimDateSuffix(model string) string { return compileDateSuffix().ReplaceAllString(model, "") }

// resolveWritablePath resolves a file that an agent may change.
func (g *Guard) resolveWritablePath(dir, name string) (string, error) {
	file, err := g.resolvePath(dir, name)
	if err != nil {
		return "", err
	}
	if restriction := cmp.Or(security.GetWriteRestriction(g.project.DisplayPath(file)), security.GetWriteRestriction(g.project.DisplayPath(fspath.Join(dir, name)))); restriction != "" {
		return "", newDenial("%s may not be changed: it is %s.", g.project.DisplayPath(file), restriction)
	}
	return file, nil
}

var errTooLarge = newDenial("The file would be too large to scan.")

// Apply returns text with the edit applied, in the line endings of text. It denies an inexact
// match, which Claude Code may still apply with a result that the guard cannot predict.
func (o EditFile) Apply(text string) (string, error) {
	oldText, newText := o.OldText, o.NewText
	if source.DetectNewline(text) == "\r\n" && !strings.Contains(oldText+newText, "\r") { // models write LF
		oldText, newText = strings.ReplaceAll(oldText, "\n", "\r\n"), strings.ReplaceAll(newText, "\n", "\r\n")
	}
	count := strings.Count(text, oldText)
	switch {
	case count == 0 || oldText == "" && text != "":
		return "", newDenial("old_string is not in the file. Read the file, and copy the text exactly.")
	case count > 1 && !o.ReplaceAll:
		return "", newDenial("old_string occurs %d times. Include more of the surrounding text.", count)
	case count*len(newText) > scan.MaxSize:
		return "", errTooLarge
	}
	return strings.ReplaceAll(text, oldText, newText), nil
}

// violation is a finding in a written file. Its identity does not depend on its line.
type violation struct{ identity, text string }

// maxReportedViolations limits the length of a denial.
const maxReportedViolations = 8

// checkContent denies the violations that a write adds, and ignores those that the file already had.
func (g *Guard) checkContent(c fileChange) error {
	violations, err := g.findViolations(c, c.after)
	if err != nil || len(violations) == 0 {
		return err
	}
	existing, err := g.findViolations(c, c.before)
	if err != nil {
		return err
	}
	existingCounts := map[string]int{}
	for _, p := range existing {
		existingCounts[p.identity]++
	}
	var lines []string
	for _, p := range violations {
		if existingCounts[p.identity]--; existingCounts[p.identity] < 0 && len(lines) < maxReportedViolations && !slices.Contains(lines, p.text) {
			lines = append(lines, p.text)
		}
	}
	if len(lines) == 0 {
		return nil
	}
	return newDenial("Nothing was written. Correct this and try again:\n%s", strings.Join(lines, "\n"))
}

func (g *Guard) findViolations(c fileChange, text string) ([]violation, error) {
	findings, err := scan.CheckWrite(c.displayPath, text)
	if err != nil {
		return nil, err
	}
	var violations []violation
	for _, f := range findings {
		if f.IsInjection() {
			return nil, newInjectionAbort(c.displayPath, f)
		}
		violations = append(violations, violation{f.Rule + f.Text, fmt.Sprintf("%s:%d: %s: %s", c.displayPath, f.Line, f.Rule, f.Message)})
	}
	violations = append(violations, findDataLeaks(c, text)...)
	for _, f := range g.checkInitContract(c, text) {
		violations = append(violations, violation{f.Message + f.Source, fmt.Sprintf("%s:%d: %s: %s %s", f.File, f.Line, f.Code, f.Message, f.Fix)})
	}
	return violations, nil
}

// findDataLeaks returns the places where code exposes the environment to the browser, or passes private data to the SDK.
func findDataLeaks(c fileChange, text string) (violations []violation) {
	if !source.IsCode(c.file) && !isBuildConfig(c.displayPath) {
		return nil
	}
	file, err := source.Parse(c.file, text)
	if err != nil { // it does not build, so it cannot leak
		return nil
	}
	report := func(offset int, rule, message string) {
		violations = append(violations, violation{message, fmt.Sprintf("%s:%d: %s: %s", c.displayPath, source.GetLineNumber(text, offset), rule, message)})
	}
	for _, script := range append([]*source.File{file}, file.Scripts...) {
		flow := newDataFlow(script.Body)
		findEnvExposures(c.displayPath, script.Body, flow, report)
		findPrivateDataCalls(script, flow, report)
	}
	return violations
}

// checkPlaceholders denies a write that would store a redacted read in place of the withheld text.
func checkPlaceholders(c fileChange) error {
	if strings.Count(c.after, redact.Placeholder) > strings.Count(c.before, redact.Placeholder) && c.before != "" {
		return newDenial("%s replaces text that was withheld from you, and writing it would destroy that text. Use Edit on the other lines.", redact.Placeholder)
	}
	return nil
}

func (g *Guard) checkInitContract(c fileChange, text string) []finding.Finding {
	for _, sdk := range manifests.GetSDKs() {
		if source.IsCode(c.file) && !vfs.IsTestPath(c.displayPath) && strings.Contains(text, sdk.Name()) {
			return rules.CheckFile(g.project, g.findAppOfFile(c.file), c.file, text)
		}
	}
	return nil
}

// findAppOfFile returns the app that contains file, else the run's, else a plain browser app.
func (g *Guard) findAppOfFile(file string) *framework.App {
	repo := g.project
	var roots []string
	for _, dir := range repo.ListAncestorDirs(path.Dir(file)) {
		if repo.FindFirstFile(dir, "package.json", "project.json") != "" {
			roots = append(roots, repo.DisplayPath(dir))
			break
		}
	}
	for _, root := range append(roots, cmp.Or(g.runConfig.App, ".")) {
		if apps, err := framework.Find(repo, framework.Selector{Root: root}); err == nil {
			return apps[0]
		}
	}
	return &framework.App{Framework: &framework.Framework{}, Dir: repo.Dir, Env: framework.Env{Loader: manifests.GetEnv().Loaders["vite"]}}
}
