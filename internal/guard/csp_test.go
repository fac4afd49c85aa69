package guard

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/example/hbwizard/manifests"
)

func TestOnlyTheIngestionOriginMayBeAddedInAnyFormat(t *testing.T) {
	formats := []struct{ policy, directive, source string }{
		{"/*\n  Content-Security-Policy: %s\n", "%s%s; ", " %s"},
		{`<meta http-equiv="Content-Security-Policy" content="%s">`, "%s%s;", " %s"},
		{"const policy = `\r\n%s`;", "  %s%s;\r\n", " %s"},
		{"helmet({ directives: {\n%s} });", "%q: [\n%s],\n", "  %q,\n"},
	}
	names, sources := []string{"default-src", "script-src", "img-src", "connect-src"}, []string{"'self'", "data:", "https://cdn.invalid"}
	random := rand.New(rand.NewPCG(1, 1))
	for range 300 {
		format, target, sourceCount := formats[random.IntN(len(formats))], random.IntN(len(names)), 1+random.IntN(len(sources))
		build := func(added ...string) string {
			var directives strings.Builder
			for i, name := range names {
				list := sources[:sourceCount:sourceCount]
				if i == target {
					list = append(list, added...)
				}
				var value string
				for _, source := range list {
					value += fmt.Sprintf(format.source, source)
				}
				fmt.Fprintf(&directives, format.directive, name, value)
			}
			return fmt.Sprintf(format.policy, &directives)
		}
		for added, isAllowed := range map[string]bool{manifests.GetEnv().IngestionURL: true, "https://other.invalid": false, "*": false, "wss:": false} {
			if change := new(Guard).findWeakening(build(), build(added)); (change == "") != isAllowed {
				t.Fatalf("%s: got %q", build(added), change)
			}
		}
	}
}
