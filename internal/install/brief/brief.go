// Package brief writes the instructions for an agent that installs the SDK.
package brief

import (
	"context"
	"fmt"
	"net/url"
	"regexp"
	"strings"

	"github.com/example/hbwizard/internal/analysis/auth"
	"github.com/example/hbwizard/internal/analysis/csp"
	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/analysis/trace"
	"github.com/example/hbwizard/internal/install/recipe"
	"github.com/example/hbwizard/internal/repo/project"
	"github.com/example/hbwizard/manifests"
	"github.com/example/hbwizard/pkg/acceptance/finding"
	"github.com/example/hbwizard/pkg/security"
)

// ListConstraints returns the rules that the check applies to a framework's apps.
func ListConstraints(f *framework.Framework) []string {
	rules := []string{
		"Use the generated humanbehavior module, and do not write or edit a scrubber. App code calls its functions, never the SDK: " +
			"setRecordingConsent(granted), identifyUser(id, properties), resetUser() and trackEvent(name, properties).",
		"Initialize the SDK once, in the browser: the module does so as " + f.GetSDK().Usage + ". The key comes first and is never written in the source.",
	}
	for _, pattern := range f.GetSDK().ForbiddenPatterns {
		rules = append(rules, fmt.Sprintf("%s has no `%s`. %s", pattern.Call, pattern.At[len(pattern.At)-1], pattern.Fix))
	}
	if len(f.ServerOnly) > 0 {
		rules = append(rules, "Never initialize it in: "+strings.ReplaceAll(strings.Join(f.ServerOnly, " "), framework.AnyScript, ".*"))
	}
	if f.ServerComponents {
		rules = append(rules, "A file that imports the SDK needs 'use client', unless only client code imports it.")
	}
	return rules
}

// Build tells an agent how to install the SDK in an app. It contains no secret.
func Build(ctx context.Context, repo *project.Repo, app *framework.App, ingestionURL string) string {
	var brief strings.Builder
	fmt.Fprintf(&brief, "App: %q, %s.\nPlacement: %s\n\n", repo.DisplayPath(app.Dir), app.FormatTitle(), app.Framework.Placement)
	traced := trace.AnalyzeApp(repo, app)
	steps := recipe.ListManualSteps(ctx, repo, app)
	if len(traced.InitCalls) > 0 {
		steps = []string{fmt.Sprintf("`%s` initializes the SDK already. Fix that install; do not add another.", repo.DisplayPath(traced.InitCalls[0].At.File.Path))}
	}
	if target, err := url.Parse(ingestionURL + manifests.GetEnv().IngestionPath); err == nil && target.Host != "" && !security.IsLoopback(target) {
		for _, policy := range traced.NewPolicyFinder().FindPolicies() {
			if policy.Evaluate(target) != csp.Allowed {
				file, _ := policy.GetLocation(repo.ReadText)
				steps = append(steps, fmt.Sprintf("`%s` sets a Content Security Policy. %s", repo.DisplayPath(file), policy.FormatFix(csp.GetOrigin(target))))
			}
		}
	}
	brief.WriteString(recipe.FormatSteps(append(steps, "Call check_install until it returns success, then run_project_check with kind typecheck.")))
	brief.WriteString("\nRules:\n- " + strings.Join(ListConstraints(app.Framework), "\n- ") + "\n")
	if detection := auth.Detect(traced); detection != nil {
		fmt.Fprintf(&brief, "\nOnly if the user wants signed-in users identified: the app uses %q, so take the ID from %s. %s\n",
			detection.Dependency, detection.UserSource, recipe.FormatIdentifyStep(traced))
	}
	return brief.String()
}

// BuildPrompt returns the task of an agent that the wizard launches. remaining lists the findings that the plan does not fix.
func BuildPrompt(brief string, remaining []finding.Finding, identify bool) string {
	prompt := "Install Human Behavior in this project.\n\n" +
		"Call install_sdk first: it does the whole job when it can. If it reports the app as unsupported or returns findings, follow the brief below, " +
		"with add_sdk_package for the package and the module, and set_env_values for the variables; detect_apps gives the key's reference.\n\n"
	for _, found := range remaining {
		prompt += fmt.Sprintf("Left to fix: %s %q\n", found.Code, strings.TrimSpace(found.FormatLocation()+" "+found.Message))
	}
	if identify {
		prompt += "The user wants signed-in users identified, by their opaque ID only. Pass identify to install_sdk; if its notes say that it cannot, add the calls that they name.\n"
	}
	// Claude Code would read the file that a word such as @.env names into the prompt.
	return regexp.MustCompile(`(\s)@`).ReplaceAllString(prompt+"\n"+brief, `$1\@`)
}
