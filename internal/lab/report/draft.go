package report

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/client/github"
	"github.com/example/hbwizard/internal/lab/bundle"
)

// Draft is an issue that the user can file. It contains no screenshot, and omits the app's host.
type Draft struct {
	Title string `json:"title"`
	Body  string `json:"body"`
}

// NewDraft describes the first lane that did not pass, and lists the others.
func NewDraft(run bundle.Run) Draft {
	review := Summarize(run)
	title := fmt.Sprintf("Persona lab %s: %s", run.Lab, run.Verdict)
	var body strings.Builder
	fmt.Fprintf(&body, "%s\n", review.Summary)
	if i := slices.IndexFunc(run.Lanes, func(lane bundle.Lane) bool { return lane.Reason != "" }); i >= 0 {
		lane := run.Lanes[i]
		title = fmt.Sprintf("Persona lab %s: %s in %s", run.Lab, lane.Reason, lane.ID)
		body.WriteString(formatFailure(lane))
		if len(review.Findings) > 1 {
			body.WriteString("\n## Other lanes\n\n")
		}
		for _, other := range review.Findings[1:] {
			fmt.Fprintf(&body, "- %s: %s\n", FormatCodeSpan(other.Lane), FormatCodeSpan(other.Reason))
		}
	} else {
		body.WriteString("\nNo lane failed, so this run has no findings.\n")
	}
	body.WriteString(review.formatGaps() + formatReproduction(run))
	return Draft{strings.Join(strings.Fields(title), " "), hideHost(run, body.String())}
}

// FormatMarkdown returns the title and the body.
func (d Draft) FormatMarkdown() string { return "# " + FormatCodeSpan(d.Title) + "\n\n" + d.Body }

// BuildURL returns the URL of GitHub's prefilled issue form. It drops trailing lines from a body that exceeds the URL limit.
func (d Draft) BuildURL(repo string) (string, error) {
	const maxLength = 8000
	if err := github.CheckRepo(repo); err != nil {
		return "", err
	}
	for body, note := d.Body, ""; ; note = "\n\nTruncated. `wizard lab feedback` prints the rest." {
		link := "https://github.com/" + repo + "/issues/new?" + url.Values{"title": {d.Title}, "body": {body + note}}.Encode()
		if len(link) <= maxLength || body == "" {
			return link, nil
		}
		body = body[:max(0, strings.LastIndex(body, "\n"))]
	}
}
