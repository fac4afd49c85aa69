package scan

import "testing"

// The hook parses the rules once per tool call.
func BenchmarkParseRules(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		if _, err := newRuleLoader("injection", "comments")(); err != nil {
			b.Fatal(err)
		}
	}
}
