package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/example/hbwizard/internal/platform/fspath"
)

// directoryArgument is the optional argument of every tool that uses the project.
const directoryArgument = "directory"

// rootsTimeout limits the wait for a client that declares roots and does not answer.
const rootsTimeout = 5 * time.Second

// resolveProjectDir returns the directory argument, else --install-dir, else the client's first root, else the working directory.
func (c *call) resolveProjectDir(ctx context.Context) (dir string, err error) {
	requested, base := c.request.GetString(directoryArgument, ""), c.options.Dir
	if base == "" && !filepath.IsAbs(requested) {
		if base, err = c.requestRoot(ctx); err != nil {
			return "", err
		}
	}
	if base = cmp.Or(base, "."); requested == "" {
		return base, nil
	}
	if base, err = filepath.Abs(base); err != nil {
		return "", err
	}
	dir = fspath.Join(filepath.ToSlash(base), requested)
	if !isDirectory(dir) {
		return "", fmt.Errorf("directory %q is not an existing directory; pass the project's absolute path", requested)
	}
	if c.options.Dir == "" {
		return dir, nil
	}
	if base, err = fspath.EvalSymlinks(filepath.ToSlash(base)); err != nil {
		return "", err
	}
	if dir, err = fspath.ResolveWithinRoot(base, dir); err != nil {
		return "", fmt.Errorf("directory %q is outside %s, to which --install-dir restricts this server", requested, base)
	}
	return dir, nil
}

// requestRoot returns the client's first root, or "". The result is not cached: protocol 2026-07-28 has no change notification.
func (c *call) requestRoot(ctx context.Context) (string, error) {
	if getCapabilities(ctx).Roots == nil || c.hasRootsTimedOut.Load() {
		return "", nil
	}
	ctx, cancel := context.WithTimeout(ctx, rootsTimeout)
	defer cancel()
	responses, err := c.requestInput(ctx, mcp.InputRequests{"roots": mcp.NewRootsInputRequest()})
	if roots := server.RootsResponse(responses, "roots"); roots != nil {
		return findFirstDirectory(roots.Roots), nil
	}
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		c.hasRootsTimedOut.Store(true)
		return "", nil
	}
	return "", cmp.Or(err, ctx.Err())
}

func findFirstDirectory(roots []mcp.Root) string {
	for _, root := range roots {
		rootURL, err := url.Parse(root.URI)
		if err != nil || rootURL.Scheme != "file" {
			continue
		}
		dir := rootURL.Path
		if trimmed := strings.TrimPrefix(dir, "/"); filepath.VolumeName(trimmed) != "" {
			dir = trimmed
		}
		if isDirectory(dir) {
			return dir
		}
	}
	return ""
}

func isDirectory(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}
