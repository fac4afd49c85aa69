package sourcemaps

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
)

// maxSize bounds memory, since several maps are loaded at once.
const maxSize = 128 << 20

// artifact is a map, and the scripts that it describes. A stylesheet's map has none.
type artifact struct {
	file    string
	bundles []string
}

func isScript(name string) bool {
	return slices.Contains([]string{".js", ".mjs", ".cjs"}, path.Ext(name))
}

// findArtifacts lists the maps below root. Hidden directories count: .next and .output are builds.
func findArtifacts(root string) ([]artifact, error) {
	var found []artifact
	var scripts []string
	index := map[string]int{}
	err := fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		switch file := path.Join(root, name); {
		case err != nil:
			return err
		case entry.IsDir() && (entry.Name() == "node_modules" || entry.Name() == ".git"):
			return fs.SkipDir
		case entry.IsDir():
		case path.Ext(name) == ".map":
			index[file] = len(found)
			found = append(found, artifact{file: file})
		case isScript(name):
			scripts = append(scripts, file)
		}
		return nil
	})
	for _, script := range scripts {
		i, ok := index[script+".map"]
		if !ok && len(found) > 0 {
			i, ok = index[resolveMapURL(script)]
		}
		if ok {
			found[i].bundles = append(found[i].bundles, script)
		}
	}
	return found, err
}

// resolveMapURL is the map that a script names. Some bundlers hash the two names separately.
func resolveMapURL(script string) string {
	code, _ := readRegularFile(script) // a script that cannot be read names no map
	_, link := findMapComment(code)
	link, _, _ = strings.Cut(link, "?")
	return path.Join(path.Dir(script), link)
}

// readRegularFile rejects symlinks, so that nothing outside the directory is sent or written.
func readRegularFile(file string) (string, error) {
	switch info, err := os.Lstat(file); {
	case err != nil:
		return "", err
	case !info.Mode().IsRegular():
		return "", errors.New("it is a symlink or a special file; pass the directory that contains its target")
	case info.Size() > maxSize:
		return "", fmt.Errorf("it is larger than %d MiB; split the bundle", maxSize>>20)
	}
	content, err := os.ReadFile(file)
	return string(content), err
}
