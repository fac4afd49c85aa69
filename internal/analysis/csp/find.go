package csp

import (
	"path"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/analysis/eval"
	"github.com/example/hbwizard/internal/platform/fspath"
	"github.com/example/hbwizard/internal/repo/project"
	"github.com/example/hbwizard/internal/repo/resolve"
	"github.com/example/hbwizard/internal/syntax/htmlpage"
	"github.com/example/hbwizard/internal/syntax/source"
	"github.com/example/hbwizard/internal/textsearch"
)

// MaySetPolicy is a fast test of whether a script needs to be evaluated.
func MaySetPolicy(text string) bool {
	return policyKeywords.OccursIn(text) && (textsearch.ContainsAny(text, "ecurity-Policy", "ecurity-policy", "SecurityPolicy") ||
		strings.Contains(text, "directives") && textsearch.ContainsAny(text, "-src", "tSrc") ||
		textsearch.ContainsAny(text, "'helmet'", `"helmet"`, "koa-helmet", "@fastify/helmet"))
}

var policyKeywords = textsearch.NewSet("ecurity", "directives", "helmet")

// Finder finds the policies of one app's pages.
type Finder struct {
	Resolver *resolve.Resolver
	Scripts  []string // the app's scripts for which MaySetPolicy is true
	// ResolveValue returns the text of a value that a policy reads from the environment.
	ResolveValue func(eval.Value) (string, bool)
}

// FindPolicies lists the policies that apply to the app's pages.
func (f Finder) FindPolicies() []Policy {
	repo, appDir := f.Resolver.Repo, f.Resolver.Dir
	scripts := slices.DeleteFunc(slices.Clone(f.Scripts), func(file string) bool { return isNonPagePath(fspath.Rel(appDir, file)) })
	if repo.FindDeclaringPackage(appDir, nuxtSecurity) != nil {
		scripts = append(scripts, repo.FindModule(appDir, "nuxt.config"))
	}
	var policies []Policy
	seen := map[string]bool{"": true}
	for _, file := range slices.Concat(scripts, f.listServerPackageScripts(), f.listHostConfigs(), f.listNearbyConfigs()) {
		if !seen[file] {
			seen[file] = true
			policies = append(policies, f.findInFile(file)...)
		}
	}
	return removeRedundantPolicies(policies)
}

func (f Finder) findInFile(file string) []Policy {
	text, extension := f.Resolver.Repo.ReadText(file), path.Ext(file)
	switch {
	case isTauriConfig(path.Base(file)):
		return f.findInTauriConfig(file, text)
	case source.IsCode(file) || extension == ".json" && MaySetPolicy(text):
		return f.findInScript(file)
	case htmlpage.IsTemplate(file):
		return findInTemplate(file, text)
	case extension == ".py" || extension == ".rb":
		return findInBackendSettings(file, text)
	case !textsearch.ContainsAny(text, "olicy", "OLICY") || extension == ".json":
		return nil
	case textsearch.ContainsAny(text, "add_header", "more_set_headers"):
		return f.findInServerConfig(file, text, nginx)
	case extension == ".yml" || extension == ".yaml":
		return f.findInYAML(file, text)
	case extension == ".toml" || path.Base(file) == "_headers" || strings.EqualFold(path.Base(file), "web.config"):
		return findInHostConfig(file, text)
	case strings.Contains(strings.ToLower(path.Base(file)), "caddy") || strings.HasSuffix(path.Dir(file), "/caddy"):
		return f.findInServerConfig(file, text, caddy)
	}
	return f.findInServerConfig(file, text, apache)
}

// findInTemplate reads the meta elements of a template whose language is not parsed.
func findInTemplate(file, text string) (policies []Policy) {
	for _, tag := range source.ScanTags(text) {
		if content, ok := tag.FindAttribute("content"); ok && strings.EqualFold(tag.GetAttributeValue("http-equiv"), headerName) && !htmlpage.IsInComment(text, tag.Pos) {
			fragments := []fragment{{content.Value, file, content.Pos}}
			if textsearch.ContainsAny(content.Value, "{{", "{%", "<%") {
				fragments = []fragment{{text: unknownPlaceholder}}
			}
			policies = append(policies, parsePolicies(file, tag.Pos, fragments)...)
		}
	}
	return policies
}

func isNonPagePath(relative string) bool {
	return textsearch.ContainsAny("/"+relative, "/api/", "/api.", "/route.", "/+server.", "electron", "tauri", "service-worker", "/sw.")
}

// listHostConfigs lists the files that a host or a backend reads from a fixed path.
func (f Finder) listHostConfigs() (files []string) {
	repo, appDir := f.Resolver.Repo, f.Resolver.Dir
	for _, dir := range repo.ListAncestorDirs(appDir) {
		for _, name := range []string{
			"vercel.json", "netlify.toml", "firebase.json", "staticwebapp.config.json", "public/staticwebapp.config.json", "_headers", "public/_headers",
			"static/_headers", "src/_headers", "amplify.yml", "customHttp.yml", "render.yaml",
			"config/initializers/content_security_policy.rb", "config/initializers/secure_headers.rb",
		} {
			file := path.Join(dir, name)
			if !repo.IsFile(file) {
				continue
			}
			// A host's file in an ancestor directory may be for another app.
			text := repo.ReadText(file)
			if dir == appDir || path.Ext(name) == ".rb" || strings.Contains(text, fspath.Rel(dir, appDir)) || name == "customHttp.yml" && !strings.Contains(text, "appRoot") {
				files = append(files, file)
			}
		}
	}
	return files
}

// listNearbyConfigs lists the configs of web servers, Tauri and Django, which can be in any directory.
func (f Finder) listNearbyConfigs() (files []string) {
	repo, appDir := f.Resolver.Repo, f.Resolver.Dir
	for _, file := range repo.FindNearbyFiles(appDir, "policies", isPolicyConfig) {
		switch name := path.Base(file); {
		case name == "manage.py":
			files = append(files, f.listDjangoSettings(path.Dir(file))...)
		case isTauriConfig(name):
			files = append(files, file)
		case repo.Memoize("mentions a policy", file, func() bool { return textsearch.ContainsAny(repo.ReadText(file), "olicy", "OLICY", "-src") }) && repo.IsFileForApp(appDir, file):
			files = append(files, file)
		}
	}
	return files
}

func isPolicyConfig(dir, name string) bool {
	lower, extension := strings.ToLower(name), path.Ext(name)
	switch {
	case source.IsCode(name) || slices.Contains([]string{".md", ".bak", ".orig", ".example", ".sample", ".log"}, extension):
		return false
	case extension == ".json" || extension == ".json5" || extension == ".toml":
		return isTauriConfig(name) || strings.Contains(lower, "caddy")
	case extension == ".yml" || extension == ".yaml":
		return textsearch.ContainsAny(lower, "nginx", "ingress", "configmap", "traefik", "header", "values")
	}
	return name == "manage.py" || lower == "web.config" || textsearch.ContainsAny(lower+".", ".conf.", "nginx", "caddy", "htaccess", "dockerfile") ||
		slices.Contains([]string{"nginx", "caddy", "apache", "apache2", "httpd", "conf.d", "sites-available", "sites-enabled", "snippets"}, strings.TrimPrefix(path.Base(dir), ".")) ||
		slices.Contains([]string{".template", ".tmpl", ".tpl", ".j2", ".inc"}, extension) && project.IsDeploymentPath(path.Base(dir)+"/"+path.Base(path.Dir(dir)))
}

// matchesAllPages reports whether a host's path pattern applies to the whole site.
func matchesAllPages(pattern string) bool {
	if _, rest, isAbsolute := strings.Cut(pattern, "://"); isAbsolute {
		_, pattern, _ = strings.Cut(rest, "/")
	}
	first := strings.TrimPrefix(pattern, "/")
	isAssets := strings.Contains(first, "*.") && !strings.Contains(first, "html")
	return first == "" || first == "index.html" || strings.ContainsAny(first[:1], "*(:{") && !isAssets
}
