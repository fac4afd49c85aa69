package scan

import (
	"slices"
	"strings"

	"github.com/example/hbwizard/manifests"
)

// triageFindings takes the findings in an entire file and those outside its comments, and drops the false positives.
func triageFindings(inText, inCode []Finding) []Finding {
	return slices.Concat(
		slices.DeleteFunc(inText, Finding.isSuppressible),
		slices.DeleteFunc(inCode, func(f Finding) bool { return !f.isSuppressible() || f.isDefaultHostFallback() }),
	)
}

func (f Finding) isSuppressible() bool {
	return strings.HasPrefix(f.Category, "humanbehavior_") && (f.Severity == "medium" || f.Severity == "high")
}

// isDefaultHostFallback matches an env reference whose fallback is the SDK's default host.
func (f Finding) isDefaultHostFallback() bool {
	start := strings.LastIndexAny(f.Text, "\"'`") + 1
	return f.Category == "humanbehavior_host" && strings.Contains(f.Text[:start], "env") && f.Text[start:] == manifests.GetEnv().IngestionURL
}
