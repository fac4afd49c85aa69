package bundle

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"

	"github.com/example/hbwizard/internal/lab/manifest"
)

// RunsDir contains a project's bundles.
const RunsDir = manifest.IgnoredDir + "/runs"

const maxFileSize = 256 << 20

// Bundle is one run's directory. File access cannot escape the directory.
type Bundle struct {
	ID   string
	root *os.Root
}

// openSubdirectory opens a directory below projectDir, and rejects a symlink at each level.
func openSubdirectory(projectDir string, create bool, names ...string) (*os.Root, error) {
	root, err := os.OpenRoot(projectDir)
	for i := 0; err == nil && i < len(names); i++ {
		parent := root
		defer parent.Close() //nolint:errcheck // nothing is buffered
		if create {
			if err := parent.Mkdir(names[i], 0o777); err != nil && !errors.Is(err, fs.ErrExist) {
				return nil, fmt.Errorf("creating %s: %w; make the project writable", path.Join(names[:i+1]...), err)
			}
		}
		if info, err := parent.Lstat(names[i]); err == nil && !info.IsDir() {
			return nil, fmt.Errorf("%s is a symlink or a file, and runs are stored only in regular directories; move or remove it", path.Join(names[:i+1]...))
		}
		root, err = parent.OpenRoot(names[i])
	}
	return root, err
}

// Open opens the run with an ID, or the newest run for "latest". Close it when done.
func Open(projectDir, id string) (*Bundle, error) {
	idPattern := regexp.MustCompile(`^\d{8}-\d{6}-[0-9a-z]+$`)
	if id == "latest" {
		entries, _ := os.ReadDir(path.Join(projectDir, RunsDir)) // sorted by name, and an ID starts with a timestamp
		entries = slices.DeleteFunc(entries, func(entry fs.DirEntry) bool { return !idPattern.MatchString(entry.Name()) })
		if len(entries) == 0 {
			return nil, errors.New("this project has no runs; create one with `wizard lab run first-run`")
		}
		id = entries[len(entries)-1].Name()
	}
	if !idPattern.MatchString(id) {
		return nil, fmt.Errorf("%q is not a run ID; pass latest, or the name of a directory in %s", id, RunsDir)
	}
	root, err := openSubdirectory(projectDir, false, manifest.IgnoredDir, "runs", id)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no run %s; pass latest, or the name of a directory in %s", id, RunsDir)
	} else if err != nil {
		return nil, err
	}
	return &Bundle{id, root}, nil
}

// Close releases the directory handle.
func (b *Bundle) Close() { _ = b.root.Close() }

// GetPath returns the path of a bundle file, relative to the project.
func (b *Bundle) GetPath(name string) string { return path.Join(RunsDir, b.ID, name) }

// Walk visits every entry in the bundle, without following symlinks.
func (b *Bundle) Walk(visit fs.WalkDirFunc) error { return fs.WalkDir(b.root.FS(), ".", visit) }

// ReadFile returns the content of a regular file.
func (b *Bundle) ReadFile(name string) ([]byte, error) {
	info, err := b.root.Lstat(name)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a regular file", name)
	case info.Size() > maxFileSize:
		return nil, fmt.Errorf("%s is larger than %d MiB", name, maxFileSize>>20)
	}
	return b.root.ReadFile(name)
}

// WriteFile replaces a file atomically, because the observer may be reading it.
func (b *Bundle) WriteFile(name string, data []byte) error {
	if err := cmp.Or(b.root.MkdirAll(path.Dir(name), 0o777), b.root.WriteFile(name+".tmp", data, 0o666)); err != nil {
		return err
	}
	return b.root.Rename(name+".tmp", name)
}

// ReadRun reads run.json, which it does not verify. If the run's process was killed, its unfinished lanes are interrupted.
func (b *Bundle) ReadRun() (run Run, err error) {
	hasWriter := b.hasWriter() // before the read, because a run can finish between the two
	data, err := b.ReadFile(RunFile)
	if err == nil {
		err = Decode(data, &run)
	}
	if err == nil && run.Verdict == Unfinished && !hasWriter {
		for i := range run.Lanes {
			if lane := &run.Lanes[i]; lane.Status == Queued || lane.Status == Running {
				lane.SetOutcome(Interrupted, "interrupted", "The wizard's process ended before this lane finished.")
				lane.FinalizeSteps()
			}
		}
		run.Verdict = run.ComputeVerdict()
	}
	return run, err
}

// Decode reads one of a bundle's documents. Another version or an unknown field is an error.
func Decode(data []byte, document any) error {
	var header struct{ Version int }
	if err := json.Unmarshal(data, &header); err != nil {
		return err
	}
	if header.Version != Version {
		return fmt.Errorf("it has format version %d, and this wizard reads version %d", header.Version, Version)
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	return decoder.Decode(document)
}

// ComputeDigest returns the SHA-256 of data, as checksums.json stores it.
func ComputeDigest(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }
