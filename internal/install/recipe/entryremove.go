package recipe

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/syntax/source"
)

// This file reverses the entry edits of every framework. It works from the syntax, so that
// it also finds them after a formatter has run, or the user has moved them to another file.

// removeLoadingCode makes one edit toward removing ref, if ref only loads a generated file. It reports whether it did.
func (p *planner) removeLoadingCode(ref reference) bool {
	isEdited := p.removeStaticImport(ref) || p.editFirstNode(ref.file, func(file *source.File, node *source.Node) []source.Edit {
		return p.removeRequire(file, node, ref)
	}) || p.removeConfigItem(ref) || p.removeStartReexport(ref)
	if isEdited {
		p.deleteIfCreatedByInstall(ref.file)
	}
	return isEdited
}

// editFirstNode applies the first edits that getEdits returns for a node of the file, parents first.
func (p *planner) editFirstNode(name string, getEdits func(*source.File, *source.Node) []source.Edit) (isEdited bool) {
	if file, err := p.Repo.ParseFile(name); err == nil {
		for _, script := range append([]*source.File{file}, file.Scripts...) {
			source.Walk(script.Body, func(node *source.Node) {
				if !isEdited {
					edits := getEdits(script, node)
					isEdited = len(edits) > 0 && p.editFile(name, edits...)
				}
			})
		}
	}
	return isEdited
}

func toEdits(edit source.Edit, ok bool) []source.Edit {
	if !ok {
		return nil
	}
	return []source.Edit{edit}
}

// isLoaderExport distinguishes startHumanBehavior, withHumanBehavior and the components from the functions for the user's code.
func isLoaderExport(name string) bool { return strings.Contains(name, "HumanBehavior") }

func (p *planner) removeStaticImport(ref reference) bool {
	script, dependency, ok := findImport(p.Repo, ref)
	if !ok {
		return false
	}
	isLoaderOnly := !dependency.Star
	for symbol, name := range dependency.Bindings {
		isLoaderOnly = isLoaderOnly && isLoaderExport(name) && len(findInCode(script.Text[ref.offset:], symbol.Name)) == 0
		if isLoaderExport(name) && p.removeLoaderUse(ref.file, symbol.Name) || p.removeUnusedName(ref.file, symbol.Name) {
			return true
		}
	}
	return isLoaderOnly && p.editFile(ref.file, toEdits(script.RemoveImport(dependency))...)
}

// removeStartReexport removes the line that exports the start function as a framework's hook.
func (p *planner) removeStartReexport(ref reference) bool {
	text := p.Repo.ReadText(ref.file)
	start := strings.LastIndexByte(text[:ref.offset], '\n') + 1
	line, _, _ := strings.Cut(text[start:], "\n")
	isReexport := strings.HasPrefix(normalizeCode(line), "export{"+framework.InitFunction+"as") && !strings.Contains(line, ",")
	return isReexport && p.editFile(ref.file, source.Edit{Start: start, End: min(start+len(line)+1, len(text))})
}

var getLoneChildrenFragmentPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`return (?:<>\{((?:\w+\.)?children)\}</>|\(\s*<>\s*\{((?:\w+\.)?children)\}\s*</>\s*\))`)
})

// removeLoaderUse removes one statement name(), element <name /> or wrapper withName(…).
func (p *planner) removeLoaderUse(file, name string) bool {
	fragmentPattern := getLoneChildrenFragmentPattern()
	hadFragment := fragmentPattern.MatchString(p.Repo.ReadText(file))
	isEdited := p.editFirstNode(file, func(script *source.File, node *source.Node) []source.Edit {
		switch {
		case len(node.Children) == 0 || node.Children[0].QualifiedName() != name:
		case node.Kind == source.Element:
			return toEdits(script.RemoveChild(node))
		case node.Kind == source.Call && len(node.Children) == 1:
			return toEdits(removeStartCall(script, node.Pos, name))
		case node.Kind == source.Call && len(node.Children) == 2 && strings.HasPrefix(name, "with"):
			return script.UnwrapCall(node)
		}
		return nil
	})
	if isEdited && !hadFragment { // a layout that returned its children got a fragment for the element
		p.writeFile(file, fragmentPattern.ReplaceAllString(p.Repo.ReadText(file), "return $1$2"))
	}
	return isEdited
}

// removeStartCall removes the statement at pos, and the blank line that separates it from the import of name.
func removeStartCall(file *source.File, pos int, name string) (source.Edit, bool) {
	edit, ok := file.RemoveStatement(pos)
	newline := source.DetectNewline(file.Text)
	above, isAfterBlankLine := strings.CutSuffix(file.Text[:edit.Start], newline+newline)
	if isAfterBlankLine && strings.Contains(above[strings.LastIndexByte(above, '\n')+1:], name) && !strings.HasSuffix(file.Text[:edit.End], newline+newline) {
		edit.Start -= len(newline)
	}
	return edit, ok
}

// removeUnusedName removes the import of name, or its declaration as an alias or a literal, if the file has no other mention of it.
func (p *planner) removeUnusedName(name, identifier string) bool {
	file, err := p.Repo.ParseFile(name)
	if err != nil || len(findInCode(file.Text, identifier)) != 1 || file.Exports[identifier] != nil {
		return false
	}
	for _, script := range append([]*source.File{file}, file.Scripts...) {
		for _, dependency := range script.Dependencies {
			if _, isImported := dependency.Bindings[script.Scope[identifier]]; isImported && len(dependency.Bindings) == 1 {
				return p.editFile(name, toEdits(script.RemoveImport(dependency))...)
			} else if isImported {
				return p.editFile(name, toEdits(script.RemoveImportedName(dependency, identifier))...)
			}
		}
	}
	return p.editFirstNode(name, func(script *source.File, node *source.Node) []source.Edit {
		if pattern, value, ok := getSingleDeclaration(node); ok && pattern.QualifiedName() == identifier && (value.QualifiedName() != "" || value.Kind == source.String) {
			return toEdits(script.RemoveStatement(node.Pos))
		}
		return nil
	})
}

func getSingleDeclaration(statement *source.Node) (pattern, value *source.Node, ok bool) {
	if statement.Kind != source.Other || len(statement.Children) != 1 || statement.Children[0].Kind != source.Declare {
		return nil, nil, false
	}
	return statement.Children[0].Children[0], statement.Children[0].Children[1], true
}

// removeRequire returns the next edit for the statement require(ref), or const { loader } = require(ref).
func (p *planner) removeRequire(file *source.File, node *source.Node, ref reference) []source.Edit {
	isRequire := func(call *source.Node) bool {
		return call.Kind == source.Call && len(call.Children) == 2 && call.Children[0].QualifiedName() == "require" && call.Children[1].Pos == ref.offset
	}
	if isRequire(node) || node.Kind == source.Import && node.Children[0].Pos == ref.offset && framework.ForwardsToModule(file) {
		return toEdits(file.RemoveStatement(node.Pos))
	}
	pattern, value, ok := getSingleDeclaration(node)
	if !ok || !isRequire(value) || pattern.Kind != source.Object || len(pattern.Children) != 1 || pattern.Children[0].Kind != source.Property {
		return nil
	}
	name := pattern.Children[0].Children[1].QualifiedName()
	if !isLoaderExport(name) {
		return nil
	}
	edits := toEdits(file.RemoveStatement(node.Pos))
	for _, offset := range findInCode(file.Text, name)[1:] {
		edit, ok := removeStartCall(file, offset, name)
		if !ok {
			return nil
		}
		edits = append(edits, edit)
	}
	return edits
}

// removeConfigItem removes the array item that contains ref from the framework's config: the
// specifier itself, or an inline plugin. It removes the array's property too if an install added it.
func (p *planner) removeConfigItem(ref reference) bool {
	if !p.App.IsServerOnly(ref.file) && !slices.ContainsFunc(p.App.InitStrategy.EntryEdits, func(entryEdit framework.EntryEdit) bool { return entryEdit.File == ref.file }) {
		return false
	}
	isItem := func(item *source.Node) bool {
		if item.Kind == source.Object && item.Pos < ref.offset && ref.offset < item.End {
			return item.GetField("name") != nil && item.GetField("name").Text == generatedPrefix
		}
		if item.Kind == source.Array && len(item.Children) == 3 && item.Children[1].Kind == source.Object { // a Babel plugin, its options and its name
			return item.Children[2].Pos == ref.offset
		}
		return item.Pos == ref.offset
	}
	// isAddedSetting reports whether a node has only the item. One that was added to an existing, empty literal starts a new line.
	var isAddedSetting func(node *source.Node) bool
	isAddedSetting = func(node *source.Node) bool {
		if node.Kind != source.Property || len(node.Children[1].Children) != 1 {
			return false
		}
		value, only := node.Children[1], node.Children[1].Children[0]
		return value.Kind == source.Array && only.Pos == value.Pos+1 && isItem(only) || value.Kind == source.Object && only.Pos == value.Pos+2 && isAddedSetting(only)
	}
	return p.editFirstNode(ref.file, func(file *source.File, node *source.Node) []source.Edit {
		for _, child := range node.Children {
			if node.Kind == source.Array && isItem(child) || node.Kind == source.Object && isAddedSetting(child) {
				return []source.Edit{file.RemoveListItem(node, child)}
			}
		}
		return nil
	})
}

// deleteIfCreatedByInstall deletes an optional entry file that has no code left, or only the code that an install creates it with.
func (p *planner) deleteIfCreatedByInstall(name string) {
	app, err := p.App.Redetect(p.Repo.WithoutFiles(name))
	if err != nil {
		return
	}
	code := normalizeCode(p.Repo.ReadText(name))
	isCreated := code == "" && app.InitStrategy.Loader == strings.TrimSuffix(name, path.Ext(name))
	for _, entryEdit := range app.InitStrategy.EntryEdits {
		isCreated = isCreated || entryEdit.File == name && entryEdit.InitialContent != "" && code == normalizeCode(createdHeader+entryEdit.InitialContent)
	}
	if isCreated {
		p.deleteGeneratedFile(name)
	}
}
