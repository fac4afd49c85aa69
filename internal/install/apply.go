package install

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/client/dashboard"
	"github.com/example/hbwizard/internal/install/recipe"
	"github.com/example/hbwizard/internal/platform/atomicfile"
	"github.com/example/hbwizard/internal/platform/process"
	"github.com/example/hbwizard/internal/repo/changeset"
	"github.com/example/hbwizard/internal/repo/project"
)

// EnvironmentError is a failure of the local host or the package manager, not of the planned changes.
type EnvironmentError struct{ error }

func (e EnvironmentError) Unwrap() error { return e.error }

// CheckPrerequisites returns an error if one of plans cannot be applied on this machine.
func CheckPrerequisites(plans ...*recipe.Plan) error {
	for _, command := range recipe.Plans(plans).ListCommands() {
		if err := command.Plans[0].Manager.CheckAvailable(); err != nil {
			return EnvironmentError{err}
		}
	}
	return nil
}

// Apply applies a plan that is not a whole install, such as one that only sets variables.
// Of options it uses JournalID and OnProgress.
func Apply(ctx context.Context, plan *recipe.Plan, kind changeset.Kind, options Options) error {
	r, err := startRun(plan.Repo, kind, options)
	if err != nil {
		return err
	}
	defer r.journal.Close()
	return r.applyPlans(ctx, recipe.Plans{plan})
}

// applyPlans adds the packages and writes the files. On an error it rolls the project back.
func (r *run) applyPlans(ctx context.Context, plans recipe.Plans) (err error) {
	if slices.ContainsFunc(plans, func(plan *recipe.Plan) bool { return plan.NeedsKey }) {
		return errors.New("the plan was built without a project key")
	}
	commands, changes := plans.ListCommands(), plans.ListChanges()
	if err := errors.Join(CheckPrerequisites(plans...), r.journal.Verify(changes)); err != nil {
		return err
	}
	if changes, err = downloadSDKCopies(ctx, r.repo, changes); err != nil {
		return err
	}
	if len(commands) > 0 {
		err = r.runStep(StepAddPackages, func() error { return r.runCommands(ctx, commands) })
		if err == nil {
			r.Account.Session.ReportMilestone(ctx, dashboard.SDKInstalled)
		}
	}
	if err == nil && len(changes) > 0 {
		err = r.runStep(StepWriteFiles, func() error { return r.journal.Apply(changes...) })
	}
	if err != nil {
		return r.rollBack(err)
	}
	r.Account.Session.ReportMilestone(ctx, dashboard.ConfigurationWritten)
	return nil
}

// runCommands removes the node_modules directories that it created if a command fails.
func (r *run) runCommands(ctx context.Context, commands []recipe.Command) error {
	var dirs, absentDirs []string
	for _, command := range commands {
		for _, plan := range command.Plans {
			ctx = r.repo.WithRedaction(ctx, plan.App.Dir, plan.App.Env.Dir)
			dirs = append(dirs, plan.App.Package.Dir, r.repo.FindWorkspaceRoot(plan.App.Package.Dir))
		}
	}
	dirs = slices.Compact(slices.Sorted(slices.Values(dirs)))
	for _, dir := range dirs {
		if _, err := os.Lstat(dir + "/node_modules"); errors.Is(err, fs.ErrNotExist) {
			absentDirs = append(absentDirs, dir+"/node_modules")
		}
	}
	for _, command := range commands {
		if err := r.runCommand(ctx, command); err != nil {
			for _, dir := range absentDirs {
				_ = os.RemoveAll(dir)
			}
			return err
		}
	}
	for _, dir := range dirs {
		atomicfile.InheritOwnerRecursively(dir+"/node_modules", dir)
		atomicfile.InheritOwnerRecursively(dir+"/.yarn", dir)
	}
	return nil
}

func (r *run) runCommand(ctx context.Context, command recipe.Command) error {
	if err := command.Plans[0].Manager.CheckLockfileFormat(ctx); err != nil {
		return EnvironmentError{err}
	}
	yarnDir := r.repo.FindWorkspaceRoot(command.Plans[0].App.Package.Dir) + "/.yarn" // Yarn 2+ keeps its state, and may keep its cache, in the project
	modifiedFiles := []string{yarnDir + "/install-state.gz"}
	for _, plan := range command.Plans {
		modifiedFiles = append(modifiedFiles, plan.Manager.ListModifiedFiles()...)
	}
	modifiedFiles = slices.Compact(slices.Sorted(slices.Values(modifiedFiles)))
	if err := r.journal.BeginExternalWrite(modifiedFiles...); err != nil {
		return err
	}
	recordYarnFiles := r.journal.TrackNewFiles(yarnDir)
	output := process.NewOutput(ctx)
	output.OnLine = r.OnProgress
	cmd := process.NewCommand(ctx, command.Dir, command.Argv...)
	// With NODE_ENV=production, adding a package would remove the devDependencies.
	cmd.Env = slices.DeleteFunc(cmd.Env, func(variable string) bool { return strings.HasPrefix(variable, "NODE_ENV=") })
	cmd.Stdout, cmd.Stderr = output, output
	if err := process.RunWithPrompts(ctx, cmd); err != nil {
		_ = recordYarnFiles() // the command's error is the one to report
		if ctx.Err() != nil {
			return errors.New("interrupted")
		}
		return EnvironmentError{fmt.Errorf("`%s` failed (%w):%s\nThis is a problem of the environment, not of the planned changes. Fix it and run the wizard again, or pass --skip-deps",
			strings.Join(command.Argv, " "), err, output.FormatTail(20))}
	}
	return errors.Join(r.journal.EndExternalWrite(modifiedFiles...), recordYarnFiles())
}

// rollBack skips a joined run, whose journal contains an agent's earlier work too.
func (r *run) rollBack(cause error) error {
	if r.JournalID != "" {
		return cause
	}
	undo, err := r.journal.PlanUndo()
	copies := ""
	if err == nil {
		copies, err = undo.Apply(false)
	}
	switch {
	case err != nil:
		return fmt.Errorf("%w.\nThe rollback failed too (%w); run `wizard undo`", cause, err)
	case copies != "":
		return fmt.Errorf("%w.\nThe project is as it was; copies of the restored files are in %s", cause, copies)
	}
	return fmt.Errorf("%w.\nThe project is as it was", cause)
}

// getDiff returns what the run has changed so far. Of a lockfile, or a file that may contain secrets, it shows the name only.
func (r *run) getDiff() (string, error) {
	originals, err := r.journal.ReadOriginals()
	repo := r.repo.Reopen()
	var changes []changeset.Change
	for _, file := range slices.Sorted(maps.Keys(originals)) {
		change := changeset.Change{Path: file, Before: string(originals[file]), After: repo.ReadText(file), New: originals[file] == nil}
		if strings.HasPrefix(path.Base(file), ".env") || framework.IsConfigModule(file) || path.Base(file) == framework.SDKCopy || project.IsLockfile(file) {
			change.Names = []string{"(not shown)"}
		}
		changes = append(changes, change)
	}
	return changeset.FormatDiff(repo.Dir, changes), err
}
