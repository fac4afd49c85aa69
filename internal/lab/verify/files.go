package verify

import (
	"bytes"
	"encoding/base64"
	"encoding/json/jsontext"
	"image/png"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/lab/bundle"
	"github.com/example/hbwizard/pkg/security/redact"
)

func listRequiredFiles() []string {
	return []string{bundle.RunFile, bundle.EventsFile, bundle.ReviewFile, bundle.ReviewTextFile, bundle.ObserverFile, bundle.ChecksumsFile}
}

func (v *verifier) listFileNames() []string { return slices.Sorted(maps.Keys(v.files)) }

func (v *verifier) readFiles(b *bundle.Bundle) {
	_ = b.Walk(func(name string, entry fs.DirEntry, err error) error { // every error becomes a violation
		var info fs.FileInfo
		if err == nil {
			info, err = entry.Info()
		}
		switch {
		case err != nil:
		case info.IsDir() && !slices.Contains([]string{".", "screenshots", path.Dir(bundle.ObserverFile)}, name):
			v.addViolation("unexpected-file", name, "a bundle has no such directory")
			return fs.SkipDir
		case info.IsDir():
		case !info.Mode().IsRegular() || hasHardLinks(info):
			v.addViolation("unsafe-file", name, "it is a symlink, a hard link or a special file")
		default:
			v.files[name], err = b.ReadFile(name)
		}
		if err != nil {
			v.addViolation("unsafe-file", name, "it cannot be read: %v", err)
		}
		return nil
	})
	for _, name := range listRequiredFiles() {
		if len(v.files[name]) == 0 {
			v.addViolation("missing-file", name, "it is missing or empty")
		}
	}
}

func (v *verifier) checkChecksums() {
	var checksums bundle.Checksums
	if !v.decode(bundle.ChecksumsFile, v.files[bundle.ChecksumsFile], &checksums) {
		return
	}
	for _, name := range v.listFileNames() {
		if name != bundle.ChecksumsFile && checksums.Files[name] != bundle.ComputeDigest(v.files[name]) {
			v.addViolation("checksum", name, "its SHA-256 differs from the stored checksum")
		}
	}
	for _, name := range slices.Sorted(maps.Keys(checksums.Files)) {
		if _, present := v.files[name]; !present {
			v.addViolation("checksum", name, "it has a checksum, but the file is missing")
		}
	}
}

// checkInventory requires exactly the files that the run references.
func (v *verifier) checkInventory() {
	referenced := v.run.ListScreenshots()
	for i, name := range referenced {
		size, err := png.DecodeConfig(bytes.NewReader(v.files[name]))
		const maxSide = 8192 // decoding a larger one could exhaust memory
		if err == nil && max(size.Width, size.Height) <= maxSide {
			_, err = png.Decode(bytes.NewReader(v.files[name]))
		}
		switch {
		case !fs.ValidPath(name) || path.Dir(name) != "screenshots" || path.Ext(name) != ".png":
			v.addViolation("evidence", name, "a screenshot must be in the bundle's screenshots directory")
		case slices.Index(referenced, name) < i:
			v.addViolation("evidence", name, "two steps reference it")
		case len(v.files[name]) == 0:
			v.addViolation("evidence", name, "a step references it, and it is missing or empty")
		case err != nil || max(size.Width, size.Height) > maxSide:
			v.addViolation("evidence", name, "it is not a PNG of a screen")
		case v.run.Screenshots == "none" || v.run.Screenshots == "blurred" && max(size.Width, size.Height) > bundle.BlurredSize:
			v.addViolation("redaction", name, "it shows more than `screenshots: %s` allows", v.run.Screenshots)
		}
	}
	for _, name := range v.listFileNames() {
		if !slices.Contains(listRequiredFiles(), name) && !slices.Contains(referenced, name) {
			v.addViolation("unexpected-file", name, "the run does not reference it")
		}
	}
}

func (v *verifier) checkSecrets() {
	for _, name := range v.listFileNames() {
		text := string(v.files[name])
		switch path.Ext(name) {
		case ".png":
			text = ""
		case ".json", ".ndjson":
			text = extractJSONStrings(text)
		case ".html":
			text = v.removeEmbeddedImages(name, text)
		}
		if kind := redact.Find(name + "\n" + text); kind != "" {
			v.addViolation("redaction", name, "it contains %s", kind)
		}
	}
}

// extractJSONStrings returns the decoded strings of a JSON document, so that escaping hides no secret.
// Other checks report syntax errors.
func extractJSONStrings(document string) string {
	var text strings.Builder
	decoder := jsontext.NewDecoder(strings.NewReader(document), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	for token, err := decoder.ReadToken(); err == nil; token, err = decoder.ReadToken() {
		if token.Kind() == jsontext.KindString {
			text.WriteString(token.String() + "\n")
		}
	}
	return text.String()
}

// removeEmbeddedImages removes a page's base64 images, which can match a secret pattern by chance.
// Each must be a file of the bundle.
func (v *verifier) removeEmbeddedImages(name, page string) string {
	knownDigests := map[string]bool{}
	for _, data := range v.files {
		knownDigests[bundle.ComputeDigest(data)] = true
	}
	parts := strings.Split(page, ";base64,")
	for i := 1; i < len(parts); i++ {
		encoded, rest, _ := strings.Cut(parts[i], `"`)
		if image, err := base64.StdEncoding.DecodeString(encoded); err != nil || !knownDigests[bundle.ComputeDigest(image)] {
			v.addViolation("redaction", name, "it embeds an image that is not among the screenshots")
		}
		parts[i] = rest
	}
	return strings.Join(parts, "\n")
}
