package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/analysis/eval"
	"github.com/example/hbwizard/internal/analysis/trace"
	"github.com/example/hbwizard/internal/syntax/source"
	"github.com/example/hbwizard/pkg/acceptance/finding"
)

// isTraceIncomplete reports whether unevaluated code may reach an init call.
func (p *pass) isTraceIncomplete() bool { return p.StepLimitExceeded || len(p.ParseErrors) > 0 }

// getEntryFile returns the file that should import the init module.
func (p *pass) getEntryFile() string {
	if site := p.App.Site; site != nil && len(site.Pages) > 0 {
		return site.Pages[0].File
	}
	for _, edit := range p.App.InitStrategy.EntryEdits {
		return edit.File
	}
	return cmp.Or(append(p.App.ListEntryFiles(), p.App.Package.GetManifestPath())...)
}

func checkInit(p *pass) {
	hasInitCall := slices.ContainsFunc(p.InitCalls, func(call *trace.InitCall) bool { return !call.IsDelegated() })
	if hasInitCall || len(p.ParseErrors) > 0 {
		return
	}
	if use, ok := p.FindIndirectInit(); ok {
		if runtime, isLoaded := p.RuntimeByFile[use.File.Path]; isLoaded && runtime == eval.Browser {
			p.report(finding.Undecided, getPosition(use), use.Node.Symbol.Name+" is used indirectly here, so the app may or may not initialize the SDK.", proveHint)
			return
		}
	}
	location := position{p.getEntryFile(), -1}
	if len(p.Imports) > 0 {
		location = position{p.Imports[0].File.Path, p.Imports[0].Pos}
	}
	p.report(finding.MissingInit, location, "The app has no init call.", "Run `wizard`, or call "+p.App.GetSDK().Usage+" in code that every page loads.")
}

// runsOnServer reports whether call runs on the server or, if it is unreachable, is in a file that only the server loads.
func (p *pass) runsOnServer(call *trace.InitCall) bool {
	runtime, loaded := p.RuntimeByFile[call.At.File.Path]
	return call.Runtime != eval.Browser || !call.Reached && loaded && runtime != eval.Browser && !source.IsMarkup(call.At.File.Path)
}

// isUnhydrated reports whether call is in an effect of a component that is only rendered to HTML.
func isUnhydrated(call *trace.InitCall) bool { return call.Effect && call.Runtime == eval.Rendering }

func checkServerSide(p *pass) {
	for _, call := range p.InitCalls {
		file := call.At.File.Path
		if p.runsOnServer(call) && !isUnhydrated(call) && (p.isRelevant(call) || p.App.IsServerOnly(file)) {
			p.report(finding.ServerSideInit, getPosition(call.At), "This call runs on the server, where nothing is recorded.",
				"Move it to browser code. "+p.App.Framework.Placement)
		}
	}
	for _, sdkImport := range p.Imports {
		hasInitCall := slices.ContainsFunc(p.InitCalls, func(call *trace.InitCall) bool { return call.At.File.Path == sdkImport.File.Path })
		if p.App.IsServerOnly(sdkImport.File.Path) && !hasInitCall {
			p.report(finding.UnusedInit, position{sdkImport.File.Path, sdkImport.Pos}, "This file runs on the server, where the SDK does nothing.", "Remove the import.")
		}
	}
}

func checkReachability(p *pass) {
	activeCalls := p.ListActiveInitCalls()
	if len(activeCalls) > 0 {
		p.checkActiveCalls(activeCalls)
		return
	}
	for _, call := range p.InitCalls {
		file, entry := p.Repo.DisplayPath(call.At.File.Path), p.Repo.DisplayPath(p.getEntryFile())
		_, loaded := p.RuntimeByFile[call.At.File.Path]
		switch {
		case call.IsDelegated() || p.runsOnServer(call) && !isUnhydrated(call) || p.lacksClientDirective(call): // other rules report these
		case p.App.NoClientBundleReason != "":
			p.report(finding.InitNotReachable, getPosition(call.At), "This call never runs: "+p.App.NoClientBundleReason+".",
				"Enable the client bundle on the pages to record.")
		case call.UnreachableReason != "":
			p.report(finding.InitNotReachable, getPosition(call.At), "This call does not run when the page loads: "+call.UnreachableReason+".",
				"Move the call out of that callback.")
		case p.isTraceIncomplete():
			p.report(finding.Undecided, getPosition(call.At), "Part of the app could not be analyzed, so this call may or may not run.", proveHint)
		case loaded:
			p.report(finding.InitNotReachable, getPosition(call.At), "The app loads "+file+", but does not reach this call in a production build.",
				"Call the function, or render the component, from "+entry+".")
		case p.Repo.IsSideEffectFree(call.At.File.Path):
			p.report(finding.InitNotReachable, getPosition(call.At), "Nothing in the app uses "+file+"; sideEffects in package.json lets the build drop a bare import of it.",
				"Export a function that initializes the SDK, and call it from "+entry+".")
		default:
			p.report(finding.InitNotReachable, getPosition(call.At), "No entry of the app loads "+file+", so this call never runs.", p.formatImportHint(entry))
		}
	}
}

func (p *pass) formatImportHint(entry string) string {
	if p.App.Site != nil {
		return p.formatScriptHint()
	}
	if len(p.App.InitStrategy.EntryEdits) > 0 && !strings.Contains(entry, ".config.") {
		return "Import it from " + entry + ", and call or render what it exports."
	}
	return "Move it to a file that the framework loads. " + p.App.Framework.Placement
}

func (p *pass) checkActiveCalls(activeCalls []*trace.InitCall) {
	first := activeCalls[0]
	switch {
	case first.UncertaintyReason != "":
		p.report(finding.Undecided, getPosition(first.At), "This call may not run: "+first.UncertaintyReason+".", proveHint)
	case first.Page != "":
		p.report(finding.InitOnOnePage, getPosition(first.At), "The SDK is initialized from "+p.Repo.DisplayPath(first.Page)+", which not every page loads.",
			"To record every page, move it. "+p.App.Framework.Placement)
	}
	for _, duplicate := range activeCalls[1:] {
		p.report(finding.InitDuplicated, getPosition(duplicate.At), fmt.Sprintf("The SDK is initialized at %s and again at %s; it ignores the second call.",
			p.formatPosition(getPosition(first.At)), p.formatPosition(getPosition(duplicate.At))), "Keep one.")
	}
}

func checkSignature(p *pass) {
	usage := "Write " + p.App.GetSDK().Usage + "."
	for _, call := range p.InitCalls {
		key, options := call.APIKey.Origins, p.ResolveOrigins(call.GetArgument(call.Options))
		var diagnostic *Diagnostic
		switch {
		case call.IsDelegated():
			continue
		case key.Object:
			diagnostic = p.report(finding.BadInitSignature, getPosition(call.At), "The key must be a string; here an object is taken as the key.", usage)
			diagnostic.SuggestedFix = unwrapKey(call)
		case call.APIKey.Value == eval.Undefined{}:
			diagnostic = p.report(finding.BadInitSignature, getPosition(call.At), "This call has no key argument.", usage)
		case !options.Object && (len(options.Reads)+len(options.Literals) > 0 || isText(call.GetArgument(call.Options))):
			diagnostic = p.report(finding.BadInitSignature, getPosition(call.At), "The options must be an object; a URL here is ignored, and the SDK uses its built-in host.", usage)
			diagnostic.SuggestedFix = wrapURL(call)
		case call.IsNeverStarted:
			diagnostic = p.report(finding.BadInitSignature, getPosition(call.At), "This form records nothing until "+call.Then+"() is called on its result.", usage)
		case call.IngestionURL.Object:
			diagnostic = p.report(finding.BadInitSignature, getPosition(call.At), "This form takes the URL as a string, not in an object.", usage)
		default:
			continue
		}
		p.downgradeIfUnreachable(call, diagnostic)
	}
}

func isText(value eval.Value) bool {
	_, ok := value.(*eval.Text)
	return ok
}

func (p *pass) downgradeIfUnreachable(call *trace.InitCall, diagnostic *Diagnostic) {
	if !p.isRelevant(call) {
		diagnostic.Code, diagnostic.Severity, diagnostic.SuggestedFix = finding.UnusedInit, finding.Note, nil
		diagnostic.Message += " The app does not run this call."
	}
}

// findLastArgument returns the byte range of the last of count arguments. It fails if the range contains a comment.
func findLastArgument(call *trace.InitCall, count int) (from, to int, ok bool) {
	node, text := call.At.Node, call.At.File.Text
	if node.Kind != source.Call || len(node.Children) != count+1 {
		return 0, 0, false
	}
	from = node.Children[count].Pos
	to = from + len(strings.TrimRight(text[from:node.End], " \t\r\n,"))
	before := strings.TrimRight(text[:from], " \t\r\n")
	commented := strings.Contains(strings.ReplaceAll(text[from:to], "://", ""), "//") || strings.Contains(text[from:to], "/*")
	return from, to, !commented && (count == 1 || strings.HasSuffix(before, ","))
}

// wrapURL rewrites init(key, url) to init(key, { ingestionUrl: url }).
func wrapURL(call *trace.InitCall) *SuggestedFix {
	from, to, ok := findLastArgument(call, 2)
	if !ok {
		return nil
	}
	return &SuggestedFix{call.At.File.Path, []source.Edit{source.Insert(from, "{ "+call.URL[len(call.URL)-1]+": "), source.Insert(to, " }")}}
}

// unwrapKey rewrites init({ apiKey: key, …rest }) to init(key, { …rest }), if apiKey is the first property.
func unwrapKey(call *trace.InitCall) *SuggestedFix {
	from, _, ok := findLastArgument(call, 1)
	if !ok || len(call.Options) != 1 {
		return nil
	}
	object, text := call.At.Node.Children[1], call.At.File.Text
	if object.Kind != source.Object || len(object.Children) == 0 || object.Children[0].Kind != source.Property || object.Children[0].Children[0].Text != "apiKey" {
		return nil
	}
	end := object.End
	if len(object.Children) > 1 {
		end = object.Children[1].Pos
	}
	key := strings.TrimRight(text[object.Children[0].Children[1].Pos:end], " \t\r\n,")
	return &SuggestedFix{call.At.File.Path, []source.Edit{source.Insert(from, key+", "), {Start: object.Children[0].Pos, End: end}}}
}

func checkForbiddenPatterns(p *pass) {
	for _, call := range p.InitCalls {
		for _, pattern := range p.App.GetSDK().ForbiddenPatterns {
			name := pattern.At[len(pattern.At)-1]
			parent, ok := call.GetArgument(pattern.At[:len(pattern.At)-1]).(*eval.Object)
			if pattern.Call == call.Call && ok && slices.Contains(parent.Keys, name) {
				message := fmt.Sprintf("%s has no %q, so the SDK uses its built-in host.", call.Call, name)
				p.downgradeIfUnreachable(call, p.report(finding.ManifestViolation, getPosition(call.At), message, pattern.Fix))
			}
		}
	}
}
