package rules

import (
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/analysis/trace"
	"github.com/example/hbwizard/internal/config"
	"github.com/example/hbwizard/internal/syntax/source"
	"github.com/example/hbwizard/manifests"
	"github.com/example/hbwizard/pkg/acceptance/finding"
)

// buildValue is the key or the ingestion URL of a production build.
type buildValue struct {
	framework.Definition // a literal has one too, with no Name
	isSlashTrimmed       bool
}

// findBuildValue returns the first variable that a production build sets, or else the first literal.
func (p *pass) findBuildValue(origins trace.Origins) (value buildValue, found bool) {
	for _, read := range origins.Reads {
		if read.NotExposedReason != "" {
			continue
		}
		definition := p.App.Env.Lookup(p.Repo.Tree, p.App.Env.GetBuildMode(), read.Variable)
		if p.isProvidedInCI(read.Name) || slices.ContainsFunc(definition.UnsetReferences, p.isProvidedInCI) {
			return value, false
		}
		if definition.Value != "" || len(definition.UnsetReferences) > 0 {
			return buildValue{definition, read.IsSlashTrimmed}, true
		}
	}
	for _, literal := range origins.Literals {
		if literal.Text != "" && literal.At.File != nil && !origins.Unknown {
			value.File, value.Pos, value.Value = literal.At.File.Path, literal.At.Node.Pos, literal.Text
			return value, true
		}
	}
	return value, false
}

// checkValues checks the key and the ingestion URL that the first active init call gets in a production build.
func checkValues(p *pass) {
	activeCalls := p.ListActiveInitCalls()
	if len(activeCalls) == 0 {
		return
	}
	call := activeCalls[0]
	// checkHardcodedKey reports any other literal.
	if key, found := p.findBuildValue(call.APIKey.Origins); found && (key.Name != "" || framework.IsConfigModule(key.File)) {
		isValid := p.checkValue(key, "The key", config.DescribeInvalidKey(key.Value), "Run `wizard` to set your project's key.")
		if isValid && !strings.HasPrefix(key.Value, config.KeyPrefix) {
			p.reportInEnvFile(finding.Undecided, key.Definition, "The key does not start with "+config.KeyPrefix+", so it may not be a project key.", "Run `wizard` to set your project's key.")
		}
	}
	if ingestion, found := p.findBuildValue(call.IngestionURL.Origins); found {
		if ingestion.isSlashTrimmed || p.App.GetSDK().Shared { // Expo's SDK trims it
			ingestion.Value = strings.TrimRight(ingestion.Value, "/")
		}
		fix := "Set it to a URL such as " + manifests.GetEnv().IngestionURL + p.App.GetSDK().URLSuffix + "."
		isValid := p.checkValue(ingestion, "The ingestion URL", DescribeInvalidURL(ingestion.Value), fix)
		if isValid && strings.HasPrefix(ingestion.Value, "/") && !strings.HasPrefix(ingestion.Value, "//") {
			p.checkRelativeURL(ingestion)
		}
	}
}

// checkValue reports an unset reference in value, or else problem. It returns true if there is neither.
func (p *pass) checkValue(value buildValue, subject, problem, fix string) bool {
	if value.Name != "" {
		subject += " in " + value.Name
	}
	if len(value.UnsetReferences) > 0 {
		problem, fix = "refers to $"+value.UnsetReferences[0]+", which no env file sets", "Set that variable, or write the value itself. In CI, pass --ci."
	}
	if problem != "" {
		p.reportInEnvFile(finding.InvalidEnvValue, value.Definition, subject+" "+problem+".", fix)
	}
	return problem == ""
}

// DescribeInvalidURL returns a predicate, such as "has no scheme", if value cannot be an ingestion URL, and "" otherwise.
func DescribeInvalidURL(value string) string {
	parsed, err := url.Parse(value)
	isAbsolute := err == nil && parsed.Host != "" && slices.Contains([]string{"https", "http", ""}, parsed.Scheme)
	switch lowerCase := strings.ToLower(value); {
	case value == "":
	case strings.HasPrefix(value, config.KeyPrefix):
		return "is a project key, so it may be swapped with the key"
	case strings.ContainsAny(value, "<>{}") || strings.Contains(lowerCase, "//your-") || strings.HasPrefix(lowerCase, "your"):
		return "is a placeholder"
	case strings.ContainsAny(value, " \t\n'\"`“”‘’;#?"):
		return "contains a space, a quote or another invalid character"
	case !isAbsolute && !strings.HasPrefix(value, "/"):
		return "does not start with https://, so the browser resolves it against the page"
	case strings.Contains(value+"/", manifests.GetEnv().IngestionPath):
		return "includes " + manifests.GetEnv().IngestionPath + ", which the SDK appends itself"
	case strings.HasSuffix(value, "/"):
		return "ends in a slash, so the SDK posts to a path with two slashes"
	}
	return ""
}

// checkRelativeURL reports a path on the app's origin that the project does not forward.
func (p *pass) checkRelativeURL(ingestion buildValue) {
	segment, _, _ := strings.Cut(ingestion.Value[1:], "/")
	if rest, ok := strings.CutPrefix(ingestion.Value, "/api/"); ok { // too common to identify a route
		next, _, _ := strings.Cut(rest, "/")
		segment += "/" + next
	}
	files := p.Repo.ListFiles(p.App.Dir)
	for _, dir := range p.Repo.ListAncestorDirs(p.App.Dir)[1:] {
		for _, name := range p.Repo.ListNames(dir) {
			files = append(files, path.Join(dir, name))
		}
	}
	mention := regexp.MustCompile(`(?:^|[\s"'^\x60(])/` + regexp.QuoteMeta(segment) + `\b`)
	keyword := regexp.MustCompile(`(?i)rewrite|proxy|redirect|routeRules|_redirects`)
	mentionsPath := func(file string) bool {
		count := len(mention.FindAllStringIndex(p.Repo.ReadText(file), 2))
		return count > 1 || count == 1 && file != ingestion.File // one is the URL itself
	}
	cause := ""
	for _, file := range files {
		name := path.Base(file)
		if slices.Contains([]string{"vercel.json", "netlify.toml", "_redirects", "firebase.json"}, name) {
			cause = p.Repo.DisplayPath(file) + " does not forward that path"
		}
		isRoute := strings.Contains(strings.TrimPrefix(file, p.App.Dir), "/"+segment+"/") && strings.Contains(file, "[")
		// Vite's and Angular's proxies apply to the dev server only.
		canForward := !strings.HasPrefix(name, "vite.config") && !strings.HasPrefix(name, "proxy.conf") && !strings.HasPrefix(name, ".env") &&
			(source.IsCode(name) || slices.Contains([]string{"", ".json", ".toml", ".conf", ".template", ".yml", ".yaml", ".htaccess", ".py", ".rb", ".php"}, path.Ext(name)))
		if isRoute || canForward && mentionsPath(file) && keyword.MatchString(name+p.Repo.ReadText(file)) {
			if !p.App.IsStaticExport || !p.App.IsServerOnly(file) {
				return
			}
			cause = "a static export has no server to run " + p.Repo.DisplayPath(file)
		}
	}
	fix := "Forward it to " + manifests.GetEnv().IngestionURL + " in production, or use that URL."
	if cause != "" {
		p.reportInEnvFile(finding.IngestionNotServed, ingestion.Definition, "The SDK posts to /"+segment+" on the app's origin, and "+cause+".", fix)
	} else {
		p.reportInEnvFile(finding.Undecided, ingestion.Definition, "The SDK posts to /"+segment+" on the app's origin. No rewrite or route in the project serves that path, so events arrive only through an external proxy.", fix)
	}
}
