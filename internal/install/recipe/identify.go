package recipe

import (
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/analysis/auth"
	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/analysis/trace"
)

// identifyFeature passes the signed-in user's ID from the app's authentication library to the module.
var identifyFeature = feature{
	add:    (*planner).addIdentify,
	remove: func(p *planner) error { p.removeAdapter(identifyAdapter); p.removeSessionID(); return nil },
}

// IdentifyState is whether a plan's result identifies signed-in users.
type IdentifyState int

// The states.
const (
	// IdentifyNeedsAgent means that no recipe applies, so an agent or the user must write the calls.
	IdentifyNeedsAgent IdentifyState = iota
	// IdentifyAvailable means that a recipe applies, and was not requested.
	IdentifyAvailable
	// IdentifyDone means that the app identifies its users, already or after the plan.
	IdentifyDone
)

func (p *planner) addIdentify() error {
	detection := auth.Detect(p.trace)
	if detection != nil {
		p.AuthDependency = detection.Dependency
	}
	if p.findAdapter(identifyAdapter) != "" || p.identifiesUsers() {
		p.IdentifyState = IdentifyDone
		p.addSessionID()
		return nil
	}
	switch {
	case detection == nil && p.Identify:
		p.addNote("Users: the wizard found no authentication library that it knows. %s", FormatIdentifyStep(p.trace))
	case detection == nil:
	case p.Identify:
		if err := p.addIdentifyAdapter(detection); err != nil {
			p.addNote("Users: the wizard cannot identify them by itself, because %v. %s", err, FormatIdentifyStep(p.trace))
		}
	case p.checkAdapterIsAllowed() == nil:
		if _, err := detection.CreateAdapter(); err == nil {
			p.IdentifyState = IdentifyAvailable
			p.addNote("Users: recordings are anonymous. To add each signed-in user's ID from %s, pass --identify.", detection.Name)
		}
	}
	return nil
}

// FormatIdentifyStep returns the calls that identify users, as an instruction.
func FormatIdentifyStep(t *trace.Trace) string {
	const calls = "call identifyUser(id) once the user is known, also for a restored session, and resetUser() when nobody is signed in."
	if t.App.Site != nil {
		return "In browser code, on window." + framework.ScriptGlobal + ": " + calls
	}
	if len(t.InitCalls) > 0 && t.FindGeneratedModule() == nil {
		return "Once the user is known, call " + t.App.GetSDK().Identify + "."
	}
	return "In browser code, import from the humanbehavior module: " + calls
}

func (p *planner) addIdentifyAdapter(detection *auth.Detection) error {
	added, err := p.addAdapter(identifyAdapter, detection.CreateAdapter)
	if err != nil {
		return err
	}
	p.IdentifyState = IdentifyDone
	p.addNote("%s", strings.TrimSpace("Users: the ID from "+detection.Name+" is sent, and no name or email address. Sign-out starts a new session. "+added.Note))
	p.addSessionID()
	return nil
}

// identifiesUsers reports whether the user's own code calls an identify function of the module or of the SDK.
func (p *planner) identifiesUsers() bool {
	if slices.ContainsFunc(p.trace.ListGlobalCalls(), func(call trace.GlobalCall) bool { return call.Function == "identifyUser" }) {
		return true
	}
	files := p.trace.SDKImporters
	for _, importer := range append([]string{p.findBridge()}, files...) {
		files = slices.Concat(files, p.trace.ListImporters(importer))
	}
	return slices.ContainsFunc(files, func(file string) bool {
		text := p.Repo.ReadText(file)
		return !hasGeneratedName(file) && len(findInCode(text, "identifyUser"))+len(findInCode(text, "identifyUserGlobally")) > 0
	})
}
