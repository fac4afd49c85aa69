package framework

import (
	"slices"

	"github.com/example/hbwizard/internal/repo/project"
)

// Selection is the apps that the user named, for a command that can operate on several.
type Selection struct {
	Roots []string
	// All adds every app but the examples. An example counts if it has the SDK, or if there are only examples.
	All bool
}

// IsEmpty reports whether the user named no app.
func (s Selection) IsEmpty() bool { return len(s.Roots) == 0 && !s.All }

// Find returns each selected app once, and the examples that All omitted. If s is empty, it returns the apps that match selector.
// Its errors are those of the function Find.
func (s Selection) Find(repo *project.Repo, selector Selector) (apps, omitted []*App, err error) {
	if s.All || s.IsEmpty() {
		if apps, err = Find(repo, selector); err != nil {
			return nil, nil, err
		}
	}
	if s.All && slices.ContainsFunc(apps, func(app *App) bool { return getRank(repo, app) != exampleRank }) {
		omitted = slices.DeleteFunc(slices.Clone(apps), func(app *App) bool {
			return getRank(repo, app) != exampleRank || app.HasSDK(repo)
		})
		apps = slices.DeleteFunc(apps, func(app *App) bool { return slices.Contains(omitted, app) })
	}
	for _, selector.Root = range s.Roots {
		found, err := Find(repo, selector)
		if err != nil {
			return nil, nil, err
		}
		for _, app := range found {
			isSameApp := func(other *App) bool { return other.Dir == app.Dir }
			if omitted = slices.DeleteFunc(omitted, isSameApp); !slices.ContainsFunc(apps, isSameApp) {
				apps = append(apps, app)
			}
		}
	}
	return apps, omitted, nil
}

// GetLabel returns the app name for a report about a selection that matched nothing.
func (s Selection) GetLabel() string {
	if len(s.Roots) == 1 {
		return s.Roots[0]
	}
	return "."
}
