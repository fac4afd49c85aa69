package framework

import (
	"cmp"
	"path"

	"github.com/example/hbwizard/internal/analysis/eval"
	"github.com/example/hbwizard/internal/syntax/source"
)

var expo = &Framework{
	Title:        "Expo",
	Integrations: []string{"react-native"},
	Platform:     expoPlatform,
	Loader:       "expo",
	Placement:    "A provider from `posthog-react-native` around `app/_layout` or `App`, because the browser SDK needs a DOM.",
	ServerOnly:   []string{"**/*+api" + AnyScript, "**/+html" + AnyScript},
	Hooks:        eval.Hooks{Implicit: []string{"registerRootComponent"}},
	Sample: map[string]string{
		"package.json":   `{"dependencies": {"expo": "*"}}`,
		"app/_layout.js": `export default function Page() {}`,
	},
	find: findExpo,
}

var expoPlatform = &Platform{
	Name: "expo", Installer: "expo", VersionsFile: "bundledNativeModules.json",
	NextSteps: []string{
		"Make a native build: replay does not work in Expo Go. The wizard has not run the app on a device.",
		"Text and inputs stay masked. To change that, set `sessionReplayConfig.maskAllTextInputs` in the module; passwords would then be recorded.",
	},
	PrivacySummary: []string{
		"Sent: screen layout, touches, app lifecycle events, and your events with their properties unscrubbed.",
		"Never sent: text, inputs and images, which the native recorder masks, and logs and network requests.",
		"The Expo SDK has no scrubber and no selector list, so --privacy has no effect, and it is not loaded lazily.",
	},
}

func findExpo(d *detector) []*App {
	if !d.hasDependency("expo", "react-native") || d.pkg.PeerDependencies["react-native"] != "" {
		return nil
	}
	app := d.newApp("expo")
	layout := d.FindModule(d.dir, "src/app/_layout", "app/_layout")
	root := cmp.Or(layout, d.FindModule(d.dir, "App", "src/App"))
	switch {
	case !d.hasDependency("expo") && (d.IsDir(d.joinPath("android")) || d.IsDir(d.joinPath("ios"))):
		app.Variant, app.UnsupportedReason = "bare", "React Native without Expo has no standard env mechanism"
		return []*App{app}
	case !d.hasDependency("expo") || root == "" && d.FindFirstFile(d.dir, "app.json", "app.config.js", "app.config.ts") == "":
		return nil
	}
	app.addBrowserEntries(append(d.resolveFiles(d.dir, d.pkg.Main), root), "default")
	app.Entries = append(app.Entries, Entry{Glob: joinGlob(d.dir, "{,src/}app/**/*"+AnyScript), Exports: []string{"default"}, Page: true})
	baseDir := path.Dir(root)
	if layout != "" { // every file in app/ is a route
		baseDir = path.Dir(baseDir)
	}
	app.InitStrategy = InitStrategy{Module: path.Join(baseDir, moduleName), JSX: true, Export: "withHumanBehavior", EntryEdits: []EntryEdit{{
		File: root,
		Edits: func(file *source.File, module Module) []source.Edit {
			if edits, ok := file.WrapDefaultExport(module.Export); ok {
				return append([]source.Edit{file.AddImport(module.Specifier, module.Export)}, edits...)
			}
			return nil
		},
		FormatManualStep: func(module Module) string {
			return "import `" + module.Export + "` from `" + module.Specifier + "` and wrap the default export in it"
		},
	}}}
	if root == "" {
		app.InitStrategy = InitStrategy{UnsupportedReason: "there is no app/_layout or App file to wrap"}
	}
	return []*App{app}
}
