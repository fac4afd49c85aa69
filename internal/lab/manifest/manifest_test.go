package manifest_test

import (
	"encoding/json"
	"flag"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/jsonschema-go/jsonschema"
	"go.yaml.in/yaml/v3"

	"github.com/example/hbwizard/internal/lab/manifest"
	"github.com/example/hbwizard/internal/testutil/fixture"
)

var update = flag.Bool("update", false, "rewrite the published schemas")

const (
	labFile      = "humanbehavior/labs/mine.yaml"
	scenarioFile = "humanbehavior/scenarios/mine.yaml"
)

func loadManifest(t *testing.T, pairs ...string) (*manifest.Plan, error) {
	t.Helper()
	return manifest.Load(fixture.Project{}.With(labFile, "version: 1\nscenarios: [mine]\n", scenarioFile, "version: 1\nsteps: [{action: scroll}]\n").With(pairs...).WriteTempDir(t), "mine")
}

func TestErrorsIncludeLineNumber(t *testing.T) {
	const v1, step = "version: 1\n", "version: 1\nsteps:\n  - action: "
	for _, c := range [][3]string{
		{labFile, v1 + "\ntitel: x", `mine.yaml:3: unknown field "titel"`},
		{labFile, v1 + "subject:\n  appURL: x", `mine.yaml:3: unknown field "appURL"; the fields here are appUrl`},
		{labFile, v1 + "title: a\ntitle: b", ":3: title is defined twice"},
		{labFile, "title: a", ":1: version is missing"},
		{labFile, "version: 2\nnovel: x", "upgrade the wizard"},
		{labFile, "# nothing", "is empty"},
		{labFile, "- a", "expected fields"},
		{labFile, v1 + "subject:\n\tapp: x", "not valid YAML: line 3"},
		{labFile, v1 + "---\n" + v1, "more than one document"},
		{labFile, v1 + "#" + strings.Repeat("x", 300<<10), "larger than 256 KiB"},
		{labFile, v1 + "devices: [tablet]", `:2: devices.0 cannot be "tablet"`},
		{labFile, v1 + "devices: desktop", ":2: devices must be a list"},
		{labFile, v1 + "dryRun: perhaps", ":2: dryRun must be true or false"},
		{labFile, v1 + "execution: {concurrency: 17}", "at most 16"},
		{labFile, v1 + "execution: {concurrency: 1.5}", "plain integer"},
		{labFile, v1 + "execution: {substrate: e2b}", "substrate e2b needs limits"},
		{labFile, v1 + "execution: {substrate: e2b, e2b: {maxSandboxes: 2}}", "execution.e2b.maxMinutes is missing"},
		{labFile, v1 + "execution: {e2b: {maxSandboxes: 2, maxMinutes: 5}}", "add substrate: e2b"},
		{labFile, v1 + "execution: {substrate: e2b, e2b: {maxSandboxes: 2, maxMinutes: 5, env: [hunter2]}}", "never its value"},
		{labFile, v1 + "subject: &a {repos: [*a]}", `unknown field "repos"`},
		{labFile, v1 + "personas: [nobody]", `"nobody" is not among the personas; use one of newcomer, regular`},
		{labFile, v1 + "subject: {appUrl: 'https://shop.invalid'}", "allowPublicTargets"},
		{labFile, v1 + "subject: {env: [hunter2]}", "never its value"},
		{labFile, v1 + "subject: {repos: [{url: 'https://me:hunter2@git.invalid/a'}]}", "must not contain credentials"},
		{labFile, v1 + "subject: {repos: [{url: 'ext::true'}]}", "https, ssh or file"},
		{labFile, v1 + "scenarios: [mine]\nmodel: {name: m, maxUsd: 1}", ":3: maxUsd needs the model's price"},
		{labFile, v1 + "scenarios: [mine]\nmodel: {name: m, maxTurns: 1}", "needs a goal and a success rule"},
		{scenarioFile, step + "click", "scenarios/mine.yaml:3: a click step needs a selector"},
		{scenarioFile, step + "click\n    selector: #save", ":4: steps.0.selector has no value; give it one, in quotes"},
		{scenarioFile, step + "scroll\n    value: x", ":4: value has no effect"},
		{scenarioFile, step + "fill\n    selector: a", "either a value or a valueEnv"},
		{scenarioFile, step + "wait", "needs an expect"},
		{scenarioFile, step + "goto\n    path: //shop.invalid", ":4: path must be a path in the app"},
		{"humanbehavior/personas/newcomer.yaml", v1 + "name: a\nsummary: " + strings.Repeat("é", 281), ":3: summary is longer than 280"},
		{"humanbehavior/policies/redaction.yaml", v1 + "patterns: ['(']", "redaction.yaml:2: error parsing regexp"},
	} {
		if _, err := loadManifest(t, c[0], c[1]); err == nil || !strings.Contains(err.Error(), c[2]) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("for %.80q, expected %q, got: %v", c[1], c[2], err)
		}
	}
}

func TestYAMLWithBOMAndCRLFLoads(t *testing.T) {
	plan, err := loadManifest(t, scenarioFile, "\ufeff# a\tcomment\r\nversion:\t1\r\ntitle: a\tb\t# more\r\ngoal: |\r\n  one\r\n  two\r\nsteps:\r\n  - {action: fill, selector: a, value: 0123}\r\n")
	if err != nil {
		t.Fatal(err)
	}
	expected := manifest.Scenario{Version: 1, Title: "a\tb", Goal: "one\ntwo\n", Steps: []manifest.Step{{Action: "goto"}, {Action: "fill", Selector: "a", Value: "0123"}}}
	if diff := cmp.Diff(expected, plan.Lanes[0].Scenario); diff != "" {
		t.Error(diff)
	}
}

func TestNamesResolveInOrder(t *testing.T) {
	project := fixture.Project{}
	for _, location := range [][2]string{{"built-in", "elsewhere"}, {"local", ".humanbehavior/local"}, {"ignored", ".humanbehavior"}, {"committed", "humanbehavior"}} {
		project = project.With(location[1]+"/labs/smoke.yaml", "version: 1")
		dir := project.WriteTempDir(t)
		for name, origin := range map[string]string{"smoke": location[0], "elsewhere/labs/smoke.yaml": "path"} {
			if plan, err := manifest.Load(dir, name); err != nil || plan.Origin != origin {
				t.Errorf("%s: expected the origin %s, got %+v, %v", name, origin, plan, err)
			}
		}
	}
}

func TestShardsCoverEachLaneOnce(t *testing.T) {
	laneCounts := map[string]int{}
	for shard, valid := range map[string]bool{"1/3": true, "2/3": true, "3/3": true, "0/3": false, "4/3": false, "1/5": false, "x": false} {
		plan, _ := manifest.Load(t.TempDir(), "first-run")
		if err := plan.KeepShard(shard); (err == nil) != valid {
			t.Errorf("%s: %v", shard, err)
		} else if valid {
			for _, lane := range plan.Lanes {
				laneCounts[lane.ID]++
			}
		}
	}
	expected := map[string]int{"first-visit-newcomer-desktop": 1, "first-visit-newcomer-mobile": 1, "first-visit-regular-desktop": 1, "first-visit-regular-mobile": 1}
	if diff := cmp.Diff(expected, laneCounts); diff != "" {
		t.Error(diff)
	}
}

func TestVersion1ManifestsStillLoad(t *testing.T) {
	dir := fixture.LoadProjects("labs/manifests-v1")[0].WriteTempDir(t)
	for name, kind := range map[string]manifest.Kind{"scripted": manifest.Scripted, "model": manifest.ModelDriven, "repos": manifest.Smoke} {
		if plan, err := manifest.Load(dir, name); err != nil || plan.Kind != kind || len(plan.Lanes) != 2 || plan.Policy.Screenshots != "blurred" {
			t.Errorf("%s: %+v, %v", name, plan, err)
		}
	}
}

func TestPublishedSchemas(t *testing.T) {
	dir, samples := filepath.Join(fixture.GetRoot(), "schemas"), fixture.LoadProjects("labs/manifests-v1")[0].Files
	for name, c := range map[string]struct {
		schema *jsonschema.Schema
		sample string
	}{
		"lab": {manifest.BuildSchema[manifest.Lab](), "labs/model"}, "persona": {manifest.BuildSchema[manifest.Persona](), "personas/kim"},
		"scenario": {manifest.BuildSchema[manifest.Scenario](), "scenarios/join"}, "policy": {manifest.BuildSchema[manifest.Policy](), "policies/redaction"},
	} {
		expected, _ := json.MarshalIndent(c.schema, "", "  ")
		if name += ".schema.json"; *update {
			fixture.WriteFiles(t, dir, name, string(expected)+"\n")
		} else if fixture.Read(dir, name) != string(expected)+"\n" {
			t.Errorf("schemas/%s is out of date; run `go test ./internal/lab/manifest -update`", name)
		}
		var sample map[string]any
		resolved, err := c.schema.Resolve(nil)
		if err != nil || yaml.Unmarshal([]byte(samples["humanbehavior/"+c.sample+".yaml"]), &sample) != nil {
			t.Fatal(name, err)
		}
		if err := resolved.Validate(sample); err != nil {
			t.Errorf("%s rejects its sample: %v", name, err)
		}
		if sample["unknown"] = true; resolved.Validate(sample) == nil {
			t.Errorf("%s accepts an unknown field", name)
		}
	}
}
