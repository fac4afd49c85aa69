package framework

var analog = &Framework{
	Title:        "Analog",
	Integrations: []string{"angular"},
	Loader:       "vite",
	Placement:    "`src/humanbehavior`, imported by the script that `index.html` loads.",
	ServerOnly:   []string{"vite.config.*", "src/server/**", "**/*.server.ts"},
	Serving: Serving{
		DevCommand: "vite", BuildCommand: "vite build",
		Outputs: []BuildOutput{{File: "dist/analog/server/index.mjs", Command: "node {file}"}, {File: "dist/analog/public/index.html"}},
	},
	Sample: map[string]string{
		"package.json": `{"dependencies": {"@analogjs/platform": "*"}}`,
		"index.html":   `<script type="module" src="/src/main.ts"></script>`,
		"src/main.ts":  `import './style.css';`,
	},
	find: findAnalog,
}

func findAnalog(d *detector) []*App {
	configFile, page := d.findViteConfig(), d.joinPath("index.html")
	if !d.isBuiltWith(configFile, "@analogjs/platform") || !d.IsFile(page) {
		return nil
	}
	config := d.evalConfig(configFile)
	if configFile != "" && !d.isMentioned("@analogjs/platform") { // another app of the workspace
		return nil
	}
	app := d.newApp("analog")
	app.WebRoot = d.dir
	d.addViteSettings(app, config, configFile)
	app.addBrowserEntries([]string{page}, "default")
	app.Entries = append(app.Entries, Entry{Glob: joinGlob(d.dir, "src/app/pages/**/*.page.ts"), Exports: []string{"default"}, Page: true})
	app.InitStrategy = newImportStrategy(d.findMainScripts(app, []string{page})...)
	return []*App{app}
}
