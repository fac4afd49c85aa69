package tools

import (
	"context"

	"github.com/example/hbwizard/internal/config"
	"github.com/example/hbwizard/internal/install"
)

type uninstallIn struct {
	appIn
	DryRun   bool `json:"dryRun,omitempty"   jsonschema:"return the diff and write nothing"`
	SkipDeps bool `json:"skipDeps,omitempty" jsonschema:"edit package.json but run no package manager"`
}

func uninstallSDK(ctx context.Context, c *call, in uninstallIn) (install.UninstallResult, error) {
	app, err := c.selectInstalledApp(in.App)
	if err != nil {
		return install.UninstallResult{}, err
	}
	flags := config.Flags{SkipDeps: c.settings.SkipDeps || in.SkipDeps, PackageManager: c.settings.PackageManager}
	return install.Uninstall(ctx, c.repo, app, install.UninstallOptions{Flags: flags, DryRun: in.DryRun, OnProgress: c.newProgressReporter(ctx)})
}
