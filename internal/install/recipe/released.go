package recipe

import (
	"regexp"
	"strings"
	"sync"
	"unicode"

	"github.com/example/hbwizard/internal/syntax/source"
)

// normalizeCode removes what formatters and code styles change, so that it equals for the same code in any style.
func normalizeCode(code string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || strings.ContainsRune(";,'\"()"+source.BOM, r) {
			return -1
		}
		return r
	}, code)
}

// releasedModules are the modules that the first release generated. <Name> stands for an entry of releasedParts.
var releasedModules = []string{
	`<ViteTypes> <Imports> <EnvTypes> <Start>`,
	`<ViteTypes> <Imports> <EnvTypes> export function <Function>() { <Start> }`,
	`<Imports> export default defineNuxtPlugin(() => { <Start> });`,
	`'use client'; <Imports> <Start>
	// Rendering this from a server component is what loads the file in the browser.
	export function HumanBehavior() { return null; }`,
	`<AngularHeader>
	export function startHumanBehavior(): void {
		const apiKey = <Key>;
		const ingestionUrl = <URL>;
		if (apiKey) {
			// Loaded on demand, so that it does not count against the initial bundle budget.
			void import('humanbehavior-js').then(({ HumanBehaviorTracker }) => HumanBehaviorTracker.init(apiKey, { ingestionUrl }));
		}
	}`,
	`<ReactTypes> import { PostHogProvider } from 'posthog-react-native';
	const apiKey = <Key>;
	const host = <URL>;
	export function withHumanBehavior<Signature> {
		return function HumanBehaviorRoot(props<PropsType>) {
			if (!apiKey || !host) { return <Root {...props} />; }
			return <PostHogProvider apiKey={apiKey} options={{ host, enableSessionReplay: true }}><Root {...props} /></PostHogProvider>;
		};
	}`,
}

// releasedParts are regular expressions over normalized code. A part may refer to later ones.
var releasedParts = [][2]string{
	{"<Start>", `constapiKey=<Key>ifapiKey(&&typeofwindow!==undefined)?\{HumanBehaviorTracker\.initapiKey\{ingestionUrl:<URL>\}\}`},
	{"<Imports>", `(<SDKImport>(<ConfigImport>)?|<ConfigImport><SDKImport>)`},
	{"<AngularHeader>", `(<ConfigImport>|//Thebuildreplaceseachreadonlywhereitisspelledoutandonlyifthevariableisset\.typeMeta=\{env\?:Record<stringstring\|undefined>\})`},
	{"<SDKImport>", `import\{HumanBehaviorTracker\}fromhumanbehavior-js`},
	{"<ConfigImport>", `import\{humanBehaviorConfig\}from\./humanbehavior\.config(\.\d+)?(\.m?js)?`},
	{"<ViteTypes>", `(///<referencetypes=vite/client/>)?`},
	{"<EnvTypes>", `(declareglobal\{interfaceImportMetaEnv\{(readonly\w+\?:string){2}\}\})?`},
	{"<Function>", `(startHumanBehavior|init|onRouteDidUpdate)`},
	{"<Key>", `(humanBehaviorConfig\.apiKey|<Env>HUMANBEHAVIOR_API_KEY\]?)`},
	{"<URL>", `(humanBehaviorConfig\.ingestionUrl|<Env>HUMANBEHAVIOR_(INGESTION_URL|HOST)\]?)`},
	{"<Env>", `(process|import\.meta(asunknownasMeta)?)\.env(\?\.)?[.[]\w*`},
	{"<ReactTypes>", `(importtype\{ComponentType\}fromreact)?`},
	{"<Signature>", `(Root|<Propsextendsobject>Root:ComponentType<Props>)`},
	{"<PropsType>", `(:Props)?`},
}

var getReleasedModulePattern = sync.OnceValue(func() *regexp.Regexp {
	alternatives := make([]string, len(releasedModules))
	for i, module := range releasedModules {
		alternatives[i] = regexp.QuoteMeta(normalizeCode(module))
	}
	pattern := "^(" + strings.Join(alternatives, "|") + ")$"
	for _, part := range releasedParts {
		pattern = strings.ReplaceAll(pattern, part[0], part[1])
	}
	return regexp.MustCompile(pattern)
})

// isReleasedModule reports whether code is a module of the first release, unedited apart from formatting.
func isReleasedModule(code string) bool {
	return getReleasedModulePattern().MatchString(normalizeCode(code))
}
