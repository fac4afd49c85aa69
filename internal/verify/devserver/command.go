package devserver

import (
	"errors"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/repo/project"
)

// Command starts an app.
type Command struct {
	Dir  string
	Argv []string

	staticDir    string // served by the wizard itself, instead of Argv
	variables    []string
	lockFiles    []string // globs
	artifactPath string   // a file to remove after the server exits
}

// IsEmpty reports whether there is nothing to start.
func (c Command) IsEmpty() bool { return len(c.Argv) == 0 && c.staticDir == "" }

// setPort replaces framework.PortPlaceholder with the port of serverURL.
func (c *Command) setPort(serverURL string) {
	if parsed, err := url.Parse(serverURL); err == nil {
		c.Argv = slices.Clone(c.Argv)
		for i, argument := range c.Argv {
			c.Argv[i] = strings.ReplaceAll(argument, framework.PortPlaceholder, parsed.Port())
		}
	}
}

func (c Command) String() string {
	if c.staticDir != "" {
		return "the static files in " + path.Base(c.staticDir)
	}
	return strings.ReplaceAll(strings.Join(c.Argv, " "), framework.PortPlaceholder, "$PORT")
}

// GetDevCommand returns the command that starts an app's dev server.
func GetDevCommand(repo *project.Repo, app *framework.App) (Command, error) {
	switch {
	case app.DevCommand != nil:
		return Command{Dir: app.Dir, Argv: app.DevCommand}, nil
	case app.Site != nil && app.Site.IsServedUnbuilt:
		return Command{Dir: app.Dir, staticDir: app.Site.StaticDir}, nil
	}
	command := newCommand(repo, app, app.GetServing().DevCommand, "dev", "develop", "start", "serve")
	if len(command.Argv) == 0 || app.IsServedByBackend {
		return command, errors.New("the app has no dev, develop, start or serve script that serves its pages; start it yourself and pass its URL as --app-url")
	}
	if name := app.Framework.DevServerArtifact; name != "" && !repo.IsFile(path.Join(app.Dir, name)) {
		command.artifactPath = path.Join(app.Dir, name)
	}
	command.lockFiles = app.ListDevLockFiles()
	return command, nil
}

// newCommand runs the first of scripts that the app has, else frameworkCommand. Argv is empty if there is neither.
func newCommand(repo *project.Repo, app *framework.App, frameworkCommand string, scripts ...string) Command {
	command := Command{Dir: app.Dir, Argv: strings.Fields(frameworkCommand), variables: app.GetServing().Variables}
	manager := repo.DetectManager(app.Dir, "")
	for _, script := range scripts {
		if app.Package.Dir == app.Dir && app.Package.Scripts[script] != "" {
			command.Argv = []string{manager.Name, "run", script}
			return command
		}
	}
	if len(command.Argv) > 0 && command.Argv[0] != "node" {
		command.Argv = manager.BuildExecCommand(command.Argv...)
	}
	return command
}
