package acceptance_test

import (
	"strings"
	"testing"

	"github.com/example/hbwizard/internal/testutil/fixture"
	"github.com/example/hbwizard/pkg/acceptance"
)

func TestCheckDist(t *testing.T) {
	const sdk, key = "fetch(a+'/api/ingestion/events');", "init('" + fixture.Key + "');"
	withSDK := func(name string) fixture.Project {
		return fixture.LoadApp(name).Replace("package.json", `"dependencies": {`, `"dependencies": {"humanbehavior-js": "0.5.70",`)
	}
	const importSDK = "import { HumanBehaviorTracker } from 'humanbehavior-js';\n"
	app := withSDK("vite-react").With("src/main.tsx", importSDK+"HumanBehaviorTracker.init(import.meta.env.VITE_HUMANBEHAVIOR_API_KEY);\n")
	withEnv := app.With(".env.local", "VITE_HUMANBEHAVIOR_API_KEY="+fixture.Key+"\n")
	serverApp := withSDK("next-app").With(".env.local", "HUMANBEHAVIOR_API_KEY="+fixture.Key+"\n",
		"app/layout.tsx", "import Recorder from './recorder';\nexport default function Layout() { return <Recorder apiKey={process.env.HUMANBEHAVIOR_API_KEY} />; }\n",
		"app/recorder.tsx", "'use client';\nimport { useEffect } from 'react';\n"+importSDK+
			"export default function Recorder({ apiKey }) { useEffect(() => { HumanBehaviorTracker.init(apiKey); }, []); return null; }\n")
	for name, testCase := range map[string]struct {
		project          fixture.Project
		bundle, expected string
	}{
		"complete":                 {withEnv, sdk + key, "success"},
		"key from the environment": {app, sdk + key, "success"},
		"no key":                   {withEnv, sdk, "failed dist-missing-key"},
		"no SDK":                   {withEnv, key, "failed dist-missing-sdk"},
		"key from a server":        {serverApp, sdk, "success"},
		"no sources":               {fixture.Project{}, sdk + key, "success"},
		"no sources and no key":    {fixture.Project{}, sdk, "failed dist-missing-key"},
	} {
		result, err := acceptance.Check(t.Context(), testCase.project.With("dist/a.js", testCase.bundle).WriteTempDir(t), acceptance.Options{Dist: "dist", SkipProjectChecks: true})
		actual := []string{string(result.Status)}
		for _, found := range result.ErrorsAndWarnings() {
			actual = append(actual, string(found.Code))
		}
		if err != nil || strings.Join(actual, " ") != testCase.expected {
			t.Errorf("%s: result is %v, error %v; expected %s", name, actual, err, testCase.expected)
		}
	}
	_, err := acceptance.Check(t.Context(), app.WriteTempDir(t), acceptance.Options{Dist: "missing"})
	if err == nil || !strings.Contains(err.Error(), `--dist "missing" is not a directory`) {
		t.Errorf("unexpected error for a missing directory: %v", err)
	}
}
