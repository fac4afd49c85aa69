package framework

import (
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/analysis/eval"
	"github.com/example/hbwizard/internal/syntax/source"
)

// entryBundler describes a tool that bundles entry scripts, which it takes from a config file or a default path.
// A setting is a path of property names, such as "source.entry", and is optional.
type entryBundler struct {
	variant      string
	dependencies []string
	config       string // the config file, without its extension
	defaultEntry string

	entrySetting, aliasSetting, defineSetting string
	// finish, if set, adjusts the app, and returns false if the directory is not a browser app.
	finish func(d *detector, app *App, config eval.Value) bool
}

// findApps is a Framework's find function.
func (b entryBundler) findApps(d *detector) []*App {
	configFile := d.FindModule(d.dir, b.config)
	if !d.isBuiltWith(configFile, b.dependencies...) {
		return nil
	}
	config := d.evalConfig(configFile)
	getSetting := func(setting string) eval.Value { return eval.Get(config, strings.Split(setting, ".")...) }
	entries := slices.DeleteFunc(d.resolveFiles(d.dir, eval.ListStrings(getSetting(b.entrySetting))...), source.IsMarkup)
	if len(entries) == 0 {
		entries = d.resolveFiles(d.dir, b.defaultEntry)
	}
	app := d.newApp(b.variant)
	d.addAliases(app, getSetting(b.aliasSetting))
	addDefines(app, "", getSetting(b.defineSetting))
	app.addBrowserEntries(entries)
	app.InitStrategy = newImportStrategy(filterMainEntries(entries)...)
	if len(entries) == 0 || b.finish != nil && !b.finish(d, app, config) {
		return nil
	}
	return []*App{app}
}
