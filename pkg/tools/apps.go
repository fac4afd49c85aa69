package tools

import (
	"context"

	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/install/brief"
)

type detectAppsOut struct {
	Directory    string              `json:"directory"`
	Apps         []framework.Summary `json:"apps"`
	KeyRef       string              `json:"keyRef,omitempty"`
	IngestionURL string              `json:"ingestionUrl"`
	Brief        string              `json:"brief,omitempty"`
	Next         string              `json:"next"`
}

func detectApps(ctx context.Context, c *call, _ struct{}) (detectAppsOut, error) {
	apps, err := framework.Find(c.repo, framework.Selector{})
	out := detectAppsOut{Directory: c.repo.Dir, Apps: framework.Summarize(c.repo, apps), KeyRef: c.keyRef, IngestionURL: c.settings.URL}
	switch {
	case err != nil:
		out.Next = err.Error()
	case len(apps) > 1 && c.appRoot == "":
		out.Next = "Ask the user which app to install in, then call install_sdk with its root as app, or with several as apps."
	default:
		app := apps[0]
		if c.appRoot != "" {
			if app, err = c.selectApp(""); err != nil {
				return out, err
			}
		}
		out.Brief, out.Next = brief.Build(ctx, c.repo, app, c.settings.URL), "Call install_sdk. Follow the brief only if it reports the app as unsupported."
	}
	if err == nil && c.keyRef == "" && c.journalID == "" {
		out.Next = "No project key is set: call authorize, unless the app already has one. " + out.Next
	}
	if c.request.GetString(directoryArgument, "") != "" {
		out.Next += " Pass the same directory to every later call."
	}
	return out, nil
}

type selectTargetIn struct {
	Root     string `json:"root"               jsonschema:"the app's directory"`
	Evidence string `json:"evidence,omitempty" jsonschema:"the reason for the choice"`
}

type selectTargetOut struct {
	App   framework.Summary `json:"app"`
	Brief string            `json:"brief"`
}

func selectInstallTarget(ctx context.Context, c *call, in selectTargetIn) (selectTargetOut, error) {
	app, err := c.selectApp(in.Root)
	if err != nil {
		return selectTargetOut{}, err
	}
	c.selectedApps.Store(c.repo.Dir, c.repo.DisplayPath(app.Dir))
	return selectTargetOut{framework.Summarize(c.repo, []*framework.App{app})[0], brief.Build(ctx, c.repo, app, c.settings.URL)}, nil
}

type packageManagerOut struct {
	Name      string `json:"name"`
	Reason    string `json:"reason"`
	Installed bool   `json:"installed"`
	Next      string `json:"next"`
}

func detectPackageManager(_ context.Context, c *call, in appIn) (packageManagerOut, error) {
	app, err := c.selectApp(in.App)
	if err != nil {
		return packageManagerOut{}, err
	}
	manager := c.repo.DetectManager(app.Package.Dir, c.settings.PackageManager)
	out := packageManagerOut{manager.Name, manager.Reason, true, "add_sdk_package runs it for you."}
	if manager.CheckAvailable() != nil {
		out.Installed, out.Next = false, "Ask the user to install it, or call install_sdk with skipDeps."
	}
	return out, nil
}
