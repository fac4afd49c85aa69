package ingest

import (
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/textsearch"
	"github.com/example/hbwizard/pkg/security/secrets"
)

// Pattern is a kind of private value that its format identifies.
type Pattern string

// The patterns.
const (
	EmailPattern Pattern = "email"
	CardPattern  Pattern = "card"
	TokenPattern Pattern = "token"
)

var patternMatchers = []struct {
	pattern Pattern
	matches func(string) bool
}{{EmailPattern, containsEmail}, {CardPattern, containsCardNumber}, {TokenPattern, containsToken}}

var compileEmailPattern = textsearch.CompileLazily(`(?i)(//)?([\w.+-]+)@(?:[a-z\d-]+\.)+([a-z]{2,})\b`)

// roleMailboxes belong to an organization or are placeholders, so they identify nobody.
const roleMailboxes = "billing careers contact git hello help info jobs legal name no-reply noreply press privacy sales security support team you"

// fileExtensions distinguish a file name such as logo@2x.png from an email address.
const fileExtensions = "avif css gif jpeg jpg js json jsx map mjs png svelte svg ts tsx vue webp woff"

func containsEmail(text string) bool {
	return strings.Contains(text, "@") && slices.ContainsFunc(compileEmailPattern().FindAllStringSubmatch(strings.ToLower(text), -1), func(match []string) bool {
		isURLUserinfo := match[1] != ""
		return !isURLUserinfo && !slices.Contains(strings.Fields(roleMailboxes), match[2]) && !slices.Contains(strings.Fields(fileExtensions), match[3])
	})
}

// The lengths and groupings are those of the major card networks. A 13-digit timestamp has none of them.
var compileCardPattern = textsearch.CompileLazily(`(?:^|[^\w.-]|\D[.-])([2-6]\d{3}(?:[ -]?\d{4}){3}|3\d{3}[ -]?\d{6}[ -]?\d{4,5})(?:$|[^\w.-]|[.-]\D|[.-]$)`)

func containsCardNumber(text string) bool {
	const minCardLength = 14
	return len(text) >= minCardLength && strings.ContainsAny(text, "23456") &&
		slices.ContainsFunc(compileCardPattern().FindAllStringSubmatch(text, -1), func(match []string) bool { return hasLuhnChecksum(newSearchText(match[1]).normalized) })
}

// containsToken ignores the project key, which is a public browser token.
func containsToken(text string) bool {
	return slices.ContainsFunc(secrets.FindFormats(text), func(match secrets.Match) bool { return match.Kind != secrets.KindProjectKey })
}

func hasLuhnChecksum(digits string) bool {
	sum := 0
	for i := range len(digits) {
		digit := int(digits[len(digits)-1-i] - '0')
		if i%2 == 1 {
			digit = digit*2%10 + digit/5
		}
		sum += digit
	}
	return sum%10 == 0
}

// isAssetData reports whether a field is CSS, geometry or a resource reference, where the patterns match by chance.
func isAssetData(field Field) bool {
	if field.Element == nil {
		return false
	}
	return slices.Contains([]string{"style", "link", "script"}, field.Element.Tag) ||
		slices.Contains([]string{"style", "class", "d", "points", "transform", "viewBox"}, field.Attribute) || strings.HasPrefix(field.Text, "data:")
}
