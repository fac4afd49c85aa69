//go:build e2e

package e2e

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"
)

type jsonObject = map[string]any

// newAuthBackends mocks the endpoints that the client libraries use. Any password signs in a@… as user-a and b@… as user-b.
func newAuthBackends() *http.ServeMux {
	mux := http.NewServeMux()
	for _, addBackend := range []func(*http.ServeMux){addSupabase, addFirebase, addAuth0, addBetterAuth, addClerk} {
		addBackend(mux)
	}
	return mux
}

func allowCORS(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Access-Control-Allow-Origin", cmp.Or(r.Header.Get("Origin"), "*"))
		w.Header().Set("Access-Control-Allow-Headers", r.Header.Get("Access-Control-Request-Headers"))
		if r.Method != http.MethodOptions {
			next.ServeHTTP(w, r)
		}
	})
}

func handleJSON(mux *http.ServeMux, pattern string, respond func(*http.Request) any) {
	mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(respond(r))
	})
}

// readField returns a field of a JSON body, or of a form.
func readField(r *http.Request, name string) string {
	if !strings.Contains(r.Header.Get("Content-Type"), "json") {
		return r.FormValue(name)
	}
	var body jsonObject
	_ = json.NewDecoder(r.Body).Decode(&body)
	return fmt.Sprint(body[name])
}

func newUser(email string) jsonObject { return jsonObject{"id": "user-" + email[:1], "email": email} }

// encodeToken returns a JWT whose signature is a placeholder. None of the libraries verifies it.
func encodeToken(algorithm, email string, claims jsonObject) string {
	claims["sub"], claims["email"], claims["iat"], claims["exp"] = newUser(email)["id"], email, time.Now().Unix(), time.Now().Add(time.Hour).Unix()
	payload, _ := json.Marshal(claims)
	encode := base64.RawURLEncoding.EncodeToString
	return encode([]byte(`{"alg":"`+algorithm+`","typ":"JWT"}`)) + "." + encode(payload) + "." + encode([]byte("signature"))
}

func readTokenEmail(token string) string {
	var claims struct{ Email string }
	payload, _ := base64.RawURLEncoding.DecodeString(strings.Split(token, ".")[1])
	_ = json.Unmarshal(payload, &claims)
	return claims.Email
}

func addSupabase(mux *http.ServeMux) {
	handleJSON(mux, "/auth/v1/token", func(r *http.Request) any {
		email := readField(r, "email")
		return jsonObject{"access_token": encodeToken("HS256", email, jsonObject{}), "token_type": "bearer", "expires_in": 3600, "refresh_token": "refresh", "user": newUser(email)}
	})
	handleJSON(mux, "/auth/v1/user", func(r *http.Request) any { return newUser(readTokenEmail(r.Header.Get("Authorization"))) })
	handleJSON(mux, "/auth/v1/logout", func(*http.Request) any { return jsonObject{} })
}

// addFirebase uses the paths of the Auth emulator.
func addFirebase(mux *http.ServeMux) {
	handleJSON(mux, "/identitytoolkit.googleapis.com/v1/accounts:signInWithPassword", func(r *http.Request) any {
		email := readField(r, "email")
		return jsonObject{"localId": newUser(email)["id"], "idToken": encodeToken("none", email, jsonObject{}), "refreshToken": "refresh", "expiresIn": "3600"}
	})
	handleJSON(mux, "/identitytoolkit.googleapis.com/v1/accounts:lookup", func(r *http.Request) any {
		email := readTokenEmail(readField(r, "idToken"))
		return jsonObject{"users": []jsonObject{{"localId": newUser(email)["id"], "email": email}}}
	})
}

// addAuth0 implements the authorization code flow. The code is the ID token.
func addAuth0(mux *http.ServeMux) {
	// The Next.js SDK rejects an IP address as its domain, so its fixture maps this one to the mock with customFetch.
	const serverIssuer = "https://tenant.example.com/"
	handleJSON(mux, "/.well-known/openid-configuration", func(r *http.Request) any {
		origin := "http://" + r.Host
		return jsonObject{"issuer": serverIssuer, "authorization_endpoint": origin + "/authorize", "token_endpoint": origin + "/oauth/token", "end_session_endpoint": origin + "/v2/logout"}
	})
	mux.HandleFunc("/authorize", func(w http.ResponseWriter, r *http.Request) {
		claims := jsonObject{"iss": "http://" + r.Host + "/", "aud": r.FormValue("client_id"), "nonce": r.FormValue("nonce")}
		if claims["aud"] == "server" {
			claims["iss"] = serverIssuer
		}
		query := url.Values{"code": {encodeToken("RS256", cmp.Or(r.FormValue("login_hint"), "-"), claims)}, "state": {r.FormValue("state")}}
		http.Redirect(w, r, r.FormValue("redirect_uri")+"?"+query.Encode(), http.StatusFound)
	})
	handleJSON(mux, "/oauth/token", func(r *http.Request) any {
		return jsonObject{"access_token": "access", "id_token": readField(r, "code"), "token_type": "Bearer", "expires_in": 3600}
	})
	mux.HandleFunc("/v2/logout", func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, cmp.Or(r.FormValue("returnTo"), r.FormValue("post_logout_redirect_uri")), http.StatusFound)
	})
}

func addBetterAuth(mux *http.ServeMux) {
	var session atomic.Pointer[jsonObject]
	handleJSON(mux, "/api/auth/sign-in/email", func(r *http.Request) any {
		session.Store(&jsonObject{"session": jsonObject{"id": "session"}, "user": newUser(readField(r, "email"))})
		return session.Load()
	})
	handleJSON(mux, "/api/auth/sign-out", func(*http.Request) any { session.Store(nil); return jsonObject{"success": true} })
	handleJSON(mux, "/api/auth/get-session", func(*http.Request) any { return session.Load() })
}

// addClerk mocks the Frontend API, behind the proxy path /clerk.
func addClerk(mux *http.ServeMux) {
	var currentSession atomic.Pointer[jsonObject]
	getClient := func() jsonObject {
		client := jsonObject{"object": "client", "id": "client", "sessions": []any{}}
		if session := currentSession.Load(); session != nil {
			client["sessions"], client["last_active_session_id"] = []any{session}, (*session)["id"]
		}
		return client
	}
	handle := func(pattern string, respond func(*http.Request) any) {
		handleJSON(mux, pattern, func(r *http.Request) any { return jsonObject{"response": respond(r), "client": getClient()} })
	}
	handleJSON(mux, "/clerk/v1/environment", func(*http.Request) any { return jsonObject{"object": "environment", "id": "environment"} })
	handle("/clerk/v1/client", func(*http.Request) any { return getClient() })
	handle("/clerk/v1/client/sign_ins", func(r *http.Request) any {
		email := r.FormValue("identifier")
		id := "session-" + email[:1]
		currentSession.Store(&jsonObject{
			"object": "session", "id": id, "status": "active", "expire_at": time.Now().Add(time.Hour).UnixMilli(), "user": newUser(email),
			"last_active_token": jsonObject{"object": "token", "jwt": encodeToken("RS256", email, jsonObject{"sid": id})},
		})
		return jsonObject{"object": "sign_in_attempt", "id": "attempt", "status": "complete", "created_session_id": id}
	})
	handle("/clerk/v1/client/sessions/{id}/touch", func(*http.Request) any { return currentSession.Load() })
	handleJSON(mux, "/clerk/v1/client/sessions/{id}/tokens", func(*http.Request) any {
		return (*cmp.Or(currentSession.Load(), &jsonObject{}))["last_active_token"]
	})
	handle("/clerk/v1/client/sessions", func(*http.Request) any { currentSession.Store(nil); return getClient() })
}
