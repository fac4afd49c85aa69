package csp

import (
	"path"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/platform/fspath"
	"github.com/example/hbwizard/internal/repo/project"
	"github.com/example/hbwizard/internal/repo/vfs"
	"github.com/example/hbwizard/internal/syntax/source"
	"github.com/example/hbwizard/internal/textsearch"
)

// maxServerScripts bounds the number of files read in one server package.
const maxServerScripts = 200

// serverPackage is the result of scanning a package that may be a web server.
type serverPackage struct {
	policyScripts []string
	servesPages   bool // a script serves files or renders pages
	scriptTexts   []string
}

func mayBeServer(pkg *project.Package) bool {
	program, _, _ := strings.Cut(pkg.Scripts["start"], " ")
	return slices.Contains([]string{"node", "tsx", "bun"}, program) || pkg.HasDependency("express", "fastify", "koa", "hono", "@nestjs/core", "@hapi/hapi", "h3", "polka", "helmet")
}

// scanServerPackage reads the scripts whose path suggests that they set up the server, the shallowest first.
func (f Finder) scanServerPackage(dir string) serverPackage {
	repo := f.Resolver.Repo
	return repo.Memoize("server package", dir, func() (server serverPackage) {
		files := slices.DeleteFunc(repo.ListFiles(dir), func(file string) bool {
			relative := strings.ToLower(file[len(dir)+1:])
			return !source.IsCode(file) || source.IsMarkup(file) || vfs.IsTestPath(relative) || !textsearch.ContainsAny(relative, "server", "app.", "index.", "main.",
				"middleware", "secur", "helmet", "csp", "header", "static", "config", "plugin", "http", "express", "bootstrap", "setup", "loader", "vite")
		})
		slices.SortStableFunc(files, func(a, b string) int { return strings.Count(a, "/") - strings.Count(b, "/") })
		for _, file := range files[:min(len(files), maxServerScripts)] {
			text := repo.ReadText(file)
			if MaySetPolicy(text) && !isNonPagePath(file[len(dir)+1:]) {
				server.policyScripts = append(server.policyScripts, file)
			}
			server.servesPages, server.scriptTexts = server.servesPages || servesPages(text), append(server.scriptTexts, text)
		}
		return server
	})
}

func servesPages(text string) bool {
	for line := range strings.Lines(text) {
		if textsearch.ContainsAny(line, ".static(", "sendFile(", "serveStatic", "ServeStatic", "useStaticAssets", "/static'", `/static"`, "-static'", `-static"`, "sirv(",
			"RequestHandler(", "vite.middlewares", "vite-express", "@fastify/vite", "index.html", "res.render(", "/entry.mjs", "/handler.js") &&
			!textsearch.ContainsAny(strings.ToLower(line), "upload", "swagger") {
			return true
		}
	}
	return false
}

// listServerPackageScripts lists the policy scripts of other packages that serve the app.
func (f Finder) listServerPackageScripts() (scripts []string) {
	for _, pkg := range f.Resolver.Repo.ListNearbyPackages(f.Resolver.Dir) {
		if pkg.Dir == f.Resolver.Dir || !mayBeServer(pkg) {
			continue
		}
		if server := f.scanServerPackage(pkg.Dir); len(server.policyScripts) > 0 && server.servesPages && f.isServedBy(pkg, server) {
			scripts = append(scripts, server.policyScripts...)
		}
	}
	return scripts
}

// isServedBy reports whether the server reads the app's build output, or the app's build writes into the server's directory.
func (f Finder) isServedBy(pkg *project.Package, server serverPackage) bool {
	repo, appDir := f.Resolver.Repo, f.Resolver.Dir
	serverText := strings.Join(server.scriptTexts, "\n") + repo.ReadText(pkg.GetManifestPath())
	appText := repo.ReadText(repo.FindModule(appDir, "vite.config", "webpack.config")) + repo.ReadText(repo.FindFirstFile(appDir, "angular.json")) + repo.ReadText(path.Join(appDir, "package.json"))
	for _, dir := range repo.ListAncestorDirs(pkg.Dir) { // an image may copy the output next to the server
		if text := repo.ReadText(path.Join(dir, "Dockerfile")); dir == pkg.Dir || project.ContainsWord(text, path.Base(pkg.Dir)) {
			serverText += text
		}
	}
	app := repo.FindEnclosingPackage(appDir)
	return app != nil && app != pkg && pkg.HasDependency(app.Name) || referencesOutput(serverText, appDir) || referencesOutput(appText, pkg.Dir) ||
		fspath.Contains(appDir, pkg.Dir) && textsearch.ContainsAny(serverText, "../dist", "../build", "'..'", `".."`)
}

// referencesOutput reports whether text has the name of dir shortly before that of a build output directory, as in "../web/dist".
func referencesOutput(text, dir string) bool {
	const maxDistance = 16
	name := path.Base(dir)
	for before, after, found := strings.Cut(text, name); found; before, after, found = strings.Cut(after, name) {
		following, _, _ := strings.Cut(after[:min(len(after), maxDistance)], "\n")
		isPathElement := before != "" && following != "" && strings.ContainsAny(before[len(before)-1:], `/'" `+"`") && strings.ContainsAny(following[:1], `/'"`)
		if isPathElement && slices.ContainsFunc([]string{"dist", "build", "out", "output", "public", "static"}, func(word string) bool { return project.ContainsWord(following, word) }) {
			return true
		}
	}
	return false
}
