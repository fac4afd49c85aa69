package browser

import (
	"strings"
	"testing"

	"github.com/chromedp/cdproto/network"
)

func TestPolicyBlocksSideEffects(t *testing.T) {
	const appURL = "https://www.shop.test/"
	// Each request is "METHOD resourceType URL [body]". The values list the modes that block it.
	for description, expected := range map[string]string{
		"GET Fetch https://www.shop.test/api/orders":                               "",
		"GET Image https://images.cdn.test/photo.jpg?w=200":                        "",
		"GET Image https://www.shop.test/icons/delete.svg":                         "",
		"GET Fetch https://api.shop.test/track/42":                                 "",
		"GET Document https://www.shop.test/blog/deleted-scenes":                   "",
		"POST Fetch https://auth.test/oauth/token":                                 "",
		"POST XHR https://www.shop.test/_rspack/lazy/trigger":                      "",
		"POST Fetch https://www.shop.test/api/session":                             "",
		`POST Fetch https://cms.test/graphql {"query":"query Posts { posts }"}`:    "",
		`POST Fetch https://www.shop.test/graphql {"query":"mutation { remove }"}`: "read-only",
		`POST Fetch https://www.shop.test/sql {"query":"drop table orders"}`:       "read-only",
		"DELETE XHR https://api.shop.test/orders":                                  "read-only",
		"POST Document https://www.shop.test/orders":                               "read-only",
		"POST Document https://login.test/saml":                                    "read-only",
		"GET Document https://www.shop.test/users/sign_out":                        "read-only",
		"GET Fetch https://www.shop.test/api?action=deleteAll":                     "read-only",
		"POST Ping https://www.shop.test/api/drafts":                               "read-only",
		"POST Fetch https://auth.test/signup":                                      "read-only scenario",
		"POST Fetch https://auth.test.other.test/oauth/token":                      "read-only scenario",
		"POST Ping http://localhost:9000/events":                                   "read-only scenario",
		"GET Image https://social.test/tr?id=1&ev=PageView":                        "read-only scenario",
		"GET Fetch https://analytics.test/g/collect?v=2":                           "read-only scenario",
		"POST CSPViolationReport https://reports.test/csp":                         "read-only scenario",
	} {
		fields := append(strings.SplitN(description, " ", 4), "")
		request := pageRequest{
			method: fields[0], resourceType: network.ResourceType(fields[1]), url: parseURL(fields[2]), body: []byte(fields[3]),
			isNavigation: fields[1] == "Document", pageURL: parseURL(appURL),
		}
		for _, mode := range []string{"read-only", "scenario"} {
			policy := requestPolicy{isReadOnly: mode == "read-only", allowedURLs: []string{"https://auth.test/oauth/", "/api/session"}}
			policy.beginNavigation(appURL)
			if isBlocked := policy.evaluate(request) != nil; isBlocked != strings.Contains(expected, mode) {
				t.Errorf("%s in %s mode: blocked is %v", description, mode, isBlocked)
			}
		}
	}
}

func TestPolicyAllowsOnlyTheOpenedURLWhileNavigationIsBlocked(t *testing.T) {
	policy := requestPolicy{isReadOnly: true}
	policy.beginNavigation("http://localhost/account/delete#top")
	policy.blocksNavigation = true
	for pageURL, expected := range map[string]bool{"http://localhost/account/delete": false, "http://localhost/search?q=1": true} {
		request := pageRequest{method: "GET", resourceType: network.ResourceTypeDocument, url: parseURL(pageURL), isNavigation: true, pageURL: policy.appURL}
		if isBlocked := policy.evaluate(request) != nil; isBlocked != expected {
			t.Errorf("%s: blocked is %v", pageURL, isBlocked)
		}
	}
}

func TestParseStorageStateRejectsOtherFilesWithoutQuotingThem(t *testing.T) {
	for _, text := range []string{"", "session=secret", `{"token": "secret"}`, `{"cookies": "secret"}`} {
		if _, err := ParseStorageState(text); err == nil || strings.Contains(err.Error(), "secret") {
			t.Errorf("%q: got %v", text, err)
		}
	}
}
