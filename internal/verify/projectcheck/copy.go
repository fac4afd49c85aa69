package projectcheck

import (
	"os"
	"path"
	"strings"

	"github.com/example/hbwizard/internal/platform/fspath"
	"github.com/example/hbwizard/internal/syntax/source"
)

// copyBaselineTree rebuilds a repository under another root as it was before the install.
// It copies the app's code and the directories that contain changes, and creates symlinks for the rest.
func copyBaselineTree(from, to, app string, baseline snapshot) error {
	if err := copyBaselineDir(from, to, app, baseline); err != nil {
		return err
	}
	for name, content := range baseline {
		if content == nil {
			continue
		}
		name = path.Join(to, fspath.Rel(from, name))
		if err := os.MkdirAll(path.Dir(name), 0o700); err != nil {
			return err
		}
		// A parent directory may be a symlink into the project, which must not be written.
		if resolved, err := fspath.EvalSymlinks(name); err != nil || !fspath.Contains(to, resolved) {
			continue
		}
		if err := os.WriteFile(name, content, 0o600); err != nil {
			return err
		}
	}
	return nil
}

func copyBaselineDir(from, to, app string, baseline snapshot) error {
	entries, err := os.ReadDir(from)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		name, target := path.Join(from, entry.Name()), path.Join(to, entry.Name())
		_, changed := baseline[name]
		isInApp := fspath.Contains(app, name) && entry.Name() != "node_modules"
		switch {
		case changed || entry.Name() == ".git":
		case entry.IsDir() && (isInApp || fspath.Contains(name, app) || containsChange(baseline, name)):
			if err = os.Mkdir(target, 0o700); err == nil {
				err = copyBaselineDir(name, target, app, baseline)
			}
		case entry.Type().IsRegular() && (source.IsCode(name) || strings.HasSuffix(name, ".d.ts") || strings.Contains(path.Ext(name), "json")):
			var content []byte
			if content, err = os.ReadFile(name); err == nil {
				err = os.WriteFile(target, content, 0o600)
			}
		default:
			err = os.Symlink(name, target)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func containsChange(b snapshot, dir string) bool {
	for name := range b {
		if fspath.Contains(dir, name) {
			return true
		}
	}
	return false
}
