package eval_test

import (
	"fmt"
	"path"
	"strings"
	"testing"

	"github.com/example/hbwizard/internal/analysis/eval"
	"github.com/example/hbwizard/internal/repo/vfs"
)

// newEvaluator returns an evaluator of in-memory files, given as name and content in turn.
func newEvaluator(pairs ...string) *eval.Evaluator {
	files := map[string]string{}
	for i := 0; i < len(pairs); i += 2 {
		files[path.Join("/app", pairs[i])] = pairs[i+1]
	}
	return &eval.Evaluator{
		Tree: vfs.New("/app", "/app").WithOverlay(files), Dir: "/app",
		ShouldEvaluate: func(file string) bool { return file == "/app/main.jsx" },
		Resolve: func(_, specifier string) string {
			if file := path.Join("/app", specifier); files[file] != "" {
				return file
			}
			return ""
		},
	}
}

// formatValue returns a value in JavaScript notation, with ? for an unknown one.
func formatValue(value eval.Value) string {
	formatAll := func(values []eval.Value, separator string) string {
		parts := make([]string, len(values))
		for i, item := range values {
			parts[i] = formatValue(item)
		}
		return strings.Join(parts, separator)
	}
	switch v := eval.Force(value).(type) {
	case eval.Undefined:
		return "undefined"
	case eval.Bool:
		return fmt.Sprint(v)
	case *eval.Text:
		if text, isKnown := v.GetString(); isKnown {
			return "'" + text + "'"
		}
		return "`?`"
	case *eval.Union:
		return formatAll(v.Alternatives, " | ")
	case *eval.List:
		return "[" + formatAll(v.Items, ", ") + "]"
	case *eval.Object:
		var properties []string
		for _, key := range v.Keys {
			properties = append(properties, key+": "+formatValue(v.Props[key]))
		}
		if v.Open {
			properties = append(properties, "...")
		}
		return "{" + strings.Join(properties, ", ") + "}"
	case *eval.External:
		return strings.TrimPrefix(v.Module+":"+v.Path, ":")
	}
	return "?"
}

// valueCases maps a program to the value that it exports as x.
var valueCases = map[string]string{
	"export const x = 'a' + `${'b'}c`":                                                               "'abc'",
	"export const x = `a${other}`":                                                                   "`?`",
	"export const x = other ? 'a' : 'b'":                                                             "'a' | 'b'",
	"export const x = undefined ?? 'a'":                                                              "'a'",
	"export const x = process.env.A || 'a'":                                                          "process.env.A | 'a'",
	"const { A: x = 'a' } = {}; export { x }":                                                        "'a'",
	"const [, ...x] = ['a', 'b', 'c']; export { x }":                                                 "['b', 'c']",
	"export const x = { ...{ a: '1', b: '1' }, b: '2' }":                                             "{a: '1', b: '2'}",
	"export const x = { ...other() }":                                                                "{...}",
	"export const x = ['a', false, 'b'].filter(Boolean).map((v) => v + v).join('-')":                 "'aa-bb'",
	"export const x = ['a', 'b'].reduce((text, v) => text + v, '')":                                  "'ab'",
	"export const x = Object.keys({ a: 1 })":                                                         "['a']",
	"function f(v = 'a') { return v } export const x = [f(), f('b')]":                                "['a', 'b']",
	"class A { v = 'a'; get w() { return this.v } } class B extends A {} export const x = new B().w": "'a'",
	"export let x = 'a'; if (other) x = 'b'":                                                         "'a' | 'b'",
	"export let x = false; other(() => { x = true })":                                                "?",
	"export const x = { on: false }.on":                                                              "?",
	"export const x = import.meta.env.DEV ? 'a' : 'b'":                                               "'b'",
	"export const x = process.env.NODE_ENV !== 'production'":                                         "false",
	"export const x = ['staging', 'production'].includes(import.meta.env.MODE)":                      "true",
	"export let x; switch (process.env.NODE_ENV) { case 'test': x = 'a'; case 'production': x = 'b'; default: x += 'c'; break; case 'z': x = 'd' }":        "'bc'",
	"export let x = 'a'; switch (other) { case 1: x = 'b'; break; default: x = 'c' }":                                                                      "'a' | 'b' | 'c'",
	"export const x = typeof window === 'undefined'":                                                                                                       "true",
	"import path from 'node:path'; export const x = path.resolve(__dirname, '../b')":                                                                       "'/b'",
	"import { fileURLToPath } from 'url'; export const x = fileURLToPath(new URL('./src', import.meta.url))":                                               "'/app/src'",
	"import { a } from './barrel.js'; export const x = a.b":                                                                                                "'c'",
	"export const x = require('./common.cjs').a":                                                                                                           "'b'",
	"import { a } from 'library'; export const x = a().b":                                                                                                  "library:a().b",
	"export const x = 'https://a/'.replace(/\\/+$/, '')":                                                                                                   "'https://a'",
	"function f() { return f() } export const x = f()":                                                                                                     "?",
	"import { mergeConfig, defineConfig } from 'vite'; export const x = mergeConfig(defineConfig({ a: ['1'], b: { c: '1' } }), { a: '2', b: { d: '2' } })": "{a: ['1', '2'], b: {c: '1', d: '2'}}",
	"import { defu } from 'defu'; export const x = defu({ a: '1' }, { a: '2', b: '2' })":                                                                   "{a: '1', b: '2'}",
}

func TestValues(t *testing.T) {
	for program, expected := range valueCases {
		evaluator := newEvaluator("main.jsx", program, "barrel.js", "export * from './a.js'", "a.js", "export const a = { b: 'c' }", "common.cjs", "exports.a = 'b'")
		if actual := formatValue(evaluator.GetExport("/app/main.jsx", "x")); actual != expected {
			t.Errorf("%s\nx is %s, expected %s", program, actual, expected)
		}
	}
}

// The results of classifyCall, in ascending order of likelihood.
const (
	notCalled = iota
	unreachable
	uncertain
	definite
)

// classifyCall evaluates main.jsx in the browser, and returns how likely it calls the global function target.
func classifyCall(evaluator *eval.Evaluator) int {
	result := notCalled
	evaluator.OnCall = func(call eval.Call) {
		switch {
		case call.Callee.Path != "target":
		case call.UnreachableReason != "":
			result = max(result, unreachable)
		case call.UncertaintyReason != "":
			result = max(result, uncertain)
		default:
			result = definite
		}
	}
	evaluator.EvalEntry("/app/main.jsx", eval.Context{})
	return result
}

var callbackCases = map[string]int{
	"function f() { target() }":                                                    notCalled,
	"setTimeout(() => target())":                                                   definite,
	"button.addEventListener('click', () => target())":                             uncertain,
	"library(() => target())":                                                      uncertain,
	"useEffect(() => { target(); return () => {} })":                               definite,
	"useEffect(() => () => target())":                                              unreachable,
	"const f = () => target(); useEffect(() => { on('x', f); return f })":          uncertain,
	"onUnmounted(() => target())":                                                  unreachable,
	"window.onbeforeunload = () => target()":                                       unreachable,
	"addEventListener('DOMContentLoaded', () => target())":                         definite,
	"useEffect(() => { addEventListener('DOMContentLoaded', () => target()) })":    unreachable,
	"import('x').then(() => addEventListener('DOMContentLoaded', () => target()))": unreachable,
	"const f = () => target(); setTimeout(() => { if (document.readyState === 'loading') addEventListener('DOMContentLoaded', f); else f() })": definite,
	"import { Controller } from '@hotwired/stimulus'; app.register('a', class extends Controller { connect() { target() } })":                  uncertain,
	"import { Component } from 'react'; class A extends Component { unused() { target() } } render(<A />)":                                     notCalled,
	"const A = () => { target() }; render([A].reduceRight((children, P) => <P>{children}</P>, null))":                                          definite,
	"const f = () => target(); [f].some((step) => step())":                                                                                     uncertain,
	"import { call } from 'redux-saga/effects'; saga.run(function* () { yield call(target, 'key') })":                                          definite,
	"import { call } from 'redux-saga/effects'; saga.run(function* () { yield call([{ f: target }, 'f']) })":                                   definite,
	"import { takeLatest } from 'redux-saga/effects'; saga.run(function* () { yield takeLatest('A', function* () { target() }) })":             uncertain,
	"target.call(null, 'key')": definite,
}

func TestCallbacks(t *testing.T) {
	for program, expected := range callbackCases {
		if actual := classifyCall(newEvaluator("main.jsx", program)); actual != expected {
			t.Errorf("%s\nthe result is %d, expected %d", program, actual, expected)
		}
	}
}

func TestConditionsOnEnvVariables(t *testing.T) {
	variables := map[string]eval.Value{"env.ON": eval.NewText("true"), "env.OFF": eval.NewText("false"), "env.UNSET": eval.Undefined{}}
	for program, isCalled := range map[string]bool{
		"if (env.OFF) target()":                                             true,
		"if (env.OFF === 'true') target()":                                  false,
		"if (env.ON === true) target()":                                     false,
		"if (env.ON && env.UNSET) target()":                                 false,
		"if (env.UNSET || env.UNKNOWN) target()":                            true,
		"(() => { if (env.UNKNOWN || !env.UNSET) return; target() })()":     false,
		"if ((env.UNSET ?? 'true') === 'true') target()":                    true,
		"if ((env.UNSET || 'dev') === 'prod') target()":                     false,
		"if (env.UNSET !== null) target()":                                  true,
		"if (Boolean(env.UNSET)) target()":                                  false,
		"if (env.OFF?.toLowerCase().startsWith('t')) target()":              false,
		"import { flags } from './flags.js'; if (flags.off) target()":       false,
		"import { flags } from './flags.js'; if (flags.mutable) target()":   true,
		"let v = env.UNSET; on(() => { v = 'a' }); on(() => v && target())": true,
		"const state = { v: 'idle' }; if (state.v === 'granted') target()":  true,
	} {
		evaluator := newEvaluator("main.jsx", program, "flags.js", "export const flags = { off: env.OFF === 'true', mutable: false }")
		evaluator.ResolveEnv = func(read *eval.External) eval.Value { return variables[read.Path] }
		if actual := classifyCall(evaluator) != notCalled; actual != isCalled {
			t.Errorf("%s\ncalls target: %v, expected %v", program, actual, isCalled)
		}
	}
}

// FuzzEvaluationTerminates fails on a panic or on the fuzzer's timeout. The program can import itself.
func FuzzEvaluationTerminates(f *testing.F) {
	for program := range valueCases {
		f.Add(program)
	}
	for program := range callbackCases {
		f.Add(program)
	}
	f.Add("import { x as y } from './main.jsx'; export const x = y.a; if (x) x()")
	f.Add("export const x = []; x.push(x); for (const v of x) x.push(...x, ...x); export default x.flat().reduce((a) => a + a)")
	f.Add("class A extends A { constructor() { new A() } } const x = { A }; x.x = x; export default mergeConfig(x, x); render(<A {...x} />)")
	f.Fuzz(func(_ *testing.T, program string) {
		for _, resolveEnv := range []func(*eval.External) eval.Value{nil, func(*eval.External) eval.Value { return eval.Undefined{} }} {
			evaluator := newEvaluator("main.jsx", program)
			evaluator.ResolveEnv = resolveEnv
			evaluator.EvalAllFunctions("/app/main.jsx", eval.Browser, resolveEnv == nil)
			eval.ListStrings(evaluator.EvalConfig("/app/main.jsx"))
			eval.ListStrings(evaluator.GetExport("/app/main.jsx", "x"))
		}
	})
}
