package lab_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/example/hbwizard/internal/lab"
	"github.com/example/hbwizard/internal/testutil/fixture"
	"github.com/example/hbwizard/internal/testutil/tracefixture"
)

// applyScaffold writes the planned files, and returns their number.
func applyScaffold(t *testing.T, dir string) int {
	t.Helper()
	changes, err := lab.PlanScaffold(tracefixture.OpenRepo(t, dir))
	if err != nil {
		t.Fatal(err)
	}
	for _, change := range changes {
		fixture.WriteFiles(t, "", change.Path, change.After)
	}
	return len(changes)
}

func TestScaffoldPreservesExistingFilesAndScripts(t *testing.T) {
	const personaFile, persona = "humanbehavior/personas/regular.yaml", "version: 1\nname: Mine"
	for _, packageJSON := range []string{"{}", "{\r\n\t\"scripts\": {\r\n\t\t\"lab:run\": \"mine\"\r\n\t}\r\n}\r\n", `{"name":"a","scripts":{}}`} {
		dir := fixture.Project{}.With("package.json", packageJSON, ".gitignore", "dist", personaFile, persona).WriteTempDir(t)
		applyScaffold(t, dir)
		var edited struct{ Scripts map[string]string }
		err := json.Unmarshal([]byte(fixture.Read(dir, "package.json")), &edited)
		if err != nil || edited.Scripts["lab:watch"] != "wizard lab watch" || strings.Contains(packageJSON, "mine") != (edited.Scripts["lab:run"] == "mine") {
			t.Errorf("%v:\n%s", err, fixture.Read(dir, "package.json"))
		}
		fixture.AssertContains(t, fixture.Read(dir, ".gitignore"), "dist\n", ".humanbehavior/")
		if actual := fixture.Read(dir, personaFile); actual != persona {
			t.Errorf("%s was changed to %q", personaFile, actual)
		}
		if changeCount := applyScaffold(t, dir); changeCount != 0 {
			t.Errorf("a second plan has %d changes", changeCount)
		}
	}
}
