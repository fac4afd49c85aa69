package rules

import (
	"github.com/example/hbwizard/internal/analysis/deploy"
	"github.com/example/hbwizard/pkg/acceptance/finding"
)

func checkDeployments(p *pass) {
	codes := map[deploy.Impact]finding.Code{deploy.Dropped: finding.DeployEnvMissing, deploy.Conditional: finding.EnvReminder}
	for _, problem := range deploy.NewBuild(p.Trace).FindProblems() {
		if code, isReported := codes[problem.Impact]; isReported {
			p.report(code, position{problem.File, problem.Offset}, problem.Message, problem.Fix)
		}
	}
}
