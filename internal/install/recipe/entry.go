package recipe

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/platform/fspath"
	"github.com/example/hbwizard/internal/repo/project"
	"github.com/example/hbwizard/internal/syntax/source"
)

// createdHeader distinguishes an entry that an install created from a user's file with the same code.
const createdHeader = "// Created by the Human Behavior install wizard.\n\n"

func (p *planner) applyEntryEdits(entryEdits []framework.EntryEdit, module framework.Module) error {
	for _, entryEdit := range entryEdits {
		if !p.Repo.IsFile(entryEdit.File) {
			p.writeFile(entryEdit.File, p.detectStyle().Format(createdHeader+entryEdit.InitialContent))
		}
		file, err := p.Repo.ParseFile(entryEdit.File)
		if err != nil {
			return p.newUnsupportedError(fmt.Sprintf("%s cannot be parsed (%v)", p.Repo.DisplayPath(entryEdit.File), err))
		}
		if p.App.InitStrategy.EnforcesPackageType && p.App.Package.Type == "commonjs" {
			file = file.InCommonJSPackage()
		}
		module.Specifier = p.getSpecifier(entryEdit.File, module.Path)
		if strings.ContainsAny(module.Specifier, "'\"`\\$\n") || !p.editFile(entryEdit.File, entryEdit.Edits(file, module)...) {
			return p.newUnsupportedError(p.Repo.DisplayPath(entryEdit.File) + " is written in a way that the wizard cannot edit safely")
		}
	}
	return nil
}

// getSpecifier returns the import specifier of file in the module from, with the extension that this project needs.
func (p *planner) getSpecifier(from, file string) string {
	relative := fspath.Rel(path.Dir(from), file)
	if !strings.HasPrefix(relative, "../") {
		relative = "./" + relative
	}
	stem := strings.TrimSuffix(relative, path.Ext(relative))
	strict := slices.ContainsFunc(p.Repo.FindTSConfigs(p.App.Dir)[:min(1, len(p.Repo.FindTSConfigs(p.App.Dir)))], func(config *project.TSConfig) bool {
		return strings.HasPrefix(strings.ToLower(fmt.Sprint(config.Options["module"])), "node")
	})
	switch {
	case source.IsTypeScript(file) && strict && p.App.Package.Type == "module":
		return stem + ".js"
	case !source.IsTypeScript(file) && p.App.InitStrategy.PlainJS || p.isUnbundled(file):
		return relative
	}
	return stem
}

// detectStyle returns the code style of an existing module, of the edited entry, or else of a script near the module.
func (p *planner) detectStyle() source.Style {
	if module, err := p.disk.ParseFile(p.modulePath); err == nil {
		return module.DetectStyle()
	}
	var samples []string
	for _, entryEdit := range p.App.InitStrategy.EntryEdits {
		samples = append(samples, entryEdit.File)
	}
	samples = slices.DeleteFunc(append(samples, p.disk.ListFiles(p.App.Dir)...), func(file string) bool {
		return !source.IsCode(file) || source.IsMarkup(file) || strings.Contains(file, ".min.")
	})
	for _, sample := range samples[:min(len(samples), 10)] {
		if file, err := p.disk.ParseFile(sample); err == nil && (len(file.Dependencies) > 0 || sample == samples[0] && len(p.App.InitStrategy.EntryEdits) > 0) {
			return file.DetectStyle()
		}
	}
	sample := p.App.Package.GetManifestPath()
	if site := p.App.Site; site != nil && len(site.Pages) > 0 {
		sample = site.Pages[0].File
	}
	return source.Style{Newline: source.DetectNewline(p.disk.ReadText(sample)), Indent: "  ", Quote: "'", Semicolon: ";"}
}
