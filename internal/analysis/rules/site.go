package rules

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/analysis/csp"
	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/pkg/acceptance/finding"
)

// checkSite checks what only script-tag delivery needs: the SDK's copy, the tag on every page, and a policy that allows the script.
func checkSite(p *pass) {
	site, module := p.App.Site, p.FindGeneratedModule()
	if site == nil || module == nil {
		return
	}
	file := path.Join(site.GetDir(), framework.SDKCopy)
	switch text := p.Repo.ReadText(file); {
	case !p.Repo.IsFile(file):
		p.report(finding.NotInstalled, position{module.File.Path, -1}, p.Repo.DisplayPath(file)+", the copy of the SDK, is not downloaded yet.",
			"Run `wizard` without --skip-deps. It needs only your npm registry, not Node.")
	case !strings.Contains(text, "as HumanBehaviorTracker"):
		p.report(finding.UnresolvedSDKImport, position{file, -1}, "This file does not export the SDK.", "Delete it, and run `wizard` to download it again.")
	}
	if len(p.ListActiveInitCalls()) == 0 {
		return
	}
	if pages := slices.DeleteFunc(slices.Clone(site.Pages), func(page framework.Page) bool { return page.HasScript }); len(pages) > 0 {
		p.report(finding.InitOnOnePage, position{pages[0].File, -1}, fmt.Sprintf("%d of %d pages or layouts, such as this one, do not load the SDK.", len(pages), len(site.Pages)),
			"To record it too, add `"+pages[0].FormatScript(p.Repo)+"` to its head.")
	}
	hasNonce := slices.ContainsFunc(site.Pages, func(page framework.Page) bool { return page.HasNonce })
	for _, policy := range p.NewPolicyFinder().FindPolicies() {
		file, offset := policy.GetLocation(p.Repo.ReadText)
		const fix = "Allow 'self' in script-src, or give the script tag the page's nonce."
		switch policy.EvaluateOwnScript(hasNonce) {
		case csp.Allowed:
		case csp.Blocked:
			p.report(finding.CSPBlocksIngest, position{file, offset}, "This Content Security Policy blocks "+framework.ScriptLoader+".", fix)
		case csp.Undetermined:
			p.report(finding.Undecided, position{file, offset}, "Part of this Content Security Policy is computed, so it may block "+framework.ScriptLoader+".", fix+" "+proveHint)
		}
	}
}

// formatScriptHint returns the edit that makes a site load its generated files.
func (p *pass) formatScriptHint() string {
	site := p.App.Site
	if file := site.FindUneditedBuildConfig(p.Repo); file != "" {
		return "Restore the line for humanbehavior in " + p.Repo.DisplayPath(file) + ", or run `wizard uninstall` and install again."
	}
	if len(site.Pages) == 0 || !p.Repo.IsFile(site.GetLoaderPath()) {
		return "Load " + p.Repo.DisplayPath(site.GetLoaderPath()) + " with a script tag, or run `wizard uninstall` and install again."
	}
	return "Add `" + site.Pages[0].FormatScript(p.Repo) + "` to the head of " + p.Repo.DisplayPath(site.Pages[0].File) + "."
}

// isUnbundledSite reports whether no bundler and no import map resolves the app's package imports.
func (p *pass) isUnbundledSite() bool {
	return p.App.Site != nil && p.App.InitStrategy.Module == "" &&
		!slices.ContainsFunc(p.App.Site.Pages, func(page framework.Page) bool { return strings.Contains(p.Repo.ReadText(page.File), "importmap") })
}
