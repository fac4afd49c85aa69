package tools_test

import (
	"context"
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/example/hbwizard/internal/testutil/fixture"
)

const typedSecret = `a "synthetic" secret`

var questions = args{"questions": []args{
	{"id": "app", "prompt": "Which?", "options": []string{"web", "admin"}},
	{"id": "token", "prompt": "Paste the <token>", "sensitive": true},
}}

func postForm(t *testing.T, pageURL, host string, form url.Values) (int, string) {
	t.Helper()
	r, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, pageURL, strings.NewReader(form.Encode()))
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	r.Host = host
	response, err := http.DefaultClient.Do(r)
	if err != nil {
		return 0, ""
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(body)
}

// user submits every form and page, or declines all of them.
type user struct {
	t        *testing.T
	declines bool
}

func (u user) Elicit(_ context.Context, r mcp.ElicitationRequest) (*mcp.ElicitationResult, error) {
	result := &mcp.ElicitationResult{ElicitationResponse: mcp.ElicitationResponse{Action: "accept"}}
	switch {
	case u.declines:
		result.Action = "decline"
	case r.Params.Mode == "url":
		postForm(u.t, r.Params.URL, "", url.Values{"secret": {typedSecret}})
	case r.Params.RequestedSchema.(args)["properties"].(args)["token"] != nil:
		u.t.Error("a secret is asked for in a form")
	default:
		result.Content = args{"app": "admin"}
	}
	return result, nil
}

func TestAskThroughElicitation(t *testing.T) {
	bothModes := client.WithClientCapabilities(mcp.ClientCapabilities{Elicitation: &mcp.ElicitationCapability{Form: &struct{}{}, URL: &struct{}{}}})
	for name, protocol := range protocols {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			h := connectClient(t, newConfig(t, dir), protocol, bothModes, client.WithElicitationHandler(user{t: t}))
			answers := h.callTool("wizard_ask", questions, `"app":"admin"`, `"secretRef":"secret:`)["answers"].(args)
			h.callTool("set_env_values", args{"filePath": ".env", "values": args{"TOKEN": answers["token"]}})
			fixture.AssertContains(t, fixture.Read(dir, ".env")+fixture.Read(dir, ".gitignore"), "TOKEN='"+typedSecret+"'\n.env\n")
			h.callTool("check_env_keys", args{"filePath": ".env", "keys": []string{typedSecret}}, `"missing":["[redacted]"]`)

			connectClient(t, newConfig(t, dir), protocol, bothModes, client.WithElicitationHandler(user{t, true})).callTool("wizard_ask", questions, `"answers":{}`, "Do not ask again")
		})
	}
}

func TestAskWithoutElicitationGivesAOneTimePage(t *testing.T) {
	for _, protocol := range protocols {
		h := connectClient(t, newConfig(t, t.TempDir()), protocol)
		h.callTool("wizard_ask", args{"questions": questions["questions"].([]args)[:1]}, "Ask the user in chat")
		link := h.callTool("wizard_ask", questions, "Show the user each link")["links"].(args)["token"].(string)
		secret := url.Values{"secret": {typedSecret}}
		_, form := postForm(t, link, "", nil)
		fixture.AssertContains(t, form, "Paste the &lt;token&gt;", `type="password"`)
		otherHost, _ := postForm(t, link, "other.invalid", secret)
		otherPath, _ := postForm(t, link+"x", "", secret)
		first, _ := postForm(t, link, "", secret)
		second, _ := postForm(t, link, "", secret)
		if otherHost != 404 || otherPath != 404 || first != 200 || second != 404 {
			t.Errorf("statuses %d %d %d %d", otherHost, otherPath, first, second)
		}
		h.callTool("wizard_ask", questions, `"secretRef":"secret:`)
	}
}
