//go:build e2e

package e2e

import (
	"testing"
	"time"
)

// BenchmarkLabLanes times a six-step journey with the real SDK in one lane, and then in four at once.
func BenchmarkLabLanes(b *testing.B) {
	app := startShop(b, formatInitScript(startUnreachedCollector(b), ""))
	dir := newLabProject("personas: [newcomer, regular]", joinScenario).WriteTempDir(b)
	timed := func(shard string) float64 {
		began := time.Now()
		requireSuccess(b, wizard, dir, "lab", "run", "shop", "--offline", "--env-file", "lab.env", "--app-url", app, "--shard", shard)
		return time.Since(began).Seconds()
	}
	var one, four float64
	for b.Loop() {
		one, four = one+timed("1/4"), four+timed("1/1")
	}
	b.ReportMetric(one/float64(b.N), "one-lane-s")
	b.ReportMetric(four/float64(b.N), "four-lanes-s")
	b.ReportMetric(four/one, "four/one")
}

// BenchmarkProve times the proof on a page that is up.
func BenchmarkProve(b *testing.B) {
	app, dir := startShop(b, formatInitScript(startUnreachedCollector(b), "")), b.TempDir()
	for b.Loop() {
		requireSuccess(b, wizard, dir, "prove", "--offline", "--app-url", app)
	}
}
