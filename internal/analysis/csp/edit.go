package csp

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/repo/resolve"
	"github.com/example/hbwizard/internal/syntax/source"
)

// candidate is an edit that has not been verified.
type candidate struct {
	file string
	edit source.Edit
}

// withFile returns a finder for a view in which file has the given text.
func (f Finder) withFile(file, text string) Finder {
	f.Resolver = &resolve.Resolver{Repo: f.Resolver.Repo.WithOverlay(map[string]string{file: text}), Dir: f.Resolver.Dir, Aliases: f.Resolver.Aliases}
	return f
}

// AddOrigin returns the file and the new text with which the policy at an index of FindPolicies allows origin.
// It returns an edit only if parsing the policies again shows that addition to connect-src and no other change.
func (f Finder) AddOrigin(index int, origin string) (file, text string, ok bool) {
	before := f.FindPolicies()
	effective, isRestricted := before[index].getEffectiveDirective()
	if !isRestricted {
		return "", "", false
	}
	for _, c := range f.listAdditions(before[index], effective, origin) {
		text := source.Apply(f.Resolver.Repo.ReadText(c.file), c.edit)
		if hasOnlyChange(before, f.withFile(c.file, text).FindPolicies(), index, appendOrigin(effective, origin)) {
			return c.file, text, true
		}
	}
	return "", "", false
}

// hasOnlyChange reports whether the policy at index has sources as its connect-src. Any other policy
// must be unchanged, or have changed in the same way because it shares the edited text.
func hasOnlyChange(before, after []Policy, index int, sources []string) bool {
	expected := before[index].mapDirectives()
	expected[connectSrc] = strings.Join(sources, " ")
	return len(after) == len(before) && areEquivalent(after[index].mapDirectives(), expected) && slices.EqualFunc(before, after, func(original, edited Policy) bool {
		actual := edited.mapDirectives()
		expected := original.mapDirectives()
		isUnchanged := areEquivalent(actual, expected)
		expected[connectSrc] = strings.Join(sources, " ")
		return isUnchanged || areEquivalent(actual, expected)
	})
}

func (p Policy) mapDirectives() map[string]string {
	sourcesByName := map[string]string{}
	for _, d := range slices.Backward(p.directives) {
		sourcesByName[strings.ToLower(d.name.text)] = strings.Join(d.listSources(), " ")
	}
	return sourcesByName
}

func areEquivalent(a, b map[string]string) bool {
	return maps.EqualFunc(a, b, func(x, y string) bool {
		return slices.Equal(slices.Sorted(strings.FieldsSeq(x)), slices.Sorted(strings.FieldsSeq(y)))
	})
}

// listAdditions lists the candidate edits in order of preference.
func (f Finder) listAdditions(policy Policy, effective directive, origin string) (candidates []candidate) {
	readFile := f.Resolver.Repo.ReadText
	sources := appendOrigin(effective, origin)
	if !effective.hasName(connectSrc) && slices.ContainsFunc(sources, isUnknown) && !isBackendFile(policy.file) {
		return nil
	}
	if policy.listEdits != nil {
		if candidates = policy.listEdits(effective, origin); candidates != nil {
			return candidates
		}
	}
	if !effective.hasName(connectSrc) {
		// Users write default-src first, so RemoveOrigin can tell a directive in this position from theirs.
		added := strings.Join(append([]string{connectSrc}, sources...), " ") + "; "
		if start, _, ok := effective.name.findRange(readFile); ok && policy.object == nil {
			for _, quote := range []string{"'", `\'`, "''"} { // as is, or escaped in JavaScript or nginx, or in YAML
				candidates = append(candidates, candidate{effective.name.fragment.file, source.Insert(start, strings.ReplaceAll(added, "'", quote))})
			}
		}
		return candidates
	}
	last := append([]token{effective.name}, effective.sources...)[len(effective.sources)]
	if start, end, ok := last.findRange(readFile); ok && isNone(last.text) {
		return []candidate{{last.fragment.file, source.Edit{Start: start, End: end, Text: origin}}}
	}
	for _, item := range slices.Backward(effective.sources) {
		if file := f.parseScript(item.fragment.file); file != nil && item.fragment.text == item.text {
			candidates = append(candidates, candidate{file.Path, file.InsertAfter(item.fragment.offset, item.fragment.offset, quoteString(file, origin))})
		}
	}
	for _, previous := range []token{last, effective.name} {
		if _, end, ok := previous.findRange(readFile); ok {
			candidates = append(candidates, candidate{previous.fragment.file, source.Insert(end, " "+origin)})
		}
	}
	return candidates
}

func isBackendFile(name string) bool { return path.Ext(name) == ".py" || path.Ext(name) == ".rb" }

// parseScript returns the syntax tree of a script or a JSON file, or nil.
func (f Finder) parseScript(name string) *source.File {
	if !source.IsCode(name) && path.Ext(name) != ".json" {
		return nil
	}
	file, _ := f.Resolver.Repo.ParseFile(name)
	return file
}

func quoteString(file *source.File, text string) string {
	if path.Ext(file.Path) == ".json" {
		return `"` + text + `"`
	}
	return source.QuoteString(text, file.DetectStyle().Quote)
}

func formatArray(file *source.File, items []string) string {
	quoted := make([]string, len(items))
	for i, item := range items {
		quoted[i] = quoteString(file, item)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}
