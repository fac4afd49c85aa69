package secrets

import (
	_ "embed"
	"encoding/base64"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/example/hbwizard/internal/textsearch"
	"github.com/example/hbwizard/manifests"
)

var formatRules = []rule{
	{kind: KindProjectKey, keywords: []string{"hb_"}, compile: compileKeyPattern, isProbable: isProbableProjectKey},
	newRule(KindPrivateKey, "-----begin", `(?s)-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----.*?(?:-----END [A-Z ]*PRIVATE KEY(?: BLOCK)?-----|$)`, hasKeyMaterial),
	newRule("a provider's key", "sk- k_live_ k_test_ whsec_ ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- xox npm_ akia asia aiza",
		`\b(?:sk-[\w-]*[A-Za-z0-9]{20}[\w-]*|[sr]k_(?:live|test)_\w{10,}|whsec_[A-Za-z0-9+/]{24,}|gh[pousr]_\w{20,}|github_pat_\w{20,}|glpat-[\w-]{20,}|`+
			`xox[abprs]-[\w-]{10,}|npm_[A-Za-z0-9]{36}|A[KS]IA[A-Z0-9]{16}|AIza[\w-]{35})`, isPrivateValue),
	newRule("a JSON web token", "eyj", `\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*`, isPrivateValue),
	newRule("a bearer token", "bearer", `(?i)\bbearer +([\w.~+/=-]{16,})`, isPrivateToken),
	newRule("a registry token", "_auth :_password npmauth", `(?:\b_auth(?:Token)?|:_password|\bnpmAuth(?:Token|Ident)) *[=:] *([\w.~+/=:-]{8,})`, isPrivateToken),
	newRule("a password in a URL", "://", `://([^\s:/@"\\]*:[^\s/@"\\]+@)`, isProbableURLPassword),
}

var loadFormatRules = sync.OnceValue(func() ruleSet { return newRuleSet(formatRules) })

var compileKeyPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("(" + manifests.GetEnv().KeyPattern + ")") })

// HasProjectKey reports whether text contains a string in the format of a project key.
func HasProjectKey(text string) bool { return compileKeyPattern().MatchString(text) }

//go:generate go run ../../../scripts/secretrules v2.0.3 betterleaks.tsv
//go:embed betterleaks.tsv
var providerTable string

var loadProviderRules = sync.OnceValue(func() ruleSet {
	var rules []rule
	for line := range strings.Lines(providerTable) {
		if line[0] == '#' {
			continue
		}
		columns := strings.Split(strings.TrimRight(line, "\r\n"), "\t")
		minEntropy, _ := strconv.ParseFloat(columns[1], 64) // the table is generated
		rules = append(rules, newRule("a credential ("+columns[0]+")", columns[2], columns[3], func(text string, match Match) bool {
			value := text[match.Start:match.End]
			return computeEntropy(value) >= minEntropy && !isMadeOfWords(value) && isPrivateValue(text, match)
		}))
	}
	return newRuleSet(rules)
})

// isProbableProjectKey rejects a key that consists of placeholder words, as in hb_live_xxxx or hb_live_your_key_here.
func isProbableProjectKey(text string, match Match) bool {
	placeholderWords := strings.Fields("hb live dev test your my the own api project key token here goes example sample placeholder " +
		"replace change changeme me this with insert paste real actual dummy fake redacted todo yourkey yourapikey yourkeyhere")
	words := strings.FieldsFunc(strings.ToLower(text[match.Start:match.End]), func(r rune) bool { return r == '_' || r == '-' })
	return match.End-match.Start >= minTokenLength && slices.ContainsFunc(words, func(word string) bool {
		return strings.Trim(word, word[:1]) != "" && !slices.Contains(placeholderWords, word)
	})
}

var compileKeyMaterial = textsearch.CompileLazily(`BEGIN [A-Z ]*-----(?:[\s"'\x60+,]|\\+[nr]|[\w-]+: [^\n\\]*)*[A-Za-z0-9+/]{40}`)

// hasKeyMaterial rejects a PEM header that is only a string in a parser.
func hasKeyMaterial(text string, match Match) bool {
	return compileKeyMaterial().MatchString(text[match.Start:match.End])
}

func isPrivateValue(text string, match Match) bool {
	return !isPlaceholder(text[match.Start:match.End]) && !isPublicKey(text, match) && !isInEncodedData(text, match)
}

// isInEncodedData reports whether match is inside a long run of base64, such as an inlined image, which contains short prefixes by chance.
func isInEncodedData(text string, match Match) bool {
	const minRunLength = 100
	isOtherByte := func(b byte) bool { return !isLetter(b) && !isDigit(b) && b != '+' && b != '/' }
	return match.Start >= minRunLength && !hasByte(text[match.Start-minRunLength:match.Start], isOtherByte)
}

func isPrivateToken(text string, match Match) bool {
	return isRandomToken(text[match.Start:match.End]) && isPrivateValue(text, match)
}

// isPublicKey reports whether the provider intends the key for browser code.
func isPublicKey(text string, match Match) bool {
	value := text[match.Start:match.End]
	if parts := strings.Split(value, "."); len(parts) == 3 && strings.HasPrefix(value, "eyJ") {
		claims, _ := base64.RawURLEncoding.DecodeString(parts[1])
		return strings.Contains(strings.ReplaceAll(string(claims), " ", ""), `"role":"anon"`) // Supabase
	}
	// A Google API key is public in a Firebase config or a Maps URL, and private for Gemini.
	const contextLength = 400
	context := text[max(0, match.Start-contextLength):min(len(text), match.End+contextLength)]
	return textsearch.HasAnyPrefix(value, "pk_", "pk.", "phc_", "sb_publishable_") ||
		strings.HasPrefix(value, "AIza") && textsearch.ContainsAny(textsearch.LowerASCII(context), "firebase", "authdomain", "maps") ||
		len(value) == 32 && textsearch.ContainsAny(context, "algolia:", "docsearch") && strings.Contains(context, "indexName") // a documentation site's search key
}

// isProbableURLPassword rejects templates, and the default passwords of local services.
func isProbableURLPassword(text string, match Match) bool {
	user, password, _ := strings.Cut(text[match.Start:match.End-1], ":")
	host := text[match.End:]
	if end := strings.IndexAny(host, ":/?\"'` \r\n"); end >= 0 {
		host = host[:end]
	}
	if !strings.Contains(host, ".") || host == "127.0.0.1" {
		return password != user && isProbablePassword(password)
	}
	return len(password) >= 6 && password != user && !isPlaceholder(password) && !isDefaultPassword(password)
}
