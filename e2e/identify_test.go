//go:build e2e

package e2e

import (
	"encoding/json"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/example/hbwizard/internal/verify/ingest"
)

// identity is the body of the SDK's identify request.
type identity struct {
	EndUserID  string            `json:"userId"`
	SessionID  string            `json:"sessionId"`
	Attributes map[string]string `json:"userAttributes"`
}

// waitForIdentity returns the first identify request for userID after startTime.
func (v visitor) waitForIdentity(userID string, startTime time.Time) (sent identity) {
	v.t.Helper()
	v.waitUntil(userID+" is identified", func() bool {
		return slices.ContainsFunc(v.GetObservations().SDKRequests, func(request ingest.Request) bool {
			sent = identity{}
			return request.Endpoint == "user" && request.Time.After(startTime) && json.Unmarshal(request.Body, &sent) == nil && sent.Attributes["id"] == userID
		})
	})
	if !maps.Equal(sent.Attributes, map[string]string{"id": userID}) {
		v.t.Errorf("the attributes are %v, expected only the ID", sent.Attributes)
	}
	return sent
}

func (v visitor) waitForUser(userID string) {
	v.t.Helper()
	v.waitUntil("the page shows "+userID, func() bool {
		shown, _ := v.Evaluate[string]("document.querySelector('#user')?.textContent ?? ''")
		return shown == userID
	})
}

// switchUser clicks a button of the fixture, and waits until the page shows userID. It returns the time of the click.
func (v visitor) switchUser(selector, userID string) time.Time {
	v.t.Helper()
	clickTime := time.Now()
	v.clickElement(selector)
	v.waitForUser(userID)
	return clickTime
}

// The client libraries are real, and so are the servers of Auth.js, nuxt-auth-utils, and Better Auth in Next.js.
// newAuthBackends mocks the other servers.
func TestAuthLibrariesIdentifyUsers(t *testing.T) {
	t.Parallel()
	launched := launchOfflineBrowser(t)
	for _, app := range listLibraryApps("auth/*") {
		t.Run(app.Name, func(t *testing.T) {
			// This file makes the install gate on Cookiebot, whose global the test sets.
			url := serveLibraryApp(t, app.With("cookiebot.js", "window.Cookiebot.show();\n"), "--identify")
			v := newVisitor(t, launched, url, cookiebotScript)
			v.waitForUser("nobody")
			startTime := v.switchUser("#sign-in-a", "user-a")
			v.assertSDKIsAbsent("after a sign-in without consent", 0)

			if _, err := v.Evaluate[bool]("localStorage.choice = 1; " + cookiebotScript + "dispatchEvent(new Event('CookiebotOnAccept'))"); err != nil {
				t.Fatal(err)
			}
			first := v.waitForIdentity("user-a", startTime)

			startTime = time.Now()
			v.loadPage()
			if restored := v.waitForIdentity("user-a", startTime); restored.EndUserID != first.EndUserID || restored.SessionID != first.SessionID {
				t.Errorf("the restored session is %+v, expected %+v", restored, first)
			}

			v.waitForUser("user-a")
			v.switchUser("#sign-out", "nobody")
			v.waitUntil("a new anonymous user starts", func() bool { id := v.getEndUserID(); return id != "" && id != first.EndUserID })
			second := v.waitForIdentity("user-b", v.switchUser("#sign-in-b", "user-b"))
			third := v.waitForIdentity("user-a", v.switchUser("#sign-in-a", "user-a"))
			for _, pair := range [][2]identity{{first, second}, {second, third}} {
				if pair[0].EndUserID == pair[1].EndUserID || pair[0].SessionID == pair[1].SessionID {
					t.Errorf("two users share an ID: %+v", pair)
				}
			}
			for _, request := range v.GetObservations().SDKRequests {
				assertNotContains(t, string(request.Body), "@example.com")
			}
		})
	}
}

// cookiebotScript restores the consent that the test grants.
const cookiebotScript = "if (localStorage.choice) window.Cookiebot = { hasResponse: true, consent: { statistics: true } };"
