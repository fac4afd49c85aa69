package install_test

import (
	"strings"
	"testing"

	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/config"
	"github.com/example/hbwizard/internal/install"
	"github.com/example/hbwizard/internal/repo/project"
	"github.com/example/hbwizard/internal/testutil/fixture"
)

func planBatch(t *testing.T, monorepo fixture.Project) install.Batch {
	t.Helper()
	repo, err := project.Open(monorepo.WriteTempDir(t))
	fixture.RequireNoError(t, err)
	apps, _, err := framework.Selection{All: true}.Find(repo, framework.Selector{})
	fixture.RequireNoError(t, err)
	batch, err := install.PlanBatch(t.Context(), repo, apps, func(*framework.App) config.Settings { return config.Settings{Key: fixture.Key, URL: fixture.URL} })
	fixture.RequireNoError(t, err)
	return batch
}

func TestAppsShareACommandWhereTheManagerAllowsIt(t *testing.T) {
	workspace := fixture.LoadProjects("layouts/shared-files")[0]
	withManager := func(name string) fixture.Project {
		return workspace.Replace("package.json", "{", `{"packageManager": "`+name+`",`)
	}
	withExpo := workspace.With()
	for name, text := range fixture.LoadApp("expo").Files {
		withExpo.Files["apps/mobile/"+name] = text
	}
	const npmAdd, bothMembers = "npm install --save --no-audit --no-fund --save-exact SDK", " --workspace=web --workspace=shop"
	for name, test := range map[string]struct {
		monorepo fixture.Project
		expected string
	}{
		"npm":            {workspace, npmAdd + bothMembers},
		"unnamed member": {workspace.Replace("apps/shop/package.json", `"name": "shop",`, ""), npmAdd + " (in apps/web); " + npmAdd + " (in apps/shop)"},
		"no workspace":   {workspace.With("package.json", "{}"), npmAdd + " (in apps/web); " + npmAdd + " (in apps/shop)"},
		"one package":    {fixture.LoadProjects("layouts/directory-argument")[0], npmAdd},
		"pnpm":           {workspace.With("pnpm-workspace.yaml", "packages: [apps/*]\n"), "pnpm add --config.strict-dep-builds=false SDK --filter=./apps/web --filter=./apps/shop"},
		"Bun 1.5":        {withManager("bun@1.5.0"), "bun add SDK --filter=./apps/web --filter=./apps/shop"},
		"Bun 1.3":        {withManager("bun@1.3.10"), "bun add SDK (in apps/web); bun add SDK (in apps/shop)"},
		"Yarn":           {withManager("yarn@4.19.0"), "yarn add SDK (in apps/web); yarn add SDK (in apps/shop)"},
		"Expo":           {withExpo, npmAdd + bothMembers + "; npm install (in apps/mobile); npm exec"},
	} {
		actual := strings.ReplaceAll(strings.Join(planBatch(t, test.monorepo).ListPlans().FormatCommands(), "; "), "humanbehavior-js@0.5.70", "SDK")
		if actual, _, _ = strings.Cut(actual, " --no -- expo install"); actual != test.expected {
			t.Errorf("%s: the commands are %q, expected %q", name, actual, test.expected)
		}
	}
}

func TestSharedNotesAppearOnce(t *testing.T) {
	monorepo := fixture.LoadProjects("layouts/shared-files")[0].With("apps/shop/banner.html", `<script src="https://consent.cookiebot.com/uc.js"></script>`)
	notes := "\n" + strings.Join(planBatch(t, monorepo).ListPlanNotes(), "\n")
	fixture.AssertContains(t, notes, "\n[apps/shop] Consent: ", "\nNever sent: ")
	if count := strings.Count(notes, "Never sent: "); count != 1 {
		t.Errorf("the privacy note appears %d times, expected once", count)
	}
}
