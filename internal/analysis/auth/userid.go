package auth

import (
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/analysis/trace"
	"github.com/example/hbwizard/internal/syntax/source"
)

// IgnoreComment declares, in any file, that the session has the ID that the adapter reads.
const IgnoreComment = "humanbehavior-ignore identify"

// MissingID is server code that stores a session without the user's ID, so that the adapter identifies nobody.
type MissingID struct {
	At           source.Location // its File is nil if that code was not found
	Problem, Fix string
	// Property, if it is set, fixes the problem as a property of the object literal At.
	Property string
}

// FindMissingID returns nil if the session appears to have the ID that adapterFile reads.
func FindMissingID(t *trace.Trace, adapterFile string) *MissingID {
	detection := Detect(t)
	if detection == nil || detection.findMissingID == nil {
		return nil
	}
	missing := detection.findMissingID(detection.search, t.Repo.ReadText(adapterFile))
	if missing == nil || slices.ContainsFunc(slices.Concat(detection.search.Files, []string{adapterFile}), func(file string) bool { return strings.Contains(t.Repo.ReadText(file), IgnoreComment) }) {
		return nil
	}
	return missing
}
