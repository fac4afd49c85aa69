package changeset

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/example/hbwizard/internal/platform/atomicfile"
	"github.com/example/hbwizard/internal/repo/project"
	"github.com/example/hbwizard/internal/syntax/source"
	"github.com/example/hbwizard/pkg/security"
	"github.com/example/hbwizard/pkg/security/secrets"
)

// hunk is one difference between a file that a run wrote and its original.
type hunk struct {
	Offset  int    `json:"offset"` // in the written file
	Added   []byte `json:"added,omitempty"`
	Removed []byte `json:"removed,omitempty"`
}

// mayContainSecret can be generous: a false positive only changes how a forced undo treats later edits.
func mayContainSecret(name string, content []byte) bool {
	if len(content) == 0 || project.IsLockfile(name) || strings.HasPrefix(path.Base(name), ".pnp.") {
		return false
	}
	return security.IsSensitivePath(name) || strings.HasPrefix(path.Base(name), ".env") ||
		len(secrets.FindAll(string(content))) > 0 || hasSecretName(content)
}

// hasSecretName covers the passwords that the credential patterns omit as too ordinary.
func hasSecretName(content []byte) bool {
	lowerContent := bytes.ToLower(content)
	return slices.ContainsFunc([]string{"secret", "passw", "token", "credential", "api_key", "apikey"}, func(word string) bool {
		return bytes.Contains(lowerContent, []byte(word))
	})
}

// removeSecrets replaces each stored copy that may contain a secret with the lines that the run changed.
// A run needs complete copies until it ends, because it cannot predict what another program will write.
func (j *Journal) removeSecrets() {
	records, err := j.readRecords()
	if err != nil || len(records) == 0 || records[0].Version < formatVersion {
		return
	}
	changed, seen := false, map[string]bool{}
	for _, line := range records {
		if original := line.Original; original != nil && mayContainSecret(line.Path, original.Content) {
			current, err := readState(path.Join(j.root, line.Path))
			if err != nil {
				continue
			}
			reduced := fileState{Mode: original.Mode, Digest: original.computeDigest()}
			if !seen[line.Path] { // undo restores only the first original
				reduced.Newline = source.DetectNewline(string(original.Content) + string(current.Content))
				terminated := reduced.terminateLastLine(original.Content)
				reduced.Size, reduced.Hunks = len(original.Content), computeHunks(string(terminated), string(reduced.terminateLastLine(current.Content)))
			}
			*original, changed = reduced, true
		}
		seen[line.Path] = true
	}
	if changed {
		_ = atomicfile.Write(j.getFilePath(), encodeRecords(records), 0o600) // on a full disk, the next run retries
	}
}

// terminateLastLine keeps an unterminated last line out of the hunks when the run only appended to it.
func (s fileState) terminateLastLine(content []byte) []byte {
	if len(content) == 0 || bytes.HasSuffix(content, []byte("\n")) {
		return content
	}
	return slices.Concat(content, []byte(s.Newline))
}

func computeHunks(original, written string) []hunk {
	var hunks []hunk
	for _, edit := range udiff.Lines(written, original) {
		next := hunk{edit.Start, []byte(written[edit.Start:edit.End]), []byte(edit.New)}
		if last := len(hunks) - 1; last >= 0 && hunks[last].Offset+len(hunks[last].Added) == next.Offset {
			hunks[last].Added, hunks[last].Removed = append(hunks[last].Added, next.Added...), append(hunks[last].Removed, next.Removed...)
		} else {
			hunks = append(hunks, next)
		}
	}
	return hunks
}

// restoreContent derives an original from the current file. If that file was edited after the run,
// the result keeps those edits, since the journal does not have the lines that they replaced.
func (s fileState) restoreContent(current fileState) fileState {
	if s.Digest == "" {
		return s
	}
	if current.computeDigest() == s.Digest {
		return fileState{Content: current.Content, Mode: s.Mode}
	}
	restored := fileState{Content: s.terminateLastLine(current.Content), Mode: s.Mode}
	for _, h := range slices.Backward(s.Hunks) {
		if end := h.Offset + len(h.Added); 0 <= h.Offset && end <= len(restored.Content) {
			restored.Content = slices.Concat(restored.Content[:h.Offset], h.Removed, restored.Content[end:])
		}
	}
	if restored.Content = restored.Content[:min(max(s.Size, 0), len(restored.Content))]; restored.computeDigest() == s.Digest {
		return restored
	}
	restored.Content, restored.Missing = current.Content, current.Missing
	for _, h := range s.Hunks {
		restored.Content = h.revertByLine(restored.Content)
	}
	return restored
}

// revertByLine removes each added line that content still has, and puts the removed lines where the first one was.
func (h hunk) revertByLine(content []byte) []byte {
	lines, replacement := slices.Collect(bytes.Lines(content)), h.Removed
	for added := range bytes.Lines(h.Added) {
		added = bytes.TrimSpace(added)
		if i := slices.IndexFunc(lines, func(line []byte) bool { return len(added) > 0 && bytes.Equal(bytes.TrimSpace(line), added) }); i >= 0 {
			lines[i], replacement = replacement, nil
		}
	}
	return bytes.Join(lines, nil)
}
