package trace

import (
	"slices"

	"github.com/example/hbwizard/internal/analysis/eval"
	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/repo/project"
)

// AnalyzeFile finds the SDK calls and imports of one file, whether or not it is reachable.
func AnalyzeFile(repo *project.Repo, app *framework.App, file string) *Trace {
	t := &Trace{Repo: repo, App: app, Resolver: app.NewResolver(repo), SDKImporters: []string{file}}
	t.newEvaluator(map[string]bool{file: true}, false).EvalAllFunctions(file, eval.Browser, true)
	t.collectImports()
	t.collectInitCalls()
	t.Calls = slices.DeleteFunc(t.Calls, func(call *SDKCall) bool { return call.At.File.Path != file })
	t.InitCalls = slices.DeleteFunc(t.InitCalls, func(call *InitCall) bool { return call.At.File.Path != file })
	return t
}
