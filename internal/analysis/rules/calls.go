package rules

import (
	"path"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/analysis/eval"
	"github.com/example/hbwizard/internal/analysis/trace"
	"github.com/example/hbwizard/manifests"
	"github.com/example/hbwizard/pkg/acceptance/finding"
)

// checkCalls reports the calls to the browser SDK that throw, send nothing or end the recording.
func checkCalls(p *pass) {
	if p.App.GetSDK() != manifests.GetSDKs()["browser"] {
		return
	}
	for index, call := range p.Calls {
		if _, isLoaded := p.RuntimeByFile[call.At.File.Path]; !isLoaded && len(p.ListActiveInitCalls()) > 0 {
			continue
		}
		if message, fix := p.diagnoseCall(call, p.Calls[:index]); message != "" {
			p.report(finding.InvalidSDKCall, getPosition(call.At), message, fix)
		}
	}
}

// diagnoseCall returns an empty message for a valid call.
func (p *pass) diagnoseCall(call *trace.SDKCall, earlierCalls []*trace.SDKCall) (message, fix string) {
	api, name := manifests.GetTrackerAPI(), call.GetName()
	receiver := strings.TrimSuffix(call.Path, "."+name)
	isTracker := slices.Contains(api.Trackers, receiver)
	isCalledEarlier := func(method string) bool {
		return slices.ContainsFunc(earlierCalls, func(other *trace.SDKCall) bool { return other.Path == receiver+"."+method })
	}
	switch {
	case call.Path == "sendEventGlobally":
		return "sendEventGlobally sends nothing.", "Call customEvent(name, properties) on the tracker."
	case call.Path == "identifyUserGlobally" && isText(call.GetArgument([]string{"0"})):
		return "identifyUserGlobally takes an object, not a string.", "Write identifyUserGlobally({ id })."
	case receiver == "HumanBehaviorTracker" && receiver != call.Path && !slices.Contains(api.StaticMethods, name) && !p.isDeclaredBySDK(call, "static "+name):
		return "HumanBehaviorTracker has no static method " + name + ", so this call throws.", "Use the tracker that init returns. " + suggestMethod(name)
	case isTracker && !slices.Contains(api.Methods, name) && !p.isDeclaredBySDK(call, name):
		return "The tracker has no method " + name + ", so this call throws.", suggestMethod(name)
	case !isTracker && receiver != "useUserTracking()" && receiver != "useRedaction()":
	case name == "identifyUser" && lacksUserProperties(call):
		return "identifyUser rejects with a TypeError unless its argument has userProperties.", "Write identifyUser({ userProperties: { id } })."
	case name == "customEvent" && p.ResolveOrigins(call.GetArgument([]string{"0"})).Object:
		return "customEvent takes the event name as its first argument, not an object.", "Write customEvent(name, properties)."
	case slices.Contains(api.EndsRecording, name) && (!p.requiresStart(receiver) || isCalledEarlier("start")):
		return name + " ends a running recording, and reports no error.", "Remove the call. To hide an element, give it the class rr-mask or rr-block."
	}
	return "", ""
}

func suggestMethod(name string) string {
	api := manifests.GetTrackerAPI()
	if replacement, found := api.Replacements[name]; found {
		return "Call " + replacement + "."
	}
	if slices.Contains(api.Methods, name) {
		return "It has " + name + "."
	}
	return "The tracker has customEvent, identifyUser and logout; it has no consent or flush method."
}

// isDeclaredBySDK accepts a method of an installed SDK version that the manifest does not describe.
func (p *pass) isDeclaredBySDK(call *trace.SDKCall, method string) bool {
	installed := p.Repo.FindInstalledPackage(path.Dir(call.At.File.Path), p.App.GetSDK().Name())
	return installed != nil && strings.Contains(p.Repo.ReadText(path.Join(installed.Dir, manifests.GetTrackerAPI().Declarations)), "  "+method+"(")
}

// requiresStart reports whether the tracker at receiver records only after a call to start.
func (p *pass) requiresStart(receiver string) bool {
	return slices.ContainsFunc(p.App.GetSDK().InitSignatures, func(signature manifests.InitSignature) bool {
		return signature.Call+"()" == receiver && signature.Then != ""
	})
}

// lacksUserProperties is false for an argument that is not statically known.
func lacksUserProperties(call *trace.SDKCall) bool {
	argument := call.GetArgument([]string{"0"})
	return isText(argument) || len(call.At.Node.Children) == 1 || eval.Get(argument, "userProperties") == eval.Undefined{} && argument != eval.Undefined{}
}

// checkRedactionMode reports the mode that sends typed text, including a password that is made visible.
func checkRedactionMode(p *pass) {
	const mode = "visibility-first"
	for _, call := range p.Calls {
		if _, isLoaded := p.RuntimeByFile[call.At.File.Path]; !isLoaded {
			continue
		}
		// The options are the first to third argument, or a prop of the provider.
		for _, argument := range call.Args.Items {
			for _, options := range []eval.Value{argument, eval.Get(argument, "options")} {
				if slices.Contains(eval.ListStrings(eval.Get(options, "redactionStrategy", "mode")), mode) {
					p.report(finding.VisibilityFirst, getPosition(call.At),
						"The mode "+mode+" sends what visitors type into every input that redactFields does not match, and passwords that are made visible.",
						"Remove the mode, or set it to privacy-first.")
				}
			}
		}
	}
}
