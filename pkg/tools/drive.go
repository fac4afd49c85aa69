package tools

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"sync"

	"github.com/example/hbwizard/internal/config"
	"github.com/example/hbwizard/internal/flow"
	"github.com/example/hbwizard/internal/flow/view"
	"github.com/example/hbwizard/internal/mcpspec"
	"github.com/example/hbwizard/internal/platform/atomicfile"
	"github.com/example/hbwizard/internal/platform/process"
	"github.com/example/hbwizard/internal/repo/project"
	"github.com/example/hbwizard/internal/repo/vfs"
)

func listDriveTools() []tool {
	advancesFlow := effects{modifiesFiles: true, usesNetwork: true}
	return []tool{
		defineTool(mcpspec.OpenApp, "Start the wizard on a project. Returns once its apps are detected.", effects{modifiesSession: true}, openApp),
		defineTool(mcpspec.ReadState, "The current screen, the run's phase and tasks, the available actions and, at the end, acceptance.", readsNoProject, readState),
		defineTool(mcpspec.PerformAction, "Perform one of the actions that read_state lists.", advancesFlow, performAction),
		defineTool(mcpspec.RenderScreen, "Render the current screen as text.", effects{modifiesFiles: true}, renderScreen),
		defineTool(mcpspec.RunAgent, "From the auth or plan screen, sign in if necessary and install. Returns immediately; poll read_state.", advancesFlow, runAgent),
	}
}

// drivenApp is a flow that a client drives.
type drivenApp struct {
	*flow.Flow
	handle string
	close  func()

	snapshotMu    sync.Mutex
	snapshotCount int
}

type handleIn struct {
	Handle string `json:"handle,omitempty" jsonschema:"from open_app; the latest by default"`
}

func (c *call) getDrivenApp(in handleIn) (*drivenApp, error) {
	c.sessionMu.Lock()
	defer c.sessionMu.Unlock()
	for i, app := range c.drivenApps {
		if app.handle == in.Handle || in.Handle == "" && i == len(c.drivenApps)-1 {
			return app, nil
		}
	}
	return nil, fmt.Errorf("no open app has the handle %q; call open_app", in.Handle)
}

type openAppIn struct {
	AppDir       string `json:"appDir"`
	ProjectID    any    `json:"projectId,omitempty"    jsonschema:"the project's slug"`
	KeyFile      string `json:"keyFile,omitempty"      jsonschema:"a file that contains the project key"`
	APIKey       string `json:"apiKey,omitempty"       jsonschema:"prefer keyFile, which keeps the key out of the conversation"`
	DashboardURL string `json:"dashboardUrl,omitempty"`
	Scratch      bool   `json:"scratch,omitempty"      jsonschema:"work on a temporary copy"`
	SkipDeps     bool   `json:"skipDeps,omitempty"     jsonschema:"run no package manager"`
	Agent        string `json:"agent,omitempty"        jsonschema:"as --agent"`
	Prove        bool   `json:"prove,omitempty"        jsonschema:"as --prove, with the browser restricted to loopback"`
}

func (c *call) buildFlowOptions(in openAppIn) (options flow.Options, err error) {
	options = flow.Options{
		Dir: in.AppDir, Settings: c.settings, Agents: flow.AgentOptions{Kind: cmp.Or(in.Agent, "auto")}, Prove: in.Prove, Offline: true,
		Env: c.env, Dashboard: c.dashboard.Dashboard, NoOpen: true, NoTelemetry: c.options.NoTelemetry, Version: c.options.Version, Offers: true, ManualStart: true,
	}
	if in.ProjectID != nil {
		options.Project = fmt.Sprint(in.ProjectID)
	}
	key := in.APIKey
	if in.KeyFile != "" {
		if key, err = config.ReadKeyFile(in.KeyFile); err != nil {
			return options, err
		}
	}
	if err := config.ValidateKey(key); err != nil {
		return options, err
	} else if key != "" {
		c.redactor.AddSecrets(key)
		options.Settings.Key, options.Settings.IsPlaceholderKey = key, false
	}
	if in.DashboardURL != "" {
		if options.Dashboard, err = c.env.ResolveDashboard(in.DashboardURL); err != nil {
			return options, err
		}
		if options.Dashboard.URL != c.dashboard.URL { // the staging secret is valid only for the configured dashboard
			options.Dashboard.Bypass = ""
		}
	}
	if options.Settings.SkipDeps = options.Settings.SkipDeps || in.SkipDeps; !options.Settings.IsURLExplicit && !options.Settings.IsPlaceholderKey {
		options.Settings.URL = options.Dashboard.GetIngestionURL()
	}
	return options, options.Agents.Validate(c.env)
}

func openApp(_ context.Context, c *call, in openAppIn) (driveState, error) {
	options, err := c.buildFlowOptions(in)
	if err != nil {
		return driveState{}, err
	}
	cleanup := func() {}
	if in.Scratch {
		if options.Dir, cleanup, err = createScratchCopy(in.AppDir); err != nil {
			return driveState{}, err
		}
	}
	ctx, cancel := context.WithCancel(c.background)
	opened, err := flow.Open(ctx, options)
	if err != nil {
		cancel()
		cleanup()
		return driveState{}, err
	}
	c.sessionMu.Lock()
	defer c.sessionMu.Unlock()
	app := &drivenApp{Flow: opened, handle: "app-" + strconv.Itoa(len(c.drivenApps)+1), close: func() { cancel(); opened.WaitUntilIdle(); cleanup() }}
	c.drivenApps = append(c.drivenApps, app)
	return app.describeState(opened.GetState()), nil
}

// createScratchCopy copies the project's workspace, and returns the project's directory in the copy.
func createScratchCopy(dir string) (copied string, cleanup func(), err error) {
	repo, err := project.Open(dir)
	if err != nil {
		return "", nil, err
	}
	root, err := os.MkdirTemp("", "wizard-scratch-")
	if err != nil {
		return "", nil, err
	}
	removeRoot := process.RemoveOnExit(root)
	cleanup = func() {
		if scratch, err := project.Open(root); err == nil {
			if state, err := config.GetStateDir(scratch.Root); err == nil {
				_ = os.RemoveAll(state)
			}
		}
		removeRoot()
	}
	workspace := repo.FindWorkspaceRoot(repo.Dir)
	if err := vfs.CopyDir(workspace, root); err != nil {
		cleanup()
		return "", nil, fmt.Errorf("copying the project: %w", err)
	}
	return filepath.Join(root, repo.Dir[len(workspace):]), cleanup, nil
}

func readState(_ context.Context, c *call, in handleIn) (driveState, error) {
	app, err := c.getDrivenApp(in)
	if err != nil {
		return driveState{}, err
	}
	return app.describeState(app.GetState()), nil
}

type performIn struct {
	handleIn
	Action flow.ActionID  `json:"action"`
	Params map[string]any `json:"params,omitempty"`
}

func performAction(_ context.Context, c *call, in performIn) (driveState, error) {
	app, err := c.getDrivenApp(in.handleIn)
	if err != nil {
		return driveState{}, err
	}
	params := flow.Params{}
	for name, value := range in.Params {
		params[name] = fmt.Sprint(value)
	}
	if err := app.PerformAction(in.Action, params); err != nil {
		return driveState{}, err
	}
	if state := app.GetState(); state.Phase == flow.Running {
		return app.describeState(state), nil
	}
	return app.describeState(app.WaitForDecision()), nil // planning takes milliseconds
}

func runAgent(_ context.Context, c *call, in handleIn) (driveState, error) {
	app, err := c.getDrivenApp(in)
	if err != nil {
		return driveState{}, err
	}
	state, err := app.Start()
	return app.describeState(state), err
}

type renderIn struct {
	handleIn
	Width   int    `json:"width,omitempty"   jsonschema:"80 by default"`
	SaveDir string `json:"saveDir,omitempty" jsonschema:"a directory in which to save the frame as NN-screen.txt"`
}

type renderOut struct {
	Screen flow.Screen `json:"screen"`
	Frame  string      `json:"frame"`
	Saved  string      `json:"saved,omitempty"`
}

func renderScreen(_ context.Context, c *call, in renderIn) (renderOut, error) {
	app, err := c.getDrivenApp(in.handleIn)
	if err != nil {
		return renderOut{}, err
	}
	state := app.GetState()
	out := renderOut{Screen: state.GetScreen(), Frame: c.redactor.Redact(view.Style{Width: cmp.Or(max(in.Width, 0), 80)}.RenderFrame(state))}
	if in.SaveDir == "" {
		return out, nil
	}
	app.snapshotMu.Lock()
	defer app.snapshotMu.Unlock()
	app.snapshotCount++
	out.Saved = filepath.Join(in.SaveDir, fmt.Sprintf("%02d-%s.txt", app.snapshotCount, out.Screen))
	return out, atomicfile.Write(filepath.ToSlash(out.Saved), []byte(out.Frame), 0o666)
}
