package audit

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/example/hbwizard/internal/verify/browser"
	"github.com/example/hbwizard/internal/verify/ingest"
)

// LoadFiles sets PrivateValues and StorageState from the files whose paths are not empty. An error never quotes their contents.
func (o *Options) LoadFiles(privateValuesPath, storageStatePath string) (err error) {
	if privateValuesPath != "" {
		if o.PrivateValues, err = parseFile(privateValuesPath, parsePrivateValues); err != nil {
			return fmt.Errorf("--private-values %s: %w", privateValuesPath, err)
		}
	}
	if storageStatePath != "" {
		if o.StorageState, err = parseFile(storageStatePath, browser.ParseStorageState); err != nil {
			return fmt.Errorf("--storage-state %s: %w", storageStatePath, err)
		}
	}
	return nil
}

func parseFile[T any](path string, parse func(string) (T, error)) (parsed T, err error) {
	const maxFileSize = 8 << 20
	file, err := os.Open(path)
	if err != nil {
		return parsed, errors.Unwrap(err) // the caller names the path
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxFileSize+1))
	switch {
	case err != nil:
		return parsed, errors.Unwrap(err)
	case len(data) > maxFileSize:
		return parsed, fmt.Errorf("the file is larger than %d MiB", maxFileSize>>20)
	}
	data, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), data) // the result is validated below
	text := string(data)
	if !utf8.ValidString(text) || strings.Contains(text, "\x00") {
		return parsed, errors.New("the file is not UTF-8 or UTF-16 text")
	}
	return parse(text)
}

// parsePrivateValues reads one value per line. A comment starts with "# ", because a password may start with "#".
func parsePrivateValues(text string) ([]string, error) {
	const maxValueCount = 1000
	var values []string
	for i, line := range strings.Split(text, "\n") {
		value := strings.TrimSpace(line)
		switch {
		case value == "" || strings.HasPrefix(value+" ", "# "):
		case len(value) < ingest.MinValueLength:
			return nil, fmt.Errorf("the value on line %d has fewer than %d characters, so it cannot be recognized; remove it", i+1, ingest.MinValueLength)
		default:
			values = append(values, value)
		}
	}
	if len(values) == 0 || len(values) > maxValueCount {
		return nil, fmt.Errorf("the file has %d values; it must have from 1 to %d, one per line", len(values), maxValueCount)
	}
	return values, nil
}
