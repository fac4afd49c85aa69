package framework

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"
)

var angular = &Framework{
	Title:        "Angular",
	Integrations: []string{"angular"},
	Placement:    "`src/humanbehavior`, called from the build target's entry file.",
	ServerOnly:   []string{"**/*.server.ts", "{,src/}server.ts"},
	Serving: Serving{
		DevCommand: "ng serve", BuildCommand: "ng build",
		Outputs:   []BuildOutput{{File: "dist/**/server/server.mjs", Command: "node {file}"}},
		Variables: []string{"NG_ALLOWED_HOSTS=localhost"}, // its server rejects a Host header that is not listed
	},
	Programs:      []Program{{Name: "ng", Package: "@angular/cli", CheckSubcommand: "lint"}},
	LacksEnvTypes: true,
	Sample: map[string]string{
		"package.json": `{"dependencies": {"@angular/core": "*"}}`,
		"angular.json": `{"projects": {"app": {"architect": {"build": {"builder": "@angular/build:application"}}}}}`,
		"src/main.ts":  `import '@angular/core';`,
	},
	markers: []string{"project.json"},
	find:    findAngular,
}

// angularProject is a project in angular.json, or an Nx project.json.
type angularProject struct {
	Root               string
	ProjectType        string
	Architect, Targets map[string]angularTarget
}

type angularTarget struct {
	Builder, Executor    string
	DefaultConfiguration string
	Options              angularOptions
	Configurations       map[string]angularOptions
}

type angularOptions struct {
	Main, Browser    string
	Index            any // a path, or an object from Angular 9
	FileReplacements []struct{ Replace, With string }
}

// getBuildOptions returns the options of the build script's configurations, merged over the base options.
func (d *detector) getBuildOptions(build angularTarget) angularOptions {
	names := listBuildCommands(d.pkg).findFlagValues("ng", "--configuration", "-c")
	options := build.Options
	for name := range strings.SplitSeq(cmp.Or(append(names, build.DefaultConfiguration, "production")...), ",") {
		override := build.Configurations[name]
		options.Main, options.Browser = cmp.Or(override.Main, options.Main), cmp.Or(override.Browser, options.Browser)
		if override.FileReplacements != nil {
			options.FileReplacements = override.FileReplacements
		}
	}
	return options
}

func findAngular(d *detector) []*App {
	if d.FindFirstFile(d.dir, "angular.json", "project.json") == "" || d.FindDeclaringPackage(d.dir, "@angular/core") == nil {
		return nil
	}
	var workspace struct{ Projects map[string]angularProject }
	base := d.dir
	if d.DecodeJSON(d.joinPath("angular.json"), &workspace) != nil {
		var nx angularProject
		if d.DecodeJSON(d.joinPath("project.json"), &nx) != nil {
			return nil
		}
		base = d.FindDeclaringPackage(d.dir, "@angular/core").Dir // Nx paths are relative to the workspace root
		nx.Root = strings.TrimPrefix(d.dir, base)
		workspace.Projects = map[string]angularProject{"": nx}
	}
	var apps []*App
	for _, name := range slices.Sorted(maps.Keys(workspace.Projects)) {
		project := workspace.Projects[name]
		build, ok := project.Architect["build"]
		if !ok {
			build = project.Targets["build"]
		}
		builder, options := cmp.Or(build.Builder, build.Executor), d.getBuildOptions(build)
		resolveFiles := func(name string) []string {
			return d.resolveFiles(base, strings.Replace(name, "{projectRoot}", project.Root, 1))
		}
		resolveEntries := func(options angularOptions) []string {
			if name := cmp.Or(options.Browser, options.Main); name != "" || !strings.HasSuffix(builder, ":application") {
				return resolveFiles(name)
			}
			return resolveFiles(path.Join(project.Root, "src/main.ts"))
		}
		replacements := map[string]string{}
		for _, replacement := range options.FileReplacements {
			if files := slices.Concat(resolveFiles(replacement.Replace), resolveFiles(replacement.With)); len(files) == 2 {
				replacements[files[0]] = files[1]
			}
		}
		entries := resolveEntries(options)
		for i, entry := range entries {
			entries[i] = cmp.Or(replacements[entry], entry)
		}
		if project.ProjectType == "library" || len(entries) == 0 || !strings.Contains(builder, "angular") && !strings.Contains(builder, "ngx") {
			continue
		}
		app := d.newApp("")
		app.Dir, app.Replacements = path.Join(base, project.Root), replacements
		if strings.HasPrefix(builder, "@ngx-env/") {
			d.setLoader(app, "ngx-env")
		}
		app.addBrowserEntries(entries)
		app.InitStrategy = newImportStrategy(deduplicate(append(resolveEntries(build.Options), entries...))...)
		app.InitStrategy.Export = InitFunction
		app.InitStrategy.ProductionTest, app.InitStrategy.ProductionImport = "!isDevMode()", "import { isDevMode } from '@angular/core';"
		app.InitStrategy.UnsupportedReason = d.getWebpack4Reason("@angular/core", "12.0.0")
		if index, ok := build.Options.Index.(string); ok { // its base element makes the URL relative to the app's root
			d.offerTemplateSite(app, path.Join(base, index), path.Join(base, path.Dir(index), "assets"), "assets/", !d.IsVersionBelow(d.dir, "@angular/core", "9.0.0"))
		}
		apps = append(apps, app)
	}
	return apps
}
