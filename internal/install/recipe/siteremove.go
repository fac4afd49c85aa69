package recipe

import (
	"path"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/syntax/htmlpage"
	"github.com/example/hbwizard/internal/syntax/source"
)

// removeScriptTags removes the tags, the config's edit and the loader. If the user's code still calls
// the loader's global, the loader becomes a stub and stays loaded.
func (p *planner) removeScriptTags() {
	site := p.App.Site
	loader := site.GetLoaderPath()
	if p.refreshTrace(); p.Repo.IsFile(loader) && len(p.trace.ListGlobalCalls()) > 0 {
		p.replaceLoaderWithStub(loader)
		return
	}
	texts := map[string]string{}
	for _, file := range p.App.ListFiles(p.Repo) {
		if htmlpage.IsTemplate(file) || strings.Contains(file, ".11ty.") {
			texts[file] = htmlpage.RemoveScripts(file, p.Repo.ReadText(file), framework.ScriptLoader, "", "")
		}
	}
	for _, page := range site.Pages {
		if text, ok := removeEnclosedScriptTag(page, p.Repo.ReadText(page.File)); ok && page.HasScript {
			texts[page.File] = text
		}
	}
	p.writeFiles(texts)
	for _, page := range site.Pages {
		if page.IsOverride && page.HasScript && normalizeCode(p.Repo.ReadText(page.File)) == normalizeCode(page.InitialContent) {
			p.deleteGeneratedFile(page.File)
		}
	}
	for _, edit := range site.ConfigEdits {
		for p.editFirstNode(edit.File, removeGeneratedReference) { // an edit invalidates the offsets
		}
		if edit.InitialContent != "" && normalizeCode(p.Repo.ReadText(edit.File)) == normalizeCode(createdHeader+edit.InitialContent) {
			p.deleteGeneratedFile(edit.File)
		}
	}
	plugin := path.Join(site.GetDir(), generatedPrefix+pluginSuffix)
	for slices.ContainsFunc(findReferences(p.Repo, p.App, func(ref reference) bool { return ref.target == plugin }), p.removeLoadingCode) {
	}
	for _, file := range []string{loader, plugin} {
		if p.Repo.IsFile(file) {
			p.deleteGeneratedFile(file)
		}
	}
}

// removeEnclosedScriptTag also removes the template tags that an install adds around the script.
// It returns false if the page has a static tag, which may depend on Django's load tag.
func removeEnclosedScriptTag(page framework.Page, text string) (string, bool) {
	script := page.GetScript("")
	text = htmlpage.RemoveScripts(page.File, text, framework.ScriptLoader, script.Prefix, script.Suffix)
	return text, !strings.Contains(text, "{% static") || strings.Contains(text, "load static")
}

// removeGeneratedReference removes the generated plugin from an array, or a statement whose argument names the generated files.
func removeGeneratedReference(file *source.File, node *source.Node) []source.Edit {
	isReference := func(call *source.Node) bool {
		return call.Kind == source.New && call.Children[0].QualifiedName() == framework.WebpackPlugin || call.Kind == source.Call && len(call.Children) == 2 && call.Children[1].Kind == source.String && strings.Contains(call.Children[1].Text, generatedPrefix)
	}
	for _, child := range node.Children {
		switch list := child.Children; {
		case node.Kind == source.Array && isReference(child):
			return []source.Edit{file.RemoveListItem(node, child)}
		case node.Kind == source.Block && isReference(child):
			return toEdits(file.RemoveStatement(child.Pos))
		case node.Kind == source.Object && child.Kind == source.Property && list[1].Kind == source.Array && len(list[1].Children) == 1 && isReference(list[1].Children[0]):
			return []source.Edit{file.RemoveListItem(node, child)}
		}
	}
	return nil
}

func (p *planner) replaceLoaderWithStub(loader string) {
	if isStub(p.Repo.ReadText(loader)) {
		return
	}
	code := stubHeader + stubInstruction + "window." + framework.ScriptGlobal + " = {\n"
	for _, name := range stubFunctions {
		if name != framework.InitFunction {
			code += "  " + name + "() {},\n"
		}
	}
	p.writeFile(loader, p.detectStyle().Format(code+"};\n"))
}

// listGlobalUsages returns the user's calls that an uninstall leaves to the loader's stub.
func (p *planner) listGlobalUsages() []Usage {
	var usages []Usage
	for _, call := range p.trace.ListGlobalCalls() {
		usages = append(usages, newUsage(p.Repo, call.File, call.Offset))
	}
	return usages
}
