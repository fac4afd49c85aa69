package guard

import (
	"path"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"

	"github.com/example/hbwizard/internal/syntax/source"
	"github.com/example/hbwizard/pkg/security"
)

// checkIgnoreFile denies an edit after which an ignore file no longer excludes a secret from commits, images or uploads.
// A .gitignore must keep excluding every path, because it also determines what an agent may read.
func checkIgnoreFile(c fileChange) error {
	name := strings.ToLower(path.Base(c.file))
	if extension := path.Ext(name); !strings.HasSuffix(extension, "ignore") {
		return nil
	}
	before, after := parseIgnoreRules(c.before), parseIgnoreRules(c.after)
	isRootRelative := strings.HasSuffix(name, ".dockerignore") || name == ".containerignore"
	matchedBefore, matchedAfter := newIgnoreMatcher(before, isRootRelative), newIgnoreMatcher(after, isRootRelative)
	for _, sample := range listSamplePaths(slices.Concat(before, after)) {
		isProtected := security.IsSensitivePath(sample) || strings.Contains(sample, "secret") || name == ".gitignore" && !security.IsEnvTemplate(sample)
		// A new negation can also override a rule in a parent directory's ignore file.
		isNegated := slices.Contains(after, "!"+sample) && !slices.Contains(before, "!"+sample)
		if isProtected && (matchedBefore(sample) || isNegated) && !matchedAfter(sample) {
			return newDenial("%s must keep excluding paths such as %s. Only env templates, such as .env.example, may get an exception.", c.displayPath, sample)
		}
	}
	return nil
}

func parseIgnoreRules(text string) []string {
	var rules []string
	for line := range strings.Lines(strings.TrimPrefix(text, source.BOM)) {
		if rule := strings.TrimRight(line, " \r\n"); rule != "" && rule[0] != '#' {
			rules = append(rules, rule)
		}
	}
	return rules
}

// newIgnoreMatcher returns a function that reports whether rules exclude a file. Docker matches each rule from the root.
func newIgnoreMatcher(rules []string, isRootRelative bool) func(file string) bool {
	patterns := make([]gitignore.Pattern, len(rules))
	for i, rule := range rules {
		if pattern, isNegated := strings.CutPrefix(rule, "!"); isRootRelative {
			if rule = "/" + strings.TrimPrefix(path.Clean(pattern), "/"); isNegated {
				rule = "!" + rule
			}
		}
		patterns[i] = gitignore.ParsePattern(rule, nil)
	}
	matcher := gitignore.NewMatcher(patterns)
	return func(file string) bool { return matcher.Match(strings.Split(file, "/"), false) }
}

// listSamplePaths returns common secret files and paths that each rule matches, at the root and in a subdirectory.
func listSamplePaths(rules []string) []string {
	samples := slices.Clone(sampleSensitiveFiles)
	for _, rule := range rules {
		pattern := strings.NewReplacer("**/", "", "**", "*", "?", "x").Replace(strings.Trim(strings.TrimPrefix(rule, "!"), "/"))
		if isTemplate := security.IsEnvTemplate(strings.ReplaceAll(pattern, "*", "x")); !isTemplate {
			samples = append(samples, strings.ReplaceAll(pattern, "*", "x"))
			if strings.HasSuffix(rule, "/") {
				samples = append(samples, strings.ReplaceAll(pattern, "*", "x")+"/file")
			}
		}
	}
	for _, sample := range slices.Clone(samples) {
		samples = append(samples, "app/"+sample)
	}
	return samples
}
