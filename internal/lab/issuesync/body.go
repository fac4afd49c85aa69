package issuesync

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/client/github"
	"github.com/example/hbwizard/internal/lab/report"
)

// The wizard owns the part of a body between these lines, and preserves the rest.
const (
	markerPrefix, markerSuffix = "<!-- wizard-lab ", " -->"
	detailsMarker              = "<!-- wizard-lab-details -->"
	endMarker                  = "<!-- wizard-lab-end -->"
)

// marker is the sync state, which an issue stores in an HTML comment.
type marker struct {
	Fingerprint string               `json:"fingerprint"`
	Lab         string               `json:"lab"` // a digest of the name
	Lanes       map[string]laneState `json:"lanes"`
}

// laneState is the last synced result of a lane that has had the finding.
type laneState struct {
	RunID  string `json:"run"` // sorts by time
	Passed bool   `json:"passed,omitempty"`
}

// body is an issue's body, split at the markers.
type body struct {
	marker
	prefix, details, suffix string
}

// parseBody returns false if text has no marker. Markers count only at the start of a line, where app text never is.
func parseBody(text string) (parsed body, ok bool) {
	prefix, rest, _ := strings.Cut("\n"+strings.ReplaceAll(text, "\r\n", "\n"), "\n"+markerPrefix)
	encoded, rest, _ := strings.Cut(rest, markerSuffix)
	if json.Unmarshal([]byte(encoded), &parsed.marker) != nil || len(parsed.Lanes) == 0 {
		return parsed, false
	}
	parsed.prefix = (prefix + "\n")[1:]
	owned, suffix, hasEnd := strings.Cut(rest, "\n"+endMarker)
	if !hasEnd { // the user removed it, so any of the text can be theirs
		owned, suffix = "", rest
	}
	_, parsed.details, _ = strings.Cut(owned, "\n"+detailsMarker)
	parsed.suffix = suffix
	return parsed, true
}

// format truncates the details at a line end if the body exceeds GitHub's limit.
func (b body) format() string {
	encoded, _ := json.Marshal(b.marker) // it escapes ">", so no value can end the comment
	var head strings.Builder
	head.WriteString(b.prefix + markerPrefix + string(encoded) + markerSuffix + "\n\n`wizard lab feedback sync` closes this issue when these lanes pass:\n\n")
	for _, id := range slices.Sorted(maps.Keys(b.Lanes)) {
		result := map[bool]string{true: "passed", false: "did not pass"}[b.Lanes[id].Passed]
		fmt.Fprintf(&head, "- %s %s in run %s\n", report.FormatCodeSpan(id), result, report.FormatCodeSpan(b.Lanes[id].RunID))
	}
	head.WriteString("\n" + detailsMarker)
	const truncationNote = "\n\nTruncated. The run's bundle has the rest.\n"
	details, tail := b.details, "\n"+endMarker+b.suffix
	if maxLength := max(0, github.MaxBodyLength-head.Len()-len(tail)-len(truncationNote)); len(details) > maxLength {
		details = details[:max(0, strings.LastIndex(details[:maxLength], "\n"))] + truncationNote
	}
	return head.String() + details + tail
}

func (m marker) areAllLanesPassed() bool {
	return !slices.ContainsFunc(slices.Collect(maps.Values(m.Lanes)), func(lane laneState) bool { return !lane.Passed })
}

// recordResult stores a lane's state, and reports whether its run is later than the stored one.
func (m marker) recordResult(laneID string, state laneState) bool {
	isLater := state.RunID > m.Lanes[laneID].RunID
	if isLater {
		m.Lanes[laneID] = state
	}
	return isLater
}
