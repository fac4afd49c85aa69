package changeset

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
)

// formatVersion is the version of new journals. Every later release must still read it.
// Version 2 added fileState.Digest and the fields after it.
const formatVersion = 2

// record is a line of a journal. Lines are only appended, so the wizard, its
// MCP server and its hooks can share one journal, and a kill loses at most a line
// whose write had not begun.
type record struct {
	Version int    `json:"version,omitempty"` // first line only
	Root    string `json:"root,omitempty"`
	Kind    Kind   `json:"kind,omitempty"`

	Path        string     `json:"path,omitempty"`    // relative to the root
	Original    *fileState `json:"before,omitempty"`  // the file before the change
	After       string     `json:"after,omitempty"`   // the digest after the change; absent while another program writes
	Directories []string   `json:"folders,omitempty"` // that did not exist, innermost first
}

func (s fileState) computeDigest() string {
	if s.Missing {
		return "missing"
	} else if s.Digest != "" {
		return s.Digest
	}
	sum := sha256.Sum256(s.Content)
	return hex.EncodeToString(sum[:])
}

// fileState is a file at one moment.
type fileState struct {
	Missing bool        `json:"missing,omitempty"`
	Content []byte      `json:"content,omitempty"`
	Mode    fs.FileMode `json:"mode,omitempty"`
	// Digest, if set, replaces Content: the file may contain a secret, so Hunks derive it from the file that the run wrote.
	Digest  string `json:"digest,omitempty"`
	Hunks   []hunk `json:"hunks,omitempty"`
	Size    int    `json:"size,omitempty"`    // of the content that Hunks derive
	Newline string `json:"newline,omitempty"` // terminates the last line of both files before Hunks apply
}

func readState(name string) (fileState, error) {
	info, err := os.Stat(name)
	if errors.Is(err, fs.ErrNotExist) {
		return fileState{Missing: true}, nil
	} else if err != nil {
		return fileState{}, err
	}
	if !info.Mode().IsRegular() {
		return fileState{}, fmt.Errorf("%s is not a regular file; move it and try again", name)
	}
	content, err := os.ReadFile(name)
	return fileState{Content: content, Mode: info.Mode().Perm()}, err
}

// entry is the merged records of one file.
type entry struct {
	path                 string
	original             fileState
	writtenDigests       []string // digests of what the run wrote
	externalWritePending bool     // another program may still have been writing it
	hasInterleavedEdit   bool     // another program changed it between two of the run's writes
	directories          []string
}

func (j *Journal) readRecords() ([]record, error) {
	data, err := os.ReadFile(j.getFilePath())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("reading the undo journal: %w", err)
	}
	var records []record
	for text := range bytes.Lines(data) {
		var line record
		if json.Unmarshal(text, &line) != nil {
			continue // truncated, so the write that it describes never began
		}
		if line.Version > formatVersion {
			return nil, fmt.Errorf("%s was written by a newer wizard; upgrade to undo it", j.getFilePath())
		}
		j.kind, records = cmp.Or(line.Kind, j.kind), append(records, line)
	}
	return records, nil
}

func encodeRecords(records []record) []byte {
	var lines bytes.Buffer
	for _, line := range records {
		_ = json.NewEncoder(&lines).Encode(line) // every field is encodable
	}
	return lines.Bytes()
}

// readEntries lists the files that the run may have changed.
func (j *Journal) readEntries() ([]*entry, error) {
	records, err := j.readRecords()
	if err != nil {
		return nil, err
	}
	var entries []*entry
	for _, line := range records {
		i := slices.IndexFunc(entries, func(e *entry) bool { return e.path == line.Path })
		switch {
		case i < 0 && line.Original == nil:
			continue
		case i < 0:
			i, entries = len(entries), append(entries, &entry{path: line.Path, original: *line.Original, directories: line.Directories})
		case line.Original != nil && !entries[i].externalWritePending && !entries[i].hasDigest(line.Original.computeDigest()):
			entries[i].hasInterleavedEdit = true
		}
		if entries[i].externalWritePending = line.After == ""; !entries[i].externalWritePending {
			entries[i].writtenDigests = append(entries[i].writtenDigests, line.After)
		}
	}
	return slices.DeleteFunc(entries, func(e *entry) bool {
		return !e.externalWritePending && !slices.ContainsFunc(e.writtenDigests, func(digest string) bool { return digest != e.original.computeDigest() })
	}), nil
}

func (e *entry) hasDigest(digest string) bool {
	return digest == e.original.computeDigest() || slices.Contains(e.writtenDigests, digest)
}

// ReadOriginals returns the earlier content of each file that the run changed, which is nil for a new file.
func (j *Journal) ReadOriginals() (map[string][]byte, error) {
	entries, err := j.readEntries()
	originals := map[string][]byte{}
	for _, e := range entries {
		name := path.Join(j.root, e.path)
		if e.original.Digest != "" {
			current, _ := readState(name) // an unreadable file counts as empty
			e.original = e.original.restoreContent(current)
		}
		if originals[name] = nil; !e.original.Missing {
			originals[name] = append([]byte{}, e.original.Content...)
		}
	}
	return originals, err
}
