package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/platform/process"
	"github.com/example/hbwizard/internal/testutil/fixture"
	"github.com/example/hbwizard/internal/verify/browser"
)

var columns = []string{
	"app", "dependency", "env names", "reachable", "type check", "build", "events",
	"no canary", "ordinary text", "initial kB", "without env", "seconds", "turns", "tokens",
}

// errNotApplicable is returned by a step that does not apply to an app.
var errNotApplicable = errors.New("not applicable")

// trial grades one app.
type trial struct {
	ctx       context.Context
	wizard    fixture.Wizard
	chrome    *browser.Browser
	app       fixture.Project
	agent     string
	root, dir string // of the project and of the app
	install   fixture.Output
	err       error

	originalSize int // of the initial scripts before the install, in gzip bytes
}

// run returns the app's row of the table.
func (t *trial) run() string {
	t.dir = filepath.Join(t.root, t.app.Header["app"])
	if err := t.setUp(); err != nil {
		return fmt.Sprintf("| %s | setup: %s |", t.app.Name, t.gradeSteps(err))
	}
	startTime := time.Now()
	t.install = t.wizard.JSON(t.ctx, t.root, "--yes", "--agent", t.agent)
	duration := time.Since(startTime)
	if reason := t.app.Header["declined"]; reason != "" && strings.Contains(t.install.FormatFirstProblem(), reason) && len(t.install.Changed) == 0 {
		return fmt.Sprintf("| %s | unsupported, as expected |", t.app.Name)
	}
	cells := []string{t.app.Name}
	for _, step := range []func() error{t.checkDependency, t.checkEnvNames, t.checkInstallStatus, t.runTypeCheck, t.runBuild} {
		cells = append(cells, t.gradeSteps(step()))
	}
	cells = append(cells, t.gradeInBrowser()...)
	cells = append(cells, t.gradeSteps(t.checkWithoutEnv()))
	usage := t.install.Agent
	return fmt.Sprintf("| %s | %.1f | %d | %d |", strings.Join(cells, " | "), duration.Seconds(), usage.Turns, usage.InputTokens+usage.OutputTokens)
}

// setUp writes the app, installs its packages and measures its build without the SDK.
func (t *trial) setUp() error {
	entries, _ := os.ReadDir(t.root) // it exists only if a previous run kept it
	for _, entry := range entries {
		if entry.Name() != "node_modules" {
			if err := os.RemoveAll(filepath.Join(t.root, entry.Name())); err != nil {
				return err
			}
		}
	}
	err := t.app.Write(t.root)
	if err == nil && t.app.Files["package.json"] != "" {
		err = t.runManager(t.root, "install")
	}
	if err != nil || t.isNative() || t.app.Header["declined"] != "" {
		return err
	}
	if err := t.runBuild(); err != nil && !errors.Is(err, errNotApplicable) {
		return err
	}
	return t.serveBuild(func(appURL string) (err error) {
		t.originalSize, err = t.measureInitialScripts(appURL)
		return err
	})
}

func (t *trial) gradeSteps(err error) string {
	switch {
	case err == nil:
		return "pass"
	case errors.Is(err, errNotApplicable):
		return "-"
	}
	log.Printf("%s: %v", t.app.Name, err)
	t.err = fmt.Errorf("%s failed", t.app.Name)
	return "FAIL"
}

func (t *trial) getManagerArgv(args ...string) []string {
	return append([]string{cmp.Or(t.app.Header["manager"], "npm")}, args...)
}

func (t *trial) runManager(dir string, args ...string) error {
	output := process.NewOutput(t.ctx)
	cmd := process.NewCommand(t.ctx, dir, t.getManagerArgv(args...)...)
	cmd.Stdout, cmd.Stderr = output, output
	if err := process.Run(cmd); err != nil {
		return fmt.Errorf("%v: %w%s", args, err, output.FormatTail(25))
	}
	return nil
}

func (t *trial) isNative() bool { return t.app.Header["integration"] == "react-native" }

// getPackageDir returns the directory of the app's package.json, relative to the project.
func (t *trial) getPackageDir() string {
	if t.app.Files[path.Join(t.app.Header["app"], "package.json")] == "" {
		return "."
	}
	return t.app.Header["app"]
}

// hasScript reports whether the app's package.json has a script.
func (t *trial) hasScript(name string) bool {
	return strings.Contains(t.app.Files[path.Join(t.getPackageDir(), "package.json")], `"`+name+`"`)
}

func (t *trial) checkDependency() error {
	if slices.ContainsFunc(t.install.Changed, func(file string) bool { return path.Base(file) == framework.SDKCopy }) {
		return nil
	}
	name := "humanbehavior-js"
	if t.isNative() {
		name = "posthog-react-native"
	}
	_, err := os.Stat(filepath.Join(t.root, t.getPackageDir(), "node_modules", name, "package.json"))
	return err
}

func (t *trial) listEnvFiles() []string {
	return slices.DeleteFunc(slices.Clone(t.install.Changed), func(file string) bool {
		return !strings.HasPrefix(filepath.Base(file), ".env") || strings.HasSuffix(file, ".example")
	})
}

func (t *trial) checkEnvNames() error {
	if len(t.listEnvFiles()) == 0 {
		return errNotApplicable
	}
	values, err := os.ReadFile(filepath.Join(t.root, t.listEnvFiles()[0]))
	example, exampleErr := os.ReadFile(filepath.Join(t.dir, ".env.example"))
	name, _, found := strings.Cut(string(values), "="+fixture.Key)
	if err = errors.Join(err, exampleErr); err == nil && (!found || !strings.Contains(string(example), name+"=\n")) {
		return errors.New("the key is not in the env file, or its name is not in .env.example")
	}
	return err
}

func (t *trial) checkInstallStatus() error {
	if t.install.Status != "success" {
		return errors.New(t.install.FormatFirstProblem())
	}
	return nil
}

func (t *trial) runTypeCheck() error {
	if !t.hasScript("typecheck") {
		return errNotApplicable
	}
	return t.runManager(t.dir, "run", "typecheck")
}

func (t *trial) runBuild() error {
	if !t.hasScript("build") {
		return errNotApplicable
	}
	// A build cache may contain the variables of the previous build.
	for _, name := range []string{".cache", ".parcel-cache", "node_modules/.cache", ".next"} {
		if err := os.RemoveAll(filepath.Join(t.dir, name)); err != nil {
			return err
		}
	}
	return t.runManager(t.dir, "run", "build")
}

// checkWithoutEnv simulates a fresh clone, which must build, load and send nothing.
func (t *trial) checkWithoutEnv() error {
	if len(t.listEnvFiles()) == 0 {
		return errNotApplicable
	}
	for _, name := range t.listEnvFiles() {
		if err := os.Remove(filepath.Join(t.root, name)); err != nil {
			return err
		}
	}
	if err := t.runBuild(); err != nil || t.isNative() {
		return err
	}
	return t.serveBuild(func(appURL string) error {
		proof, err := t.runProve(appURL)
		if err == nil && proof.Cause != "no-init" {
			return fmt.Errorf("expected no-init, got %s %s", proof.Status, proof.FormatFirstProblem())
		}
		return err
	})
}
