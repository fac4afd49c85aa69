package recipe_test

import (
	"strings"
	"testing"

	"github.com/example/hbwizard/internal/testutil/fixture"
	"github.com/example/hbwizard/pkg/acceptance/finding"
)

const authRoute = "app/api/auth/[...nextauth]/route.ts"

func newAuthJSApp(version, properties string) fixture.Project {
	return loadLibraryApp("auth/next-auth").Replace("package.json", `"next-auth": "latest"`, `"next-auth": "`+version+`"`).
		With(authRoute, "import NextAuth from \"next-auth\";\n\nexport const GET = NextAuth({\n  "+properties+",\n});\n")
}

func TestSessionCallbackIsAddedAndRemoved(t *testing.T) {
	for name, test := range map[string]struct{ version, properties, expectedID string }{
		"version 4":            {"4.24.15", "providers: [GitHub]", "token.sub"},
		"version 4, database":  {"4.24.15", "adapter, providers: [GitHub]", "user.id"},
		"other callbacks":      {"4.24.15", "providers: [GitHub], callbacks: { signIn: () => true }", "token.sub"},
		"version 5, adapter":   {"5.0.0-beta.30", `adapter, session: { strategy: "jwt" }, providers: [GitHub]`, "token.sub"},
		"version 5, passwords": {"5.0.0-beta.30", "providers: [Credentials({ authorize: () => ({ id: 1 }) })]", "token.sub"},
	} {
		t.Run(name, func(t *testing.T) {
			app := newAuthJSApp(test.version, test.properties)
			dir := app.WriteTempDir(t)
			runInstall(t, dir, useIdentify).expectSuccess("gains a session callback", "user: { ...session.user, id: "+test.expectedID+" },")
			runCheck(t, dir).expectSuccess()
			runUninstall(t, dir)
			assertFiles(t, dir, app.Files)
		})
	}
}

func TestUninstallKeepsASessionIDThatTheAppReads(t *testing.T) {
	dir := newAuthJSApp("4.24.15", "providers: [GitHub]").WriteTempDir(t)
	runInstall(t, dir, useIdentify).expectSuccess()
	fixture.WriteFiles(t, dir, "app/orders.ts", "export const listOrders = (session) => query(session.user.id);\n")
	assertContains(t, strings.Join(runUninstall(t, dir).Notes, "\n"), "stays, because app/orders.ts reads")
	assertContains(t, fixture.Read(dir, authRoute), "id: token.sub")
}

func TestMissingUserIDIsAWarningUntilItIsFixed(t *testing.T) {
	const loginFile = "server/api/login.post.ts"
	nuxt := loadLibraryApp("auth/nuxt-auth-utils")
	fixedRoute := newAuthJSApp("4.24.15", "providers, callbacks: { session({ session, user }) { session.user.id = user.id; return session; } }").Files[authRoute]
	for name, test := range map[string]struct {
		app             fixture.Project
		file, fixedText string
	}{
		"random OAuth ID":      {newAuthJSApp("5.0.0-beta.30", "providers: [GitHub]"), authRoute, fixedRoute},
		"session token leak":   {newAuthJSApp("5.0.0-beta.30", "adapter, providers: [GitHub]"), authRoute, fixedRoute},
		"spread config":        {newAuthJSApp("4.24.15", "...base, providers: [GitHub]"), authRoute, fixedRoute},
		"callback without ID":  {newAuthJSApp("4.24.15", "providers, callbacks: { session: ({ session, user }) => ({ ...session, role: user.role }) }"), authRoute, fixedRoute},
		"ID only in the token": {newAuthJSApp("4.24.15", "providers, callbacks: { jwt({ token, session, user }) { token.id = user.id; return token; } }"), authRoute, fixedRoute},
		"ignore comment":       {newAuthJSApp("4.24.15", "providers, callbacks"), "app/note.ts", "// humanbehavior-ignore identify\n"},
		"nuxt-auth-utils":      {nuxt.Replace(loginFile, "uid:", "name:"), loginFile, strings.Replace(nuxt.Files[loginFile], "uid:", "id:", 1)},
	} {
		t.Run(name, func(t *testing.T) {
			dir := test.app.WriteTempDir(t)
			assertNotContains(t, runInstall(t, dir, useIdentify).expectStatus(finding.NeedsAttention, "[user-id-missing]").text, "gains a session callback")
			runCheck(t, dir).expectStatus(finding.NeedsAttention, "[user-id-missing]", "humanbehavior-ignore identify")
			fixture.WriteFiles(t, dir, test.file, test.fixedText)
			runCheck(t, dir).expectSuccess()
		})
	}
}
