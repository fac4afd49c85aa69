package framework

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

var shakapacker = &Framework{
	Title:        "Shakapacker",
	Integrations: uiLibraries,
	Placement:    "A `humanbehavior` module in `source_path`, imported by the main pack of each layout. This covers Webpacker 6.",
	ServerOnly:   []string{"config/**", "**/server[-_]{bundle,rendering}.*"},
	Programs:     []Program{{Name: "shakapacker", BuildsByDefault: true}, {Name: "webpacker", BuildsByDefault: true}},
	Sample: map[string]string{
		"package.json":                        `{"dependencies": {"shakapacker": "*"}}`,
		"config/shakapacker.yml":              `production: {}`,
		"app/javascript/packs/application.js": `import './style.css';`,
	},
	find: findShakapacker,
}

type shakapackerSettings struct {
	SourcePath      string   `yaml:"source_path"`
	SourceEntryPath string   `yaml:"source_entry_path"`
	AdditionalPaths []string `yaml:"additional_paths"`
}

func findShakapacker(d *detector) []*App {
	configFile := d.FindFirstFile(d.dir, "config/shakapacker.yml", "config/webpacker.yml")
	if configFile == "" || !d.hasDependency("shakapacker", "shakapacker-webpack", "shakapacker-rspack", "@rails/webpacker") {
		return nil
	}
	var config struct {
		Production shakapackerSettings `yaml:"production"`
	}
	app := d.newApp("shakapacker")
	app.IsServedByBackend, app.DevCommand = true, railsServer // in development, Rails compiles the packs on demand
	if err := yaml.Unmarshal([]byte(d.ReadText(configFile)), &config); err != nil {
		app.UnsupportedReason = d.DisplayPath(configFile) + " cannot be parsed (" + err.Error() + ")"
		return []*App{app}
	}
	src := d.joinPath(cmp.Or(config.Production.SourcePath, "app/javascript"))
	packsDir := path.Join(src, cmp.Or(config.Production.SourceEntryPath, "packs"))
	app.Roots = []string{src}
	for _, dir := range config.Production.AdditionalPaths {
		app.Roots = append(app.Roots, d.joinPath(dir))
	}
	pattern, moduleDir := "**/*", src
	if packsDir == src { // every file there is a pack, and its subdirectories have none
		pattern, moduleDir = "*", path.Join(src, "lib")
	}
	packs := d.globFiles(packsDir, pattern+AnyScript)
	if len(packs) == 0 {
		return nil
	}
	// The build exposes the variables of the Rails process, which the wizard cannot set.
	app.Env.Files, app.Env.pluginPrefixes = []string{".env.{mode}.local", ".env.local", ".env.{mode}", ".env"}, []string{"process.env."}
	mainPacks := d.findLayoutPacks(packsDir)
	if len(mainPacks) == 0 {
		mainPacks = filterMainEntries(packs)
	}
	for _, pack := range packs {
		app.Entries = append(app.Entries, Entry{File: pack, Page: !slices.Contains(mainPacks, pack)})
	}
	app.InitStrategy = newImportStrategy(mainPacks...)
	app.InitStrategy.Module, app.InitStrategy.PlainJS = path.Join(moduleDir, moduleName), true
	app.InitStrategy.UnsupportedReason = cmp.Or(d.getWebpack4Reason("@rails/webpacker", "6.0.0"), app.InitStrategy.UnsupportedReason)
	return []*App{app}
}

// findLayoutPacks returns the main packs among those that each layout, or partial of a layout, loads.
func (d *detector) findLayoutPacks(packsDir string) []string {
	tag := regexp.MustCompile(`(?m)^[^#\n]*javascript_packs?(?:_with_chunks)?_tag[ (]+((?:["'][\w./-]+["'],? *)+)`)
	var packs []string
	for _, layout := range d.globFiles(d.joinPath("app/views/layouts"), "**/*") {
		var names []string
		for _, match := range tag.FindAllStringSubmatch(d.ReadText(layout), -1) {
			names = append(names, strings.FieldsFunc(match[1], func(r rune) bool { return strings.ContainsRune(`"', `, r) })...)
		}
		packs = append(packs, filterMainEntries(d.resolveFiles(packsDir, names...))...)
	}
	return deduplicate(packs)
}
