package flow

import (
	"fmt"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/config"
)

func (f *Flow) describeApps(apps []*framework.App) []App {
	described := make([]App, len(apps))
	for i, summary := range framework.Summarize(f.repo, apps) {
		described[i] = App{summary, apps[i].FormatTitle()}
	}
	return described
}

func (f *Flow) selectApp(root string) error {
	i := slices.IndexFunc(f.state.Apps, func(app App) bool { return app.Root == root })
	if i < 0 {
		return fmt.Errorf("%q was not offered; the apps are %s", root, strings.Join(framework.ListRoots(f.repo, f.apps), ", "))
	}
	return f.selectApps(f.apps[i:i+1], nil)
}

func (f *Flow) selectAllApps() error {
	apps, omitted, err := framework.Selection{All: true}.Find(f.repo, framework.Selector{Integration: f.Integration})
	if err != nil {
		return err
	}
	return f.selectApps(apps, omitted)
}

func (f *Flow) selectApps(apps, omittedExamples []*framework.App) error {
	if len(apps) > 1 && f.Agents.isExplicit() {
		return fmt.Errorf("--agent %s works on one app, and %d are selected; select one, or omit --agent", f.Agents.Kind, len(apps))
	}
	if len(omittedExamples) > 0 {
		f.selectionNotes = []string{"Examples are omitted: " + strings.Join(framework.ListRoots(f.repo, omittedExamples), ", ") + ". To include one, add --app with its root."}
	}
	selected := f.describeApps(apps)
	var names, descriptions []string
	for i, app := range apps {
		if selected[i].PackageManager = app.GetManagerName(f.repo, f.Settings.PackageManager); app.Site == nil {
			manager := f.repo.DetectManager(app.Package.Dir, f.Settings.PackageManager)
			names, descriptions = append(names, manager.Name), append(descriptions, manager.Name+" ("+manager.Reason+")")
		}
	}
	if descriptions = slices.Compact(descriptions); len(descriptions) > 1 {
		descriptions = slices.Compact(slices.Sorted(slices.Values(names)))
	}
	f.selectedApps, f.state.Selected, f.state.Manager = apps, selected, strings.Join(descriptions, ", ")
	return nil
}

// getAppSettings omits the key of a sign-in that only another app required.
func (f *Flow) getAppSettings(app *framework.App) config.Settings {
	settings := f.Settings
	if slices.Contains(f.dirsWithKey, app.Dir) {
		settings.Key = ""
	}
	return settings
}
