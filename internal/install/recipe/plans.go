package recipe

import (
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/repo/changeset"
	"github.com/example/hbwizard/internal/repo/project"
	"github.com/example/hbwizard/pkg/security/redact"
)

// Plans are the plans of one run. Each was built on the result of the one before, so that apps can share files.
type Plans []*Plan

// Command is a package manager command.
type Command struct {
	Dir   string
	Argv  []string
	Plans Plans // those whose packages it changes
}

// ListCommands returns the commands of the plans. Members of a workspace share one if the package manager allows it.
func (plans Plans) ListCommands() []Command {
	getSharedDir := func(plan *Plan) string {
		if !plan.App.RunsInBrowser() || plan.Manager.GetMemberFlag() == "" { // a native platform has its own installer
			return ""
		}
		return plan.Repo.FindWorkspaceRoot(plan.App.Package.Dir)
	}
	var commands []Command
	for _, plan := range plans {
		for _, argv := range plan.Commands {
			index := slices.IndexFunc(commands, func(command Command) bool {
				return slices.Equal(command.Argv, argv) && getSharedDir(plan) != "" && getSharedDir(plan) == getSharedDir(command.Plans[0])
			})
			if index < 0 {
				commands = append(commands, Command{plan.App.Package.Dir, argv, Plans{plan}})
			} else {
				commands[index].Plans = append(commands[index].Plans, plan)
			}
		}
	}
	for i, command := range commands {
		if len(command.Plans) > 1 {
			commands[i].Dir, commands[i].Argv = getSharedDir(command.Plans[0]), slices.Clone(command.Argv)
			for _, plan := range command.Plans {
				commands[i].Argv = append(commands[i].Argv, plan.Manager.GetMemberFlag())
			}
		}
	}
	return commands
}

// FormatCommands returns each command as a line. With several plans, a line names the directory in which it runs.
func (plans Plans) FormatCommands() []string {
	var lines []string
	for _, command := range plans.ListCommands() {
		line := strings.Join(command.Argv, " ")
		if dir := plans[0].Repo.DisplayPath(command.Dir); len(plans) > 1 && dir != "." {
			line += " (in " + dir + ")"
		}
		lines = append(lines, line)
	}
	return lines
}

// ListChanges returns one change for each file.
func (plans Plans) ListChanges() []changeset.Change {
	var changes []changeset.Change
	indexByPath := map[string]int{}
	for _, plan := range plans {
		for _, change := range plan.Changes {
			index, isChanged := indexByPath[change.Path]
			if !isChanged {
				indexByPath[change.Path], changes = len(changes), append(changes, change)
				continue
			}
			merged := &changes[index]
			merged.After, merged.Delete, merged.Private = change.After, change.Delete, merged.Private || change.Private
			merged.Names, merged.RemovedNames = slices.Concat(merged.Names, change.Names), slices.Concat(merged.RemovedNames, change.RemovedNames)
		}
	}
	return slices.DeleteFunc(changes, hasNoEffect)
}

// hasNoEffect reports whether a later step has reverted an earlier one.
func hasNoEffect(change changeset.Change) bool {
	return change.New == change.Delete && change.Before == change.After
}

// IsEmpty reports whether there is nothing to do.
func (plans Plans) IsEmpty() bool {
	return !slices.ContainsFunc(plans, func(plan *Plan) bool { return !plan.IsEmpty() })
}

// FormatDiff returns the changes as a unified diff, with secrets redacted.
func (plans Plans) FormatDiff() string {
	if len(plans) == 0 {
		return ""
	}
	var keys []string
	for _, plan := range plans {
		keys = append(keys, plan.key)
	}
	return redact.Text(changeset.FormatDiff(plans[0].Repo.Dir, plans.ListChanges()), keys...)
}

// GetResultRepo returns a view of the project as it is after the plan, including its commands' changes to package.json.
func (p *Plan) GetResultRepo() *project.Repo {
	if p.resultRepo == nil {
		return p.Repo
	}
	return p.resultRepo
}
