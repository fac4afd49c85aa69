package changeset

import (
	"io/fs"
	"path"
	"path/filepath"
	"slices"

	"github.com/example/hbwizard/internal/platform/atomicfile"
	"github.com/example/hbwizard/internal/platform/fspath"
)

// BeginExternalWrite records files that another program is about to write. Call EndExternalWrite when it has.
func (j *Journal) BeginExternalWrite(names ...string) error {
	records := make([]record, len(names))
	for i, name := range names {
		var err error
		if records[i], err = j.recordOriginal(name); err != nil {
			return err
		}
	}
	return j.appendRecords(records...)
}

// EndExternalWrite records the current digest of the named files, or of all that have a pending external write.
func (j *Journal) EndExternalWrite(names ...string) error {
	entries, err := j.readEntries()
	if err != nil {
		return err
	}
	for i, name := range names {
		if names[i], err = fspath.EvalSymlinks(name); err != nil {
			return err
		}
	}
	var records []record
	for _, e := range entries {
		if name := path.Join(j.root, e.path); e.externalWritePending && (len(names) == 0 || slices.Contains(names, name)) {
			current, err := readState(name)
			if err != nil {
				return err
			}
			atomicfile.InheritOwner(name, path.Dir(name))
			records = append(records, record{Path: e.path, After: current.computeDigest()})
		}
	}
	return j.appendRecords(records...)
}

// TrackNewFiles returns a function that records the files that another program has created below dir since this call.
func (j *Journal) TrackNewFiles(dir string) (recordNewFiles func() error) {
	existing := listTree(dir)
	return func() error {
		var records []record
		for name, isRegular := range listTree(dir) {
			if _, existed := existing[name]; existed || !isRegular {
				continue
			}
			current, err := readState(name)
			if err != nil {
				return err
			}
			line := record{Path: fspath.Rel(j.root, name), Original: &fileState{Missing: true}, After: current.computeDigest()}
			for parent := path.Dir(name); fspath.Contains(dir, parent); parent = path.Dir(parent) {
				if _, existed := existing[parent]; !existed {
					line.Directories = append(line.Directories, fspath.Rel(j.root, parent))
				}
			}
			records = append(records, line)
		}
		return j.appendRecords(records...)
	}
}

// listTree maps each path at and below dir to whether it is a regular file. It follows no symlink.
func listTree(dir string) map[string]bool {
	paths := map[string]bool{}
	_ = filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
		if err == nil {
			paths[filepath.ToSlash(name)] = entry.Type().IsRegular()
		}
		return nil // a missing directory is empty
	})
	return paths
}
