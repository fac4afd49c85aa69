// Package e2bmock is a mock of E2B on loopback. A sandbox is a temporary directory, and its commands run on the local host.
package e2bmock

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/example/hbwizard/internal/config"
	"github.com/example/hbwizard/internal/testutil/fixture"
)

// APIKey is the only key that the mock accepts.
const APIKey = "e2b_0123456789abcdef0123456789abcdef01234567"

// Server is the control API, the port proxy and envd.
type Server struct {
	URL string
	// Intercept, if set, handles every request of the control API. It can call next to reach the mock.
	Intercept func(w http.ResponseWriter, r *http.Request, next http.Handler)

	mu        sync.Mutex
	sandboxes []*Sandbox
}

// CreateRequest is the body that created a sandbox.
type CreateRequest struct {
	Template string            `json:"templateID"`
	Timeout  int               `json:"timeout"`
	Metadata map[string]string `json:"metadata"`
	Network  struct {
		AllowPublicTraffic *bool  `json:"allowPublicTraffic"`
		MaskRequestHost    string `json:"maskRequestHost"`
	} `json:"network"`
}

// Sandbox is a sandbox that the mock created. Its directory remains until the test ends.
type Sandbox struct {
	CreateRequest
	ID, Dir, EnvdToken, TrafficToken string

	ctx       context.Context
	kill      context.CancelFunc
	processes sync.WaitGroup

	requestsMu sync.Mutex
	requests   strings.Builder
}

// Start serves the mock until the test ends.
func Start(t testing.TB) *Server {
	s := &Server{}
	server := httptest.NewServer(s)
	s.URL = server.URL
	t.Cleanup(func() {
		for _, sandbox := range s.ListSandboxes() {
			sandbox.kill()
			sandbox.processes.Wait()
			_ = os.RemoveAll(sandbox.Dir)
		}
		server.Close()
	})
	return s
}

// GetSettings returns the settings that direct a client to the mock.
func (s *Server) GetSettings() config.E2B {
	return config.E2B{APIKey: APIKey, APIURL: s.URL, SandboxURL: s.URL}
}

// ListVariables returns GetSettings as NAME=value.
func (s *Server) ListVariables() []string {
	return []string{"E2B_API_KEY=" + APIKey, "E2B_API_URL=" + s.URL, "E2B_SANDBOX_URL=" + s.URL}
}

// ListSandboxes returns every sandbox that was created.
func (s *Server) ListSandboxes() []*Sandbox {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.sandboxes)
}

// ListRunning returns the sandboxes that are neither killed nor expired.
func (s *Server) ListRunning() []*Sandbox {
	return slices.DeleteFunc(s.ListSandboxes(), func(sandbox *Sandbox) bool { return sandbox.ctx.Err() != nil })
}

func (s *Server) findRunning(id string) *Sandbox {
	for _, sandbox := range s.ListRunning() {
		if sandbox.ID == id {
			return sandbox
		}
	}
	return nil
}

func writeError(w http.ResponseWriter, status int, message string) {
	fixture.WriteJSON(w, status, map[string]any{"code": status, "message": message})
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	routes := http.NewServeMux()
	routes.HandleFunc("POST /v2/sandboxes", s.createSandbox)
	routes.HandleFunc("GET /v2/sandboxes", s.listPage)
	routes.HandleFunc("DELETE /sandboxes/{id}", s.killSandbox)
	id := r.Header.Get("E2b-Sandbox-Id")
	switch sandbox := s.findRunning(id); {
	case sandbox != nil:
		sandbox.serveHTTP(w, r)
	case id != "":
		writeError(w, http.StatusBadGateway, "The sandbox was not found")
	case r.Header.Get("X-API-Key") != APIKey:
		writeError(w, http.StatusUnauthorized, "Invalid API key")
	case s.Intercept != nil:
		s.Intercept(w, r, routes)
	default:
		routes.ServeHTTP(w, r)
	}
}

func (s *Server) createSandbox(w http.ResponseWriter, r *http.Request) {
	sandbox := &Sandbox{Timeout: 300, ID: strings.ToLower(rand.Text()), EnvdToken: rand.Text()}
	if err := json.NewDecoder(r.Body).Decode(&sandbox.CreateRequest); err != nil || sandbox.Template == "" || sandbox.Timeout > 3600 {
		writeError(w, http.StatusBadRequest, "templateID is required, and timeout cannot be greater than 1 hour")
		return
	}
	var err error
	if sandbox.Dir, err = os.MkdirTemp("", "e2b-"); err == nil { // a short path, because Chrome puts a socket in it
		err = os.WriteFile(sandbox.Dir+"/.profile", fmt.Appendf(nil, "export PATH=%q\n", os.Getenv("PATH")), 0o600)
	}
	if err != nil {
		writeError(w, http.StatusInternalServerError, err.Error())
		return
	}
	response := map[string]any{"sandboxID": sandbox.ID, "templateID": sandbox.Template, "clientID": "mock", "envdVersion": "0.5.0", "envdAccessToken": sandbox.EnvdToken, "trafficAccessToken": nil, "domain": nil}
	if isPublic := sandbox.Network.AllowPublicTraffic; isPublic != nil && !*isPublic {
		sandbox.TrafficToken = rand.Text()
		response["trafficAccessToken"] = sandbox.TrafficToken
	}
	sandbox.ctx, sandbox.kill = context.WithTimeout(context.Background(), time.Duration(sandbox.Timeout)*time.Second)
	s.mu.Lock()
	s.sandboxes = append(s.sandboxes, sandbox)
	s.mu.Unlock()
	fixture.WriteJSON(w, http.StatusCreated, response)
}

// listPage returns one sandbox per page.
func (s *Server) listPage(w http.ResponseWriter, r *http.Request) {
	filter, _ := url.ParseQuery(r.URL.Query().Get("metadata"))
	matches := s.ListRunning()
	for key := range filter {
		matches = slices.DeleteFunc(matches, func(sandbox *Sandbox) bool { return sandbox.Metadata[key] != filter.Get(key) })
	}
	index, _ := strconv.Atoi(r.URL.Query().Get("nextToken"))
	page := []any{}
	if index < len(matches) {
		page = append(page, map[string]any{"sandboxID": matches[index].ID, "templateID": matches[index].Template, "metadata": matches[index].Metadata, "state": "running"})
	}
	if index+1 < len(matches) {
		w.Header().Set("X-Next-Token", strconv.Itoa(index+1))
	}
	fixture.WriteJSON(w, http.StatusOK, page)
}

func (s *Server) killSandbox(w http.ResponseWriter, r *http.Request) {
	sandbox := s.findRunning(r.PathValue("id"))
	if sandbox == nil {
		writeError(w, http.StatusNotFound, "The sandbox was not found")
		return
	}
	sandbox.kill()
	w.WriteHeader(http.StatusNoContent)
}
