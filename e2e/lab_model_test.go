//go:build e2e

package e2e

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/example/hbwizard/internal/testutil/fixture"
)

const goalScenario = "version: 1\ngoal: Become a member.\nsuccess: [{ text: 'Welcome, Kim', selectorVisible: output }]"

// newPersonaModel gives the replies in order, then repeats the last. In their arguments <name> represents that element's ref.
func newPersonaModel(t *testing.T, replies ...fixture.Turn) *fixture.Model {
	var asked atomic.Int64
	element := regexp.MustCompile(`"ref":(\d+),"role":"\w+","name":"([^"]+)"`)
	next := fixture.Turn{Compute: func(request string) fixture.Turn {
		reply := replies[min(int(asked.Add(1)), len(replies))-1]
		for _, match := range element.FindAllStringSubmatch(strings.ReplaceAll(request, `\"`, `"`), -1) {
			reply.Raw = strings.ReplaceAll(reply.Raw, "<"+match[2]+">", match[1])
		}
		return reply
	}}
	return fixture.NewModel(t, slices.Repeat([]fixture.Turn{next}, 20)...)
}

func createModelLab(t *testing.T, model *fixture.Model, limits string) string {
	t.Helper()
	return newLabProject(desktopOnly+"subject: { env: [LAB_PASSWORD] }\nmodel: { name: scripted, baseUrl: '"+model.URL+"', "+limits+" }", goalScenario).WriteTempDir(t)
}

func TestLabModelPersonaReachesItsGoal(t *testing.T) {
	t.Parallel()
	model := newPersonaModel(t,
		fixture.Turn{Status: 503},
		fixture.Turn{Tool: "fill", Raw: `{"ref": <Name>, "text": "Kim", "remark": "It expects my name."}`},
		fixture.Turn{Tool: "fill", Raw: `{"ref": <Password>, "variable": "HOME"}`},
		fixture.Turn{Tool: "fill", Raw: `{"ref": <Password>, "variable": "LAB_PASSWORD"}`},
		fixture.Turn{Tool: "click", Raw: `{"ref": <Join>}`})
	dir := createModelLab(t, model, "maxTurns: 9, price: { input: 2, output: 10, asOf: 2027-01-01 }")
	result := runShop(t, dir, "pass", "--app-url", startShop(t, formatInitScript(startUnreachedCollector(t), "")))
	assertContains(t, result.Summary, "4 turns", "$0.0120", "1 private value stayed private")
	assertContains(t, readLatestRun(dir), "It expects my name.", `Click button \"Join\"`)
	page := openTab(t, launchBrowser(t), laptop, "file://"+filepath.Join(dir, result.Observer))
	page.waitForText(".card", "4 model turns")
	page.click(".card")
	page.waitForText(selectedStep, "The success rule is met")
	page.waitForText("q", "It expects my name.")
	page.waitForText(".details", "Become a member.")
	page.assertRendered("lab-model")
	seen := model.JoinRequests()
	assertContains(t, seen, "Become a member.", "first or second dead end", "data:image/png;base64,", "no such value", `"tool_call_id":"call_1"`)
	assertNotContains(t, seen, "c0rrect", "Welcome, Kim")
}

func TestLabModelPersonaPassesOnlyOnEvidence(t *testing.T) {
	type replies = []fixture.Turn
	scroll := fixture.Turn{Tool: "scroll", Raw: `{"toward": "down"}`}
	for _, c := range []struct {
		name, limits, verdict, reason string
		requests                      int
		script                        replies
	}{
		{"claim", "maxTurns: 9", "fail", "goal-not-observed", 1, replies{{Tool: "done"}}},
		{"quit", "maxTurns: 9", "fail", "gave-up", 1, replies{{Tool: "give_up", Raw: `{"remark": "Too hard."}`}}},
		{"turns", "maxTurns: 2", "fail", "cap-reached", 2, replies{scroll}},
		{"spend", "maxUsd: 0.005, price: { input: 2, output: 10, asOf: 2027-01-01 }", "fail", "cap-reached", 2, replies{scroll}},
		{"invalid replies", "maxTurns: 9", "incomplete", "model-error", 3, replies{{}, {Tool: "click", Raw: "{"}, {Tool: "fly"}}},
		{"unauthorized", "maxTurns: 9", "incomplete", "model-error", 1, replies{{Status: 401}}},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			model := newPersonaModel(t, c.script...)
			lane := runShop(t, createModelLab(t, model, c.limits), c.verdict, "--app-url", startShop(t, "")).Lanes[0]
			assertReason(t, lane, c.reason)
			assertNotContains(t, lane.Message, "api_error", "message: scripted")
			if requests := len(model.ListRequests()); requests != c.requests {
				t.Errorf("%d requests, expected %d", requests, c.requests)
			}
		})
	}
}
