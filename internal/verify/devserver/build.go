package devserver

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/platform/process"
	"github.com/example/hbwizard/internal/repo/project"
)

// GetBuildCommand returns the command that makes an app's production build.
func GetBuildCommand(repo *project.Repo, app *framework.App) (Command, error) {
	switch {
	case app.BuildCommand != nil:
		return Command{Dir: app.Dir, Argv: app.BuildCommand}, nil
	case app.Site != nil && app.Site.IsServedUnbuilt:
		return GetDevCommand(repo, app)
	}
	command := newCommand(repo, app, app.GetServing().BuildCommand, "build")
	if len(command.Argv) == 0 || app.IsServedByBackend || app.DevCommand != nil {
		return command, errors.New("the app has no build script that builds its pages; build and start it yourself, and pass its URL as --app-url")
	}
	return command, nil
}

// Build runs buildCommand, and returns the command that serves its output as the framework does in production.
func Build(ctx context.Context, repo *project.Repo, app *framework.App, buildCommand Command) (Command, error) {
	startTime, output := time.Now(), process.NewOutput(ctx)
	cmd := process.NewCommand(ctx, buildCommand.Dir, buildCommand.Argv...)
	// An inherited NODE_ENV=development would make a development build.
	cmd.Env = slices.DeleteFunc(append(cmd.Env, buildCommand.variables...), func(variable string) bool { return strings.HasPrefix(variable, "NODE_ENV=") })
	cmd.Stdout, cmd.Stderr = output, output
	if err := process.Run(cmd); err != nil {
		return Command{}, fmt.Errorf("`%s` failed (%w):%s", buildCommand, err, output.FormatTail(20))
	}
	command, found := selectServeCommand(repo, app, listFilesWrittenSince(app.Dir, startTime))
	if !found {
		return command, fmt.Errorf("`%s` wrote no index.html in the app's directory, and no known server entry", buildCommand)
	}
	return command, nil
}

func selectServeCommand(repo *project.Repo, app *framework.App, writtenFiles []string) (command Command, found bool) {
	for _, candidate := range append(slices.Clone(app.GetServing().Outputs), framework.BuildOutput{File: "**/index.html"}) {
		i := slices.IndexFunc(writtenFiles, func(file string) bool { return doublestar.MatchUnvalidated(candidate.File, file) })
		if candidate.File != "" && i < 0 {
			continue
		}
		if candidate.Command == "" {
			return Command{staticDir: path.Join(app.Dir, path.Dir(writtenFiles[i]))}, true
		}
		command = newCommand(repo, app, candidate.Command, candidate.Script)
		if placeholderIndex := slices.Index(command.Argv, "{file}"); placeholderIndex >= 0 {
			command.Argv[placeholderIndex] = writtenFiles[i]
		}
		command.variables = append(slices.Clip(command.variables), "NODE_ENV=production", "HOST=127.0.0.1")
		return command, true
	}
	// A build that skips unchanged files, or that writes only scripts, leaves the page where it was.
	for _, dir := range []string{"dist", "build", "public", "."} {
		if _, err := os.Stat(path.Join(app.Dir, dir, "index.html")); err == nil {
			return Command{staticDir: path.Join(app.Dir, dir)}, true
		}
	}
	return Command{}, false
}

// listFilesWrittenSince returns paths relative to dir, the shallowest first. It identifies a build's output wherever the config puts it.
func listFilesWrittenSince(dir string, startTime time.Time) []string {
	const timestampResolution = 20 * time.Millisecond // file times use a coarser clock
	var files []string
	_ = fs.WalkDir(os.DirFS(dir), ".", func(file string, entry fs.DirEntry, err error) error {
		if err != nil || slices.Contains([]string{"node_modules", ".git", ".cache", "cache"}, entry.Name()) && entry.IsDir() {
			return fs.SkipDir
		}
		if info, err := entry.Info(); err == nil && !entry.IsDir() && info.ModTime().After(startTime.Add(-timestampResolution)) {
			files = append(files, file)
		}
		return nil
	})
	slices.SortStableFunc(files, func(a, b string) int { return strings.Count(a, "/") - strings.Count(b, "/") })
	return files
}
