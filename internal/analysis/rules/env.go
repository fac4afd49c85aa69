package rules

import (
	"path"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/analysis/eval"
	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/analysis/trace"
	"github.com/example/hbwizard/internal/syntax/envfile"
	"github.com/example/hbwizard/internal/syntax/source"
	"github.com/example/hbwizard/pkg/acceptance/finding"
	"github.com/example/hbwizard/pkg/security/redact"
)

// checkHardcodedKey checks every active call, including those that the SDK ignores.
func checkHardcodedKey(p *pass) {
	for _, call := range p.InitCalls {
		if literal, found := findKeyLiteral(call); found && p.isRelevant(call) {
			p.reportKeyLiteral(call, literal)
		}
	}
}

// checkKey checks the variables of the first active init call, because the SDK ignores later calls.
func checkKey(p *pass) {
	for i, call := range p.InitCalls {
		origins := call.APIKey.Origins
		first := i == slices.IndexFunc(p.InitCalls, func(other *trace.InitCall) bool { return !other.IsDelegated() })
		_, isHardcoded := findKeyLiteral(call)
		switch {
		case isHardcoded || !p.isRelevant(call) || origins.Object || call.APIKey.Value == eval.Undefined{}:
		case first && call.IsActive() || len(origins.Reads) > 0 && call.Runtime == eval.Browser && !p.runsOnServer(call) && (first || call.IsActive() && call.UncertaintyReason == ""):
			p.checkReads(call, origins)
		}
	}
}

// findKeyLiteral returns the string literal that call uses as its key, or as a fallback for it.
func findKeyLiteral(call *trace.InitCall) (eval.Piece, bool) {
	key := call.APIKey
	isOnlyOrigin := len(key.Reads) == 0 && !key.Unknown
	for _, literal := range key.Literals {
		if literal.Text != "" && !key.Object && (isOnlyOrigin || redact.HasKey(literal.Text)) {
			return literal, true
		}
	}
	return eval.Piece{}, false
}

func (p *pass) reportKeyLiteral(call *trace.InitCall, literal eval.Piece) {
	location := getPosition(call.At)
	if literal.At.File != nil {
		location = getPosition(literal.At)
	}
	var diagnostic *Diagnostic
	switch {
	case p.App.ReadsKeyFromEnv():
		name := p.App.Env.Accessors[0] + p.App.Env.Prefixes[0] + p.App.GetSDK().KeyVariable
		diagnostic = p.report(finding.HardcodedKey, location, "The key is hard-coded in the source.", "Read it from "+name+", and keep the value in an env file that git ignores.")
	case framework.IsConfigModule(location.file):
		diagnostic = p.report(finding.CommittedKey, location, "The key is in this file, because the build cannot read env files. It is a public browser token.", "")
	default:
		diagnostic = p.report(finding.HardcodedKey, location, "The key is hard-coded in the source.", "Move it to a "+framework.ConfigModule+" module and import it from there.")
	}
	diagnostic.Source = redact.Text(diagnostic.Source, literal.Text)
}

func (p *pass) checkReads(call *trace.InitCall, origins trace.Origins) {
	exposedReads := slices.DeleteFunc(slices.Clone(origins.Reads), func(read trace.Read) bool { return read.NotExposedReason != "" })
	for _, read := range exposedReads {
		if unset := p.listUnsetModes(read); len(unset) < len(p.App.Env.ListModes()) {
			p.reportEnvReminders(call, read, unset)
			return
		}
	}
	switch {
	case origins.Unknown:
		p.report(finding.Undecided, getPosition(call.At), "The origin of the key cannot be resolved statically.", proveHint)
	case len(exposedReads) > 0 && exposedReads[0].UnresolvedSetting != "":
		p.reportUnresolvedSetting(call, exposedReads[0])
	case len(exposedReads) > 0:
		p.reportMissingEnv(call, exposedReads[0])
	case len(origins.Reads) > 0:
		p.reportNotExposed(call, origins.Reads[0], p.App.GetSDK().KeyVariable)
	case len(origins.Literals) > 0 && origins.Literals[0].At.File != nil:
		p.report(finding.MissingEnv, getPosition(origins.Literals[0].At), "The key is empty.", "Run `wizard` with your project's key.")
	default:
		p.report(finding.MissingEnv, getPosition(call.At), "The key has no value.", "Run `wizard` with your project's key.")
	}
}

func (p *pass) reportUnresolvedSetting(call *trace.InitCall, read trace.Read) {
	p.report(finding.Undecided, getReadPosition(call, read),
		"The browser may not get "+read.Name+": "+read.UnresolvedSetting+" cannot be resolved statically.", proveHint)
}

func getReadPosition(call *trace.InitCall, read trace.Read) position {
	if read.At.File == nil || read.At.Node == nil {
		return getPosition(call.At)
	}
	return getPosition(read.At)
}

func (p *pass) listUnsetModes(read trace.Read) []string {
	if p.isProvidedInCI(read.Name) {
		return nil
	}
	return slices.DeleteFunc(p.App.Env.ListModes(), func(mode string) bool {
		definition := p.App.Env.Lookup(p.Repo.Tree, mode, read.Variable)
		return definition.Value != "" || len(definition.UnsetReferences) > 0 // checkValues reports the reference
	})
}

func (p *pass) isProvidedInCI(name string) bool {
	return p.CI && (p.Getenv(name) != "" || p.isInExampleFile(name))
}

func (p *pass) isInExampleFile(name string) bool {
	return slices.ContainsFunc(append(p.Repo.ListAncestorDirs(p.App.Dir), p.App.Env.Dir), func(dir string) bool {
		_, listed := envfile.Lookup(p.Repo.ReadText(path.Join(dir, ".env.example")), name)
		return listed
	})
}

func (p *pass) reportEnvReminders(call *trace.InitCall, read trace.Read, unset []string) {
	switch mode := p.App.Env.GetBuildMode(); {
	case read.UnresolvedSetting != "":
		p.reportUnresolvedSetting(call, read)
	case slices.Contains(unset, mode):
		p.report(finding.DeployEnvMissing, getReadPosition(call, read), read.Name+" is set for the dev server only, so a build in "+mode+" mode has no key.",
			"Set it in an env file that this mode loads. If your build environment sets it, pass --ci.")
	case len(unset) > 0:
		p.report(finding.EnvReminder, getReadPosition(call, read), "No env file sets "+read.Name+" in "+unset[0]+" mode.", "Set it wherever the app is built or run in that mode.")
	}
	if read.Note != "" {
		p.report(finding.EnvReminder, getReadPosition(call, read), read.Note, "")
	}
}

func (p *pass) reportMissingEnv(call *trace.InitCall, read trace.Read) {
	env := &p.App.Env
	if definition, reason := env.FindUnreadAssignment(p.Repo.Tree, env.GetBuildMode(), read.Variable); reason != "" {
		p.reportUnreadAssignment(definition, reason)
		return
	}
	message, fix := "No env file that this build loads sets "+read.Name+".", "Run `wizard` with your project's key."
	if definition := env.Lookup(p.Repo.Tree, env.ListModes()[0], read.Variable); definition.File != "" {
		message = read.Name + " is empty in " + p.Repo.DisplayPath(definition.File) + "."
	}
	if read.IsReadBeforeLoad {
		message, fix = read.Name+" is read before any env file is loaded.", "Load the env file in the config, or set the variable in the shell."
	} else if loaded := env.ListLoadedFiles(env.ListModes()[0]); len(loaded) > 0 {
		displayPaths := make([]string, len(loaded))
		for i, file := range loaded {
			displayPaths[i] = p.Repo.DisplayPath(file)
		}
		fix = "Set it in one of " + strings.Join(displayPaths, ", ") + ", or run `wizard` with your project's key. In CI, pass --ci."
	}
	p.report(finding.MissingEnv, getReadPosition(call, read), message, fix)
}

func (p *pass) reportUnreadAssignment(definition framework.Definition, reason string) {
	p.reportInEnvFile(finding.MissingEnv, definition, definition.Name+" is not read: "+reason+".",
		"Write it as "+definition.Name+"=value, in a UTF-8 file with no byte order mark.")
}

// reportInEnvFile reports a finding at an assignment, without its source line, which can contain a secret.
func (p *pass) reportInEnvFile(code finding.Code, definition framework.Definition, message, fix string) {
	p.report(code, position{definition.File, definition.Pos}, message, fix).Source = ""
}

func (p *pass) reportNotExposed(call *trace.InitCall, read trace.Read, variable string) {
	env := p.App.Env
	diagnostic := p.report(finding.EnvNotExposed, getReadPosition(call, read), read.Name+" is undefined in the browser: "+read.NotExposedReason+".",
		"Keep the value in a "+framework.ConfigModule+" module and import it from there.")
	if !env.HasLoader() {
		return
	}
	replacement := env.Accessors[0] + env.Prefixes[0] + variable
	diagnostic.Fix = "Read " + replacement + ", and use that name in the env file."
	if node := read.At.Node; node != nil && strings.HasSuffix(node.QualifiedName(), "env."+read.Name) && strings.HasPrefix(read.At.File.Text[node.Pos:], node.QualifiedName()) {
		diagnostic.SuggestedFix = &SuggestedFix{read.At.File.Path, []source.Edit{{Start: node.Pos, End: node.Pos + len(node.QualifiedName()), Text: replacement}}}
	}
}

// checkURL checks the ingestion URL. It is optional: the SDK has a default host.
func checkURL(p *pass) {
	activeCalls := p.ListActiveInitCalls()
	if len(activeCalls) == 0 {
		return
	}
	call := activeCalls[0]
	origins := call.IngestionURL.Origins
	value, known := p.ResolveValue(origins)
	switch {
	case !known || value != "" || len(origins.Reads) == 0:
	case !slices.ContainsFunc(origins.Reads, func(read trace.Read) bool { return read.NotExposedReason == "" }):
		p.reportNotExposed(call, origins.Reads[0], p.App.GetSDK().URLVariable)
	case len(p.listUnsetModes(origins.Reads[0])) > 0:
		if definition, reason := p.App.Env.FindUnreadAssignment(p.Repo.Tree, p.App.Env.GetBuildMode(), origins.Reads[0].Variable); reason != "" {
			p.reportUnreadAssignment(definition, reason)
			return
		}
		p.report(finding.EnvReminder, getReadPosition(call, origins.Reads[0]), "No env file sets "+origins.Reads[0].Name+", so the SDK uses its built-in host.", "")
	}
}
