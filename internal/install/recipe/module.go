package recipe

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/config"
	"github.com/example/hbwizard/internal/repo/vfs"
)

// addInitModule writes the generated module and loads it from the entries or the pages.
func (p *planner) addInitModule() error {
	add := p.addImportedModule
	if p.App.Site != nil {
		add = p.addScriptTags
	}
	if err := add(); err != nil {
		return err
	}
	if err := p.redetectApp(); err != nil {
		return err
	}
	p.refreshTrace()
	return nil
}

func (p *planner) addImportedModule() error {
	if p.App.InitStrategy.UnsupportedReason != "" {
		return p.newUnsupportedError(p.App.InitStrategy.UnsupportedReason)
	}
	if configEdits := p.App.InitStrategy.ConfigEdits; len(configEdits) > 0 {
		if err := cmp.Or(p.applyEntryEdits(configEdits, framework.Module{}), p.redetectApp()); err != nil {
			return err
		}
	}
	if p.App.Env.UnresolvedSetting != "" {
		return p.newUnsupportedError("the wizard cannot resolve " + p.App.Env.UnresolvedSetting + " without running it")
	}
	module, files := p.generateFiles()
	if err := p.applyEntryEdits(p.App.InitStrategy.EntryEdits, module); err != nil {
		return err
	}
	p.writeGeneratedFiles(files)
	return nil
}

// writeGeneratedFiles plans the files, and explains what the module sends.
func (p *planner) writeGeneratedFiles(files []generatedFile) {
	p.modulePath = files[0].path
	for _, file := range files {
		change := p.writeFile(file.path, file.code)
		if file.template == "privacy" { // it would be most of the plan, and is the same in every install
			change.Summary = fmt.Sprintf("the scrubber, %d lines", strings.Count(file.code, "\n"))
		}
	}
	p.Notes = append(p.Notes, p.describePrivacy()...)
	if p.App.InitStrategy.HasNoBuildMode && p.App.Site == nil {
		p.addNote("Unless the build splits code, the SDK adds at least 75 kB gzip to its bundle.")
	}
}

// describePrivacy returns three lines: what is sent, what is not, and how to change that.
func (p *planner) describePrivacy() []string {
	module := p.Repo.DisplayPath(p.modulePath)
	switch {
	case !p.App.RunsInBrowser():
		return p.App.Framework.Platform.PrivacySummary
	case p.Privacy == config.PrivacySDK:
		return []string{
			"Sent: page text, attributes, hidden inputs, editable text and complete URLs, with any private data in them.",
			"Never sent: what is typed into form fields, and console output.",
			"To scrub the rest, set privacyLevel to standard in " + module + ".",
		}
	case p.Privacy == config.PrivacyStrict:
		return []string{
			"Sent: layout, styles, images, clicks, scrolling, URL paths and utm_* parameters.",
			"Never sent: page text, button text, input values, other URL parameters, email addresses, card numbers, tokens and console output.",
			"To omit images and attributes too, add CSS selectors to privateSelectors in " + module + ".",
		}
	}
	return []string{
		"Sent: page text, styles, images, clicks, scrolling, URL paths and utm_* parameters.",
		"Never sent: typed, hidden and editable values, other URL parameters, email addresses, card numbers, tokens and console output.",
		"To mask more, such as names and addresses, add CSS selectors to privateSelectors in " + module + ".",
	}
}

// findUnusedStem returns a stem that no file or directory has, even on a case-insensitive file system.
func (p *planner) findUnusedStem(stem string) string {
	dir, base := path.Split(stem)
	names := p.Repo.ListNames(path.Clean(dir))
	word, suffix := strings.Split(base, ".")[0], base[len(strings.Split(base, ".")[0]):]
	for attempt := 1; ; attempt++ {
		if !slices.ContainsFunc(names, func(name string) bool {
			extension := path.Ext(name)
			return strings.EqualFold(strings.TrimSuffix(strings.TrimSuffix(name, extension), ".d"), base) && (extension == "" || slices.Contains(vfs.Extensions, extension))
		}) {
			return dir + base
		}
		if base = fmt.Sprintf("%s-init%s", word, suffix); attempt > 1 {
			base = fmt.Sprintf("%s-init%d%s", word, attempt, suffix)
		}
		if suffix == ".config" { // the rules recognise this module by the prefix of its name
			base = fmt.Sprintf("%s%s.%d", word, suffix, attempt+1)
		}
	}
}
