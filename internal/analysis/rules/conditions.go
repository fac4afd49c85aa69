package rules

import (
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/analysis/eval"
	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/analysis/trace"
	"github.com/example/hbwizard/internal/config"
	"github.com/example/hbwizard/pkg/acceptance/finding"
)

// buildVariable is the value that a condition reads from an env variable in a production build.
type buildVariable struct {
	read  trace.Read
	value eval.Value
	// description is a clause that states where value comes from.
	description string
	// isOverridable is set if the deployment usually supplies a value that is not in the project.
	isOverridable bool
}

// builtinVariables are defined by bundlers and frameworks, not by env files.
var builtinVariables = []string{"BASE_URL", "PUBLIC_URL", "SITE", "ASSET_PREFIX", "ASSETS_PREFIX", "NEXT_RUNTIME", "EXPO_OS", "LEGACY", "MODE"}

// developmentValues are the build constants that NODE_ENV=development changes.
var developmentValues = map[string]eval.Value{
	"import.meta.env.PROD": eval.Bool(false), "import.meta.env.DEV": eval.Bool(true),
	"process.env.NODE_ENV": &eval.Text{Pieces: []eval.Piece{{Text: "development"}}},
}

// checkConditions reports an init call that is reachable only under a condition that the build makes false.
func checkConditions(p *pass) {
	activeCalls := p.ListActiveInitCalls()
	if len(activeCalls) == 0 {
		return
	}
	call := activeCalls[0]
	var variables []buildVariable
	// isReached decides the conditions on the variables that isSelected accepts.
	isReached := func(isSelected func(buildVariable) bool) bool {
		return p.ReachesInitCall(func(read *eval.External) eval.Value {
			variable := p.resolveBuildVariable(call, read)
			if variable.description == "" {
				return variable.value
			}
			if !slices.ContainsFunc(variables, func(other buildVariable) bool { return other.read.Name == variable.read.Name }) {
				variables = append(variables, variable)
			}
			if !isSelected(variable) {
				return nil
			}
			return variable.value
		})
	}
	if isReached(func(buildVariable) bool { return true }) {
		return
	}
	if !isReached(func(buildVariable) bool { return false }) {
		p.report(finding.InitNotReachable, getPosition(call.At), "This call depends on a flag that is false in a production build.", "Enable the flag, or remove the condition.")
		return
	}
	isUndecided := isReached(func(variable buildVariable) bool { return !variable.isOverridable })
	candidates := slices.DeleteFunc(slices.Clone(variables), func(variable buildVariable) bool { return variable.isOverridable != isUndecided })
	cause := candidates[max(0, slices.IndexFunc(candidates, func(candidate buildVariable) bool {
		return !isReached(func(variable buildVariable) bool { return variable.read.Name == candidate.read.Name })
	}))]
	location, message := getReadPosition(call, cause.read), "The init call depends on a condition that is false in a production build: "+cause.description+"."
	switch {
	case isUndecided:
		p.report(finding.Undecided, location, "The init call runs only if the deployment sets "+cause.read.Name+" to the value that this condition requires.", proveHint)
	case cause.read.NotExposedReason != "":
		p.report(finding.InitNotReachable, location, message, "Test a variable that the build exposes, or remove the condition.")
	default:
		p.report(finding.InitNotReachable, location, message, "Change it in the env files that the build loads. If your build environment sets it, pass --ci.")
	}
}

// resolveBuildVariable returns the value of read in a production build. The value is nil if it is unknown,
// and the description is empty if no finding should name the variable.
func (p *pass) resolveBuildVariable(call *trace.InitCall, read *eval.External) buildVariable {
	env := &p.App.Env
	if developmentValue, ok := developmentValues[read.Path]; ok {
		definition := env.Lookup(p.Repo.Tree, env.GetBuildMode(), framework.Variable{Name: "NODE_ENV"})
		if !env.AppliesNodeEnv || definition.Value != "development" {
			return buildVariable{}
		}
		return buildVariable{
			read: trace.Read{Name: definition.Name, At: read.At}, value: developmentValue,
			description: p.Repo.DisplayPath(definition.File) + " sets NODE_ENV=development, which Vite applies to builds too",
		}
	}
	variable, isEnvRead := env.TraceRead(read)
	if !isEnvRead || slices.Contains(builtinVariables, variable.Name) {
		return buildVariable{}
	}
	hasName := func(read *eval.External) bool { traced, _ := env.TraceRead(read); return traced.Name != "" }
	defaultValue := eval.Force(variable.Value)
	if variable.Name == "" { // the config defines the expression
		if forwarded, ok := defaultValue.(*eval.External); ok && forwarded.Runtime != eval.Browser && hasName(forwarded) {
			return p.resolveBuildVariable(call, forwarded)
		} else if flag, ok := defaultValue.(eval.Bool); ok {
			return buildVariable{value: flag}
		}
		return buildVariable{}
	}
	result := buildVariable{read: trace.Read{Variable: variable, At: read.At}, value: eval.Undefined{}}
	definition := env.Lookup(p.Repo.Tree, env.GetBuildMode(), variable)
	scriptValue, isSetByScript := env.ScriptVariables[variable.Name]
	switch {
	case slices.ContainsFunc(call.APIKey.Reads, func(key trace.Read) bool { return key.Name == variable.Name }): // checkKey reports a missing key
		if definition.Value == "" {
			definition.Value = config.KeyPrefix + "live_key"
		}
		return buildVariable{value: eval.NewText(definition.Value)}
	case variable.NotExposedReason != "":
		result.description = variable.Name + " is undefined in the browser, because " + variable.NotExposedReason
	case p.isProvidedInCI(variable.Name) || strings.Contains(scriptValue, "$") || len(definition.UnsetReferences) > 0:
		return buildVariable{}
	case isSetByScript:
		result.value, result.description = eval.NewText(scriptValue), "see the value of "+variable.Name+" in the build script"
	case defaultValue != nil: // Nuxt converts the variable to the default's type, and the server can override it
		flag, isFlag := defaultValue.(eval.Bool)
		if definition.File != "" || !isFlag {
			return buildVariable{}
		}
		result.value, result.description, result.isOverridable = flag, variable.Name+" is unset", true
	case definition.File != "":
		result.value, result.description = eval.NewText(definition.Value), "see the value of "+variable.Name+" in "+p.Repo.DisplayPath(definition.File)
	default:
		result.description = "no env file sets " + variable.Name
		result.isOverridable = read.Runtime != eval.Browser || variable.UnresolvedSetting != "" || strings.Contains(variable.Name, "VERCEL_")
	}
	return result
}
