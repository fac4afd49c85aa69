// Package sourcemaps associates a build's bundles with their source maps by debug IDs, and uploads the maps.
package sourcemaps

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/example/hbwizard/internal/platform/atomicfile"
	"github.com/example/hbwizard/internal/platform/fspath"
	"github.com/example/hbwizard/internal/platform/process"
	"github.com/example/hbwizard/internal/syntax/source"
	"github.com/example/hbwizard/pkg/security"
	"github.com/example/hbwizard/pkg/security/redact"
)

const parallelUploads = 8

// Options specify the destination and the metadata of an upload.
type Options struct {
	URL, Key      string
	Release, Dist string
	Commit        string // git's HEAD if empty
	NoInject      bool   // change no file
	// OnProgress, if set, is called at the start and after each map, one call at a time.
	OnProgress func(done, total int)
}

// Result is the outcome for one map. It was uploaded if Error is empty.
type Result struct {
	File    string `json:"file"` // relative to the directory
	DebugID string `json:"debugId,omitempty"`
	Note    string `json:"note,omitempty"`
	Error   string `json:"error,omitempty"`
}

// Upload prepares and sends every map below dir. An error means that it could not run, or was interrupted.
func Upload(ctx context.Context, dir string, options Options) ([]Result, error) {
	if err := security.CheckURL("ingestion", options.URL); err != nil {
		return nil, err
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("%s is not a directory; build the app, then pass the build's directory", dir)
	}
	root := filepath.ToSlash(dir)
	artifacts, err := findArtifacts(root)
	if err != nil {
		return nil, fmt.Errorf("searching %s: %w", dir, err)
	} else if len(artifacts) == 0 {
		return nil, fmt.Errorf("there is no .map file in %s; turn on source maps in the bundler, build, and pass the build's directory", dir)
	}
	if options.Commit == "" {
		head, _ := process.NewCommand(ctx, root, "git", "rev-parse", "--verify", "--quiet", "HEAD").Output() // a build need not be in a checkout
		options.Commit = strings.TrimSpace(string(head))
	}

	client, advance := newClient(options.URL, options.Key), options.newProgressCounter(len(artifacts))
	results := make([]Result, len(artifacts))
	group, groupContext := errgroup.WithContext(ctx)
	group.SetLimit(parallelUploads)
	for i, artifact := range artifacts {
		group.Go(func() error {
			defer advance()
			result := &results[i]
			result.File = fspath.Rel(root, artifact.file)
			err := options.uploadArtifact(groupContext, client, artifact, result)
			if err != nil {
				result.Error = redact.Text(err.Error(), options.Key)
			}
			if _, isPermanent := errors.AsType[permanentError](err); isPermanent {
				return err
			}
			return nil
		})
	}
	_ = group.Wait() // the results contain the error
	return results, ctx.Err()
}

// newProgressCounter reports the start, and returns a function that reports one more map done.
func (o Options) newProgressCounter(total int) func() {
	if o.OnProgress == nil {
		return func() {}
	}
	var countMu sync.Mutex
	done := 0
	o.OnProgress(done, total)
	return func() {
		countMu.Lock()
		defer countMu.Unlock()
		done++
		o.OnProgress(done, total)
	}
}

var errSkipped = errors.New("not sent, after another map's failure")

func (o Options) uploadArtifact(ctx context.Context, client client, artifact artifact, result *Result) error {
	if ctx.Err() != nil {
		return errSkipped
	}
	original, err := readRegularFile(artifact.file)
	if err != nil {
		return err
	}
	content := strings.TrimPrefix(original, source.BOM)
	parsed, err := parseMap(content)
	if err != nil {
		return err
	}
	if result.DebugID = parsed.getDebugID(); !o.NoInject {
		bom := strings.TrimSuffix(original, content)
		result.DebugID, content = parsed.withDebugID()
		if err := writeIfChanged(artifact.file, original, bom+content); err != nil {
			return err
		}
		for _, bundle := range artifact.bundles {
			if err := injectInto(bundle, result.DebugID); err != nil {
				return fmt.Errorf("its bundle %s: %w", path.Base(bundle), err)
			}
		}
		result.Note = o.getWarning(artifact)
	}
	err = client.send(ctx, upload{o.Release, o.Dist, path.Base(artifact.file), o.Commit, result.DebugID, content})
	if err != nil && ctx.Err() != nil {
		return errSkipped
	}
	return err
}

func injectInto(bundle, id string) error {
	code, err := readRegularFile(bundle)
	if err != nil {
		return err
	}
	return writeIfChanged(bundle, code, injectDebugID(code, id))
}

// writeIfChanged skips an unchanged file, which keeps its modification time.
func writeIfChanged(file, before, after string) error {
	if after == before {
		return nil
	}
	return atomicfile.Write(file, []byte(after), 0o666)
}

// getWarning returns why browsers may not report the ID of a valid map, or "".
func (o Options) getWarning(artifact artifact) string {
	if len(artifact.bundles) == 0 && o.Release == "" && isScript(strings.TrimSuffix(artifact.file, ".map")) {
		return "its bundle was not found, so only --release can match it"
	}
	for _, bundle := range artifact.bundles {
		for _, compressed := range []string{bundle + ".br", bundle + ".gz"} {
			if _, err := os.Stat(compressed); err == nil {
				return path.Base(compressed) + " does not get the debug ID; compress the bundle after this step"
			}
		}
	}
	return ""
}
