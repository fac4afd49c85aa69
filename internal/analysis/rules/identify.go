package rules

import (
	"path"
	"strings"

	"github.com/example/hbwizard/internal/analysis/adapter"
	"github.com/example/hbwizard/internal/analysis/auth"
	"github.com/example/hbwizard/pkg/acceptance/finding"
)

// checkIdentify reports an identify adapter that reads an ID which the session does not have.
func checkIdentify(p *pass) {
	for file := range p.RuntimeByFile {
		if !adapter.IsGenerated(file) || !strings.Contains(path.Base(file), ".identify.") {
			continue
		}
		if missing := auth.FindMissingID(p.Trace, file); missing != nil {
			location := position{file, -1}
			if missing.At.File != nil {
				location = getPosition(missing.At)
			}
			p.report(finding.UserIDMissing, location, missing.Problem, missing.Fix+" If the session has it already, add the comment `"+auth.IgnoreComment+"`.")
		}
		return
	}
}
