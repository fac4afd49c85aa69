package tools_test

import (
	"flag"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/example/hbwizard/internal/testutil/fixture"
)

var update = flag.Bool("update", false, "rewrite the golden frames")

// driver drives one app and records its frames.
type driver struct {
	testClient
	frames string
	dir    string
	bin    string // contains a fake npm, which waits for a file named go
}

func newDriver(t *testing.T, project fixture.Project, open args) *driver {
	t.Helper()
	config := newConfig(t, "")
	config.Drive, config.Getenv = true, getNoVariable
	d := &driver{dir: project.WriteTempDir(t), bin: t.TempDir()}
	config.SkipDeps = false
	npm := "#!/bin/sh\necho fetching\nuntil [ -e \"${0%/*}/go\" ]; do sleep 0.01; done\n[ -e \"${0%/*}/fail\" ] && exit 1\n" +
		`edited=$(sed 's/"dependencies": {/&"humanbehavior-js": "^0.5.70",/' package.json) && echo "$edited" >package.json` + "\n"
	for _, name := range []string{"npm", "wizard-mcp"} {
		if err := os.WriteFile(filepath.Join(d.bin, name), []byte(npm), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", d.bin+string(os.PathListSeparator)+os.Getenv("PATH"))
	d.testClient, open["appDir"] = connectClient(t, config), d.dir
	d.callTool("open_app", open, `"detectionComplete":true`)
	return d
}

// waitForState polls until the state contains texts[0], asserts the other texts and records the frame.
func (d *driver) waitForState(texts ...string) {
	d.t.Helper()
	for range 2000 {
		state, _ := d.tryTool("read_state", nil)
		if strings.Contains(state, texts[0]) {
			fixture.AssertContains(d.t, state, texts...)
			frame := d.callTool("render_screen", args{"width": 100})
			d.frames += fmt.Sprintf("-- %s --\n%s", frame["screen"], frame["frame"])
			return
		}
		time.Sleep(5 * time.Millisecond)
	}
	state, _ := d.tryTool("read_state", nil)
	d.t.Fatalf("%s did not occur; the state is %s", texts[0], state)
}

func (d *driver) performAction(action string, params args) {
	d.t.Helper()
	arguments := args{"action": action}
	if params != nil {
		arguments["params"] = params
	}
	d.callTool("perform_action", arguments)
}

func (d *driver) compareFrames(name string) {
	d.t.Helper()
	actual := regexp.MustCompile(`127\.0\.0\.1:\d+`).ReplaceAllString(d.frames, "127.0.0.1:PORT")
	actual = regexp.MustCompile(`\s`+regexp.QuoteMeta(d.dir)).ReplaceAllString(actual, " DIR")
	actual = regexp.MustCompile(`\s/\S+/saved-\d+`).ReplaceAllString(actual, " COPIES")
	dir := filepath.Join(fixture.GetRoot(), "testdata", "frames")
	if *update {
		fixture.WriteFiles(d.t, dir, name+".txt", actual)
	} else if diff := cmp.Diff(fixture.Read(dir, name+".txt"), actual); diff != "" {
		d.t.Errorf("run `go test ./pkg/tools -update` if this is intended:\n%s", diff)
	}
}

func TestDriveNextApp(t *testing.T) {
	approve := make(chan struct{})
	mock := fixture.NewDashboard(t, func(w http.ResponseWriter, r *http.Request) bool {
		if r.URL.Path == "/" {
			w.WriteHeader(http.StatusServiceUnavailable)
		} else if r.Method == http.MethodGet {
			<-approve
		}
		return r.URL.Path == "/"
	})
	d := newDriver(t, fixture.LoadApp("next-app").With(".cursor/rules.md", "x"), args{"dashboardUrl": mock.URL})
	d.waitForState(`"currentScreen":"intro"`, `"integration":"nextjs"`, `"variant":"app-router"`, `"runPhase":"idle"`, `"hasCredentials":false`)
	d.expectError("perform_action", args{"action": "confirm_plan"}, "[confirm_setup, cancel]")
	d.expectError("run_agent", nil, "this is intro")
	d.performAction("confirm_setup", nil)
	d.waitForState(`"currentScreen":"health-check"`)
	d.performAction("dismiss_outage", nil)
	d.waitForState(`"currentScreen":"auth"`)
	d.callTool("run_agent", nil, `"runPhase":"running"`)
	d.waitForState(`"signInCode":"ABCD-1234"`)
	close(approve)
	d.waitForState(`"fetching"`, `"currentScreen":"run"`, `"actions":[]`, `"hasCredentials":true`)
	fixture.WriteFiles(t, d.bin, "go", "now")
	d.waitForState(`"runPhase":"completed"`, `"acceptance":{"status":"success"`)
	d.performAction("dismiss_outro", nil)
	d.waitForState(`"currentScreen":"mcp"`)
	d.expectError("perform_action", args{"action": "register_mcp"}, "needs the parameter client")
	d.performAction("register_mcp", args{"client": "cursor"})
	d.waitForState(`"currentScreen":"keep-skills"`)
	d.performAction("keep_skills", args{"kept": true})
	d.callTool("read_state", nil, `"currentScreen":"done"`)
	fixture.AssertContains(t, fixture.Read(d.dir, ".cursor/mcp.json")+fixture.Read(d.dir, ".claude/skills/install-sdk/SKILL.md"), "wizard-mcp", "name: install-sdk")
	d.compareFrames("next-app")
}

func TestDriveMonorepoWithFailingInstall(t *testing.T) {
	d := newDriver(t, fixture.LoadProjects("layouts/workspace")[0], args{"apiKey": fixture.Key, "projectId": "shop"})
	defer fixture.ExpectUnchanged(t, d.dir)()
	d.performAction("confirm_setup", nil)
	d.waitForState(`"currentScreen":"setup"`)
	d.expectError("perform_action", args{"action": "choose", "params": args{"value": "packages/ui"}}, "was not offered")
	d.performAction("choose", args{"value": "apps/admin"})
	d.waitForState(`"currentScreen":"plan"`, `"integration":"vue"`)
	fixture.WriteFiles(t, d.bin, "fail", "yes", "go", "now")
	d.performAction("confirm_plan", nil)
	d.waitForState(`"runPhase":"error"`, `{"label":"Add the package","status":"failed"},{"label":"Write the files","status":"pending"},{"label":"Check the files","status":"pending"}`)
	d.compareFrames("monorepo")
}

func TestDriveUnsupportedProject(t *testing.T) {
	d := newDriver(t, fixture.Project{}.With("package.json", `{"dependencies": {"express": "5"}}`), args{})
	d.waitForState(`"currentScreen":"outro"`, `"runPhase":"error"`, "unsupported-project")
	d.performAction("dismiss_outro", nil)
	d.compareFrames("refused")
}

func TestSeveralAppsOpenAndScratchCopies(t *testing.T) {
	d := newDriver(t, fixture.LoadApp("vite-vue"), args{"apiKey": fixture.Key, "scratch": true, "skipDeps": true})
	defer fixture.ExpectUnchanged(t, d.dir)()
	d.callTool("open_app", args{"appDir": fixture.LoadApp("astro").WriteTempDir(t)}, `"handle":"app-2"`)
	d.callTool("read_state", nil, `"astro"`)
	d.expectError("read_state", args{"handle": "app-3"}, "open_app")
	first, snapshots := args{"handle": "app-1"}, t.TempDir()
	d.callTool("perform_action", args{"handle": "app-1", "action": "confirm_setup"}, `"currentScreen":"plan"`)
	d.callTool("render_screen", args{"handle": "app-1", "saveDir": snapshots})
	fixture.AssertContains(t, fixture.Read(snapshots, "01-plan.txt"), "Apply this plan?")
	state := d.callTool("run_agent", first)
	for state["runPhase"] == "running" {
		state = d.callTool("read_state", first)
	}
	fixture.AssertContains(t, fixture.Read(state["session"].(args)["installDir"].(string), ".env.local"), fixture.Key)
}
