package rules

import (
	"path"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/analysis/trace"
	"github.com/example/hbwizard/pkg/acceptance/finding"
)

// checkPrivacy reports an init call without the generated module's scrubber. The Expo SDK masks on the device, and has none.
func checkPrivacy(p *pass) {
	activeCalls := p.ListActiveInitCalls()
	if len(activeCalls) == 0 || !p.App.RunsInBrowser() || trace.ParseGeneratedModule(activeCalls[0].At.File) != nil {
		return
	}
	p.report(finding.PrivacyUnprotected, getPosition(activeCalls[0].At), "This init call has no scrubber, so the SDK sends page text, hidden inputs and complete URLs as they are.",
		"Run `wizard` to upgrade a module that it generated. If the code is your own, run `wizard uninstall` first.")
}

// checkModuleFiles reports a deleted file that the generated module imports, such as the scrubber.
func checkModuleFiles(p *pass) {
	module := p.FindGeneratedModule()
	if module == nil {
		return
	}
	for _, dependency := range slices.Concat(module.File.Dependencies, module.File.ListDynamicDependencies()) {
		name := dependency.Specifier
		if strings.HasPrefix(name, "./humanbehavior") && path.Base(name) != framework.SDKCopy && p.Resolver.Resolve(module.File.Path, name) == "" {
			p.report(finding.UnresolvedSDKImport, position{module.File.Path, dependency.Pos}, name+" does not exist.",
				"Restore it from git, or run `wizard uninstall` and install again.")
			return
		}
	}
}
