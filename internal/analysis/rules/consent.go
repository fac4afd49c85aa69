package rules

import (
	"github.com/example/hbwizard/internal/analysis/consent"
	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/analysis/trace"
	"github.com/example/hbwizard/pkg/acceptance/finding"
)

// checkConsent reports an app that records before its visitors consent, or that waits for a choice that nothing passes on.
func checkConsent(p *pass) {
	activeCalls := p.ListActiveInitCalls()
	if len(activeCalls) == 0 {
		return
	}
	call := activeCalls[0]
	module := trace.ParseGeneratedModule(call.At.File)
	if module != nil && module.RequiresConsent {
		if consent.HasCaller(p.Trace, module.File.Path) {
			return
		}
		location := position{module.File.Path, -1}
		if detection := consent.Detect(p.Trace); detection != nil {
			location = position{detection.File, detection.Offset}
		}
		call := "`" + consent.ModuleFunction + "(accepted);`, imported from " + p.Repo.DisplayPath(module.File.Path) + ","
		if p.App.Site != nil {
			call = "`window." + framework.ScriptGlobal + "." + consent.ModuleFunction + "(accepted);`"
		}
		p.report(finding.ConsentNotGated, location, "Recording waits for consent, but no code passes the visitor's choice to it, so nothing is recorded.",
			"Add "+call+" where the choice is read on page load and where it changes.")
		return
	}
	detection := consent.Detect(p.Trace)
	if detection == nil || consent.IsGatedByCode(p.Trace, call) {
		return
	}
	fix := "Call init only after the visitor accepts."
	if module != nil {
		fix = "Run `wizard --consent auto`."
	}
	p.report(finding.ConsentNotGated, getPosition(call.At),
		"The app uses "+detection.Name+" ("+p.Repo.DisplayPath(detection.File)+"), but this call sets a cookie and records before the visitor consents.",
		fix+" If recording needs no consent here, add the comment `"+consent.IgnoreComment+"`.")
}
