package cli_test

import (
	"testing"

	"github.com/example/hbwizard/internal/testutil/fixture"
)

func TestDoctorOutput(t *testing.T) {
	useMockDashboard(t, nil)
	fixture.UseFakePrograms(t, "echo v26.0.0", "node", "npm")
	runCommand(t, fixture.LoadApp("vite-react").WriteTempDir(t), "doctor").expectStatus(0, "ok       app: Vite (react)", "Fix: run `wizard`")
	runCommand(t, t.TempDir(), "doctor", "--json").expectStatus(1, `"name": "app"`, `"status": "problem"`, "There is no package.json")
}
