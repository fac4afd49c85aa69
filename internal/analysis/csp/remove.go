package csp

import (
	"path"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/syntax/source"
)

// RemoveOrigin returns the file and the new text with which the policy at an index of FindPolicies no longer
// lists origin. It reverses AddOrigin: it removes the whole directive only if AddOrigin would write exactly that text again.
func (f Finder) RemoveOrigin(index int, origin string) (file, text string, ok bool) {
	before := f.FindPolicies()
	connect, _ := before[index].findDirective(connectSrc)
	i := slices.IndexFunc(connect.sources, func(item token) bool { return item.text == origin })
	if i < 0 {
		return "", "", false
	}
	file = connect.sources[i].fragment.file
	start, end, ok := connect.sources[i].findRange(f.Resolver.Repo.ReadText)
	if !ok {
		return "", "", false
	}
	current := f.Resolver.Repo.ReadText(file)
	enclosing := f.listEnclosingRemovals(file, start)
	for _, edit := range append(slices.Clone(enclosing), f.removeUpToDefault(before[index], connect)...) {
		text := source.Apply(current, edit)
		if edited := f.withFile(file, text); len(edited.FindPolicies()) == len(before) {
			if _, restored, _ := edited.AddOrigin(index, origin); areEqualExceptQuotes(restored, current) {
				return file, text, true
			}
		}
	}
	remaining := slices.Delete(connect.listSources(), i, i+1)
	slices.Reverse(enclosing)
	edits := append(enclosing, listTextRemovals(current, start, end)...)
	if len(remaining) == 0 {
		remaining, edits = []string{"'none'"}, listNoneReplacements(file, start, end)
	}
	for _, edit := range edits {
		if text := source.Apply(current, edit); hasOnlyChange(before, f.withFile(file, text).FindPolicies(), index, remaining) {
			return file, text, true
		}
	}
	return "", "", false
}

// areEqualExceptQuotes allows for a later edit that changes the file's predominant quote.
func areEqualExceptQuotes(a, b string) bool {
	return strings.ReplaceAll(a, `"`, "'") == strings.ReplaceAll(b, `"`, "'")
}

// listEnclosingRemovals lists the removals of the array items, properties and arguments that contain offset, the outermost first.
func (f Finder) listEnclosingRemovals(name string, offset int) (edits []source.Edit) {
	const maxLevels = 5 // argument, two option objects, directive, source
	file := f.parseScript(name)
	if file == nil {
		return nil
	}
	source.Walk(file.Body, func(list *source.Node) {
		isList := list.Kind == source.Array || list.Kind == source.Object
		if !isList && list.Kind != source.Call || offset < list.Pos || offset > list.End {
			return
		}
		for _, item := range slices.Backward(list.Children) {
			switch {
			case item.Pos > offset:
				continue
			case isList && strings.IndexByte("[{", file.Text[list.Pos]) >= 0:
				edits = append(edits, file.RemoveListItem(list, item))
			case item.Kind == source.Object:
				edits = append(edits, source.Edit{Start: len(strings.TrimRight(file.Text[:item.Pos], ", ")), End: item.End + 1})
			}
			break
		}
	})
	return edits[max(0, len(edits)-maxLevels):]
}

// removeUpToDefault returns the removal of a connect-src that precedes default-src.
func (f Finder) removeUpToDefault(policy Policy, connect directive) []source.Edit {
	defaults, _ := policy.findDirective(defaultSrc)
	start, _, isFound := connect.name.findRange(f.Resolver.Repo.ReadText)
	end, _, isDefaultFound := defaults.name.findRange(f.Resolver.Repo.ReadText)
	if !isFound || !isDefaultFound || end < start || policy.object != nil || connect.name.fragment.file != defaults.name.fragment.file ||
		slices.ContainsFunc(connect.sources, func(item token) bool { return item.fragment.file != connect.name.fragment.file }) {
		return nil
	}
	return []source.Edit{{Start: start, End: end}}
}

// listTextRemovals removes a range with the separator before it, or else the one after it.
func listTextRemovals(text string, start, end int) []source.Edit {
	const whitespace = " \t\r\n"
	return []source.Edit{
		{Start: len(strings.TrimSuffix(strings.TrimRight(text[:start], whitespace), ",")), End: end},
		{Start: start, End: len(text) - len(strings.TrimLeft(strings.TrimPrefix(text[end:], ","), whitespace))},
	}
}

func listNoneReplacements(file string, start, end int) (edits []source.Edit) {
	spellings := map[string][]string{".rb": {":none", "'none'"}, ".py": {`"'none'"`}}[path.Ext(file)]
	if spellings == nil {
		spellings = []string{"'none'", `\'none\'`, "''none''"}
	}
	for _, spelling := range spellings {
		edits = append(edits, source.Edit{Start: start, End: end, Text: spelling})
	}
	return edits
}
