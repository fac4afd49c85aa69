package framework_test

import (
	"strings"
	"testing"

	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/repo/project"
	"github.com/example/hbwizard/internal/testutil/fixture"
)

func TestListStaticRoutesOmitsParametersAndLayouts(t *testing.T) {
	for _, c := range []struct{ dependency, files, expected string }{
		{"next", "app/page.tsx app/layout.tsx app/(shop)/cart/page.tsx app/u/[id]/page.tsx app/@modal/x/page.tsx app/_lib/page.tsx pages/old/index.js pages/_app.js pages/api/a.js pages/404.js", "/ /cart /old"},
		{"nuxt", "pages/index.vue pages/account/billing.vue pages/[slug].vue", "/ /account/billing"},
		{"@sveltejs/kit", "src/routes/+page.svelte src/routes/(app)/team/+page@.svelte src/routes/team/+layout.svelte src/routes/[[lang]]/+page.svelte", "/ /team"},
		{"astro", "src/pages/index.astro src/pages/blog/first.md src/pages/rss.xml.ts", "/ /blog/first"},
		{"@react-router/dev", "app/root.tsx app/routes/_index.tsx app/routes/_auth.login.tsx app/routes/a_.b/route.tsx app/routes/u.$id.tsx", "/ /a/b /login"},
	} {
		files := fixture.Project{}.With("package.json", `{"dependencies": {"`+c.dependency+`": "latest"}}`)
		for file := range strings.FieldsSeq(c.files) {
			files = files.With(file, "\n")
		}
		repo, err := project.Open(files.WriteTempDir(t))
		if err != nil {
			t.Fatal(err)
		}
		app, err := framework.Select(repo, framework.Selector{})
		if err != nil {
			t.Fatal(c.dependency, err)
		}
		if actual := strings.Join(app.ListStaticRoutes(repo), " "); actual != c.expected {
			t.Errorf("%s: got %q, expected %q", c.dependency, actual, c.expected)
		}
	}
}
