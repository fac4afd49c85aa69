package cli

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/example/hbwizard/internal/mcphost"
	"github.com/example/hbwizard/internal/mcpspec"
	"github.com/example/hbwizard/internal/repo/project"
	"github.com/example/hbwizard/pkg/acceptance/finding"
)

// hostOptions are the flags that adding and removing share.
type hostOptions struct {
	where             target
	client            string
	user, yes, dryRun bool
}

func newMCPAddCommand(sys *System) *cobra.Command {
	var options hostOptions
	var local bool
	cmd := &cobra.Command{
		Use: "add", Short: "Register the MCP server with a coding agent or an editor", Args: cobra.NoArgs,
		Example: "  wizard mcp add --client claude-code\n  wizard mcp add --client cursor --user --dry-run",
	}
	options.addFlags(cmd, sys)
	cmd.Flags().BoolVar(&local, "local", false, "start the server with --local, so that it needs no account")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		host, repo, scope, err := options.resolveHost()
		if err != nil {
			return err
		}
		command, err := mcphost.ServerCommand(local)
		if err != nil {
			return err
		}
		plan, err := host.PlanAdd(repo, scope, command)
		if err != nil {
			return err
		}
		done := fmt.Sprintf("Added %s to %s. %s", mcpspec.ServerName, plan.File, host.Next)
		if scope == mcphost.Project && filepath.IsAbs(command.Program) {
			done += "\nThe entry names a path on this machine. To share the file, put wizard-mcp on PATH and add it again."
		}
		return options.confirmAndApply(cmd.Context(), sys, plan, done, plan.File+" already has "+mcpspec.ServerName)
	}
	return cmd
}

func newMCPRemoveCommand(sys *System) *cobra.Command {
	var options hostOptions
	cmd := &cobra.Command{
		Use: "remove", Short: "Take the MCP server out of a coding agent's or an editor's settings", Args: cobra.NoArgs,
		Example: "  wizard mcp remove --client codex --user",
	}
	options.addFlags(cmd, sys)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		host, repo, scope, err := options.resolveHost()
		if err != nil {
			return err
		}
		plan, err := host.PlanRemove(repo, scope)
		if err != nil {
			return err
		}
		done := fmt.Sprintf("Removed %s from %s.", mcpspec.ServerName, plan.File)
		return options.confirmAndApply(cmd.Context(), sys, plan, done, mcpspec.ServerName+" is not in "+plan.File)
	}
	return cmd
}

func (o *hostOptions) addFlags(cmd *cobra.Command, sys *System) {
	o.where.addDirFlag(cmd)
	flags := cmd.Flags()
	flags.StringVar(&o.client, "client", "", "the `host`: "+strings.Join(mcphost.ListIDs(), ", "))
	flags.BoolVar(&o.user, "user", false, "edit your own file, for all projects; Windsurf has no other")
	flags.BoolVarP(&o.yes, "yes", "y", false, "do not ask")
	flags.BoolVar(&o.dryRun, "dry-run", false, "show the change, and write nothing")
	sys.addJSONFlag(cmd)
	_ = cmd.RegisterFlagCompletionFunc("client", cobra.FixedCompletions(mcphost.ListIDs(), cobra.ShellCompDirectiveNoFileComp)) // the flag exists
}

func (o *hostOptions) resolveHost() (host mcphost.Host, repo *project.Repo, scope mcphost.Scope, err error) {
	if o.client == "" {
		return host, nil, "", fmt.Errorf("name the host with --client, one of %s", strings.Join(mcphost.ListIDs(), ", "))
	}
	if host, err = mcphost.Find(o.client); err != nil {
		return host, nil, "", err
	}
	if scope = host.ListScopes()[0]; o.user {
		scope = mcphost.User
	}
	repo, err = project.Open(o.where.dir)
	return host, repo, scope, err
}

// confirmAndApply shows the plan, asks, applies it and says what happened.
func (o *hostOptions) confirmAndApply(ctx context.Context, sys *System, plan mcphost.Plan, done, noChangeReason string) error {
	conclude := func(text string, changed ...string) error {
		document := mcpHostDocument{finding.Success, plan.File, plan.Diff(), append([]string{}, changed...)}
		return sys.writeResult(document, text+"\n", finding.Success)
	}
	if plan.Empty() {
		return conclude("Nothing to do: " + noChangeReason + ".")
	}
	sys.printf("%s\n", plan.Diff())
	if o.dryRun {
		return conclude("This was a dry run; nothing was changed.")
	}
	if !o.yes {
		if err := sys.confirm(ctx, "Make this change?"); err != nil {
			return err
		}
	}
	if err := plan.Apply(); err != nil {
		return err
	}
	return conclude(done, plan.File)
}
