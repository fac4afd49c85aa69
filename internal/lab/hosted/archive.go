package hosted

import (
	"archive/tar"
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/lab/manifest"
	"github.com/example/hbwizard/internal/repo/git"
	"github.com/example/hbwizard/internal/repo/vfs"
	"github.com/example/hbwizard/internal/textsearch"
	"github.com/example/hbwizard/pkg/security"
	"github.com/example/hbwizard/pkg/security/redact"
	"github.com/example/hbwizard/pkg/security/secrets"
)

// maxProjectSize limits the total size of the uploaded files, before compression.
const maxProjectSize = 512 << 20

// Archive is a project's tracked files as they are on disk, without secrets.
type Archive struct {
	data                         []byte // tar, compressed with gzip
	omitted, redacted, untracked []string
}

// BuildArchive omits credential files and envFile, and removes credentials, including knownSecrets, from the other files.
func BuildArchive(ctx context.Context, files *vfs.Tree, envFile string, knownSecrets []string) (*Archive, error) {
	tracked, untracked, err := git.ListFiles(ctx, files)
	if err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(files.Root)
	if err != nil {
		return nil, err
	}
	defer root.Close() //nolint:errcheck // it is only read
	archive := &Archive{untracked: slices.DeleteFunc(untracked, func(name string) bool {
		isLabFile := strings.Contains("/"+name, "/"+manifest.CommittedDir+"/") && path.Ext(name) == ".yaml"
		return isLabFile || isCredentialFile(name, "") // `git add` would not help the app
	})}
	envFileInfo, _ := os.Stat(envFile) // nil if there is none
	var buffer bytes.Buffer
	compressor, _ := gzip.NewWriterLevel(&buffer, gzip.BestSpeed) // the level is valid
	writer, totalSize := tar.NewWriter(compressor), int64(0)
	for _, name := range slices.Compact(tracked) { // git lists a conflicted file once per stage
		info, err := root.Lstat(name)
		if errors.Is(err, fs.ErrNotExist) || err == nil && !info.Mode().IsRegular() && info.Mode()&fs.ModeSymlink == 0 {
			continue
		} else if err = cmp.Or(ctx.Err(), err); err != nil {
			return nil, err
		} else if totalSize += info.Size(); totalSize > maxProjectSize {
			return nil, fmt.Errorf("the tracked files exceed %d MiB; deploy the app, and set subject.appUrl", maxProjectSize>>20)
		}
		header, content, err := readEntry(root, name, info)
		if err != nil {
			return nil, err
		} else if isCredentialFile(name, content) || envFileInfo != nil && os.SameFile(info, envFileInfo) {
			archive.omitted = append(archive.omitted, name)
			continue
		}
		if redacted := removeSecrets(content, knownSecrets); redacted != content {
			archive.redacted, content = append(archive.redacted, name), redacted
		}
		header.Size = int64(len(content))
		if err := writer.WriteHeader(header); err != nil {
			return nil, err
		}
		_, _ = writer.Write([]byte(content)) // Close returns any error
	}
	err = errors.Join(writer.Close(), compressor.Close())
	archive.data = buffer.Bytes()
	return archive, err
}

// readEntry does not follow a symlink, whose target can be untracked or outside the project.
func readEntry(root *os.Root, name string, info fs.FileInfo) (header *tar.Header, content string, err error) {
	header = &tar.Header{Name: name, Mode: int64(info.Mode().Perm()), ModTime: info.ModTime()}
	if !info.Mode().IsRegular() {
		header.Typeflag = tar.TypeSymlink
		header.Linkname, err = root.Readlink(name)
		return header, "", err
	}
	data, err := root.ReadFile(name)
	return header, string(data), err
}

func isCredentialFile(name, content string) bool {
	switch base, lowerContent := path.Base(name), strings.ToLower(content); {
	case strings.HasPrefix(base, "humanbehavior.config."): // the app imports it, and the project key is public
		return false
	case slices.Contains([]string{".npmrc", ".yarnrc", ".yarnrc.yml", "bunfig.toml"}, base): // the install can depend on their settings
		return textsearch.ContainsAny(lowerContent, "auth", "token", "password", "key")
	}
	return security.IsSensitivePath(name)
}

func removeSecrets(content string, knownSecrets []string) string {
	const minLength = 8 // a shorter value, such as a local model server's dummy key, can be an ordinary word
	for _, secret := range knownSecrets {
		if len(secret) >= minLength {
			content = strings.ReplaceAll(content, secret, redact.Placeholder)
		}
	}
	if strings.Contains(content, "\x00") { // binary
		return content
	}
	matches := slices.DeleteFunc(secrets.Find(content), func(match secrets.Match) bool { return match.Kind == secrets.KindProjectKey })
	return secrets.Replace(content, matches, redact.Placeholder)
}

// ListWarnings describes how the archive differs from the project.
func (a *Archive) ListWarnings() []string {
	var warnings []string
	addWarning := func(format string, names []string) {
		const maxListedCount = 5
		list := strings.Join(names[:min(len(names), maxListedCount)], ", ")
		if len(names) > maxListedCount {
			list += fmt.Sprintf(" and %d more", len(names)-maxListedCount)
		}
		if len(names) > 0 {
			warnings = append(warnings, fmt.Sprintf(format, list))
		}
	}
	addWarning("Untracked files are not uploaded: %s. If the app needs one, run `git add` on it.", a.untracked)
	addWarning("Env and credential files are not uploaded: %s. List the variables that the app needs in execution.e2b.env.", a.omitted)
	addWarning("Credentials were removed from the uploaded copies of %s.", a.redacted)
	return warnings
}
