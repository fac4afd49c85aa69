package observer

import (
	"bytes"
	"context"
	"fmt"
	"net"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/example/hbwizard/internal/lab/bundle"
)

const (
	updateInterval  = 200 * time.Millisecond
	shutdownTimeout = time.Second
)

// Server serves one bundle on loopback.
type Server struct {
	URL      string
	listener net.Listener
	server   *http.Server
	bundle   *bundle.Bundle
	closing  chan struct{}
	close    func()
}

// Listen binds port, or any free port for 0. Close the server when done, and before its bundle.
func Listen(port int) (*Server, error) {
	listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port))
	if err != nil {
		return nil, fmt.Errorf("serving the observer: %w; pass another --port, or none", err)
	}
	s := &Server{URL: "http://" + listener.Addr().String() + "/", listener: listener, closing: make(chan struct{})}
	s.server, s.close = &http.Server{ReadHeaderTimeout: 10 * time.Second}, sync.OnceFunc(s.shutDown)
	return s, nil
}

// ServeBundle starts to serve a bundle, whose run can be in progress.
func (s *Server) ServeBundle(b *bundle.Bundle) {
	s.bundle = b
	routes := http.NewServeMux()
	// The page is always rendered, so that no script from a bundle ever runs.
	routes.Handle("GET /{$}", s.newHandler("text/html; charset=utf-8", func(run bundle.Run, _ *http.Request) ([]byte, error) { return renderHTML(run, nil) }))
	routes.Handle("GET /screenshots/{name}", s.newHandler("image/png", func(run bundle.Run, r *http.Request) ([]byte, error) {
		if name := "screenshots/" + r.PathValue("name"); slices.Contains(run.ListScreenshots(), name) {
			return b.ReadFile(name)
		}
		return nil, http.ErrMissingFile
	}))
	routes.HandleFunc("GET /updates", s.streamUpdates)
	s.server.Handler = s.requireLoopbackHost(routes)
	go s.server.Serve(s.listener) //nolint:errcheck // it returns only when closed
}

func (s *Server) newHandler(contentType string, getBody func(bundle.Run, *http.Request) ([]byte, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var body []byte
		run, err := s.bundle.ReadRun()
		if err == nil {
			body, err = getBody(run, r)
		}
		if err != nil {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("Content-Type", contentType)
		_, _ = w.Write(body) // the client may have disconnected
	}
}

// streamUpdates sends the view as a server-sent event whenever it changes, and once more when the server closes.
func (s *Server) streamUpdates(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/event-stream")
	var sent []byte
	for isClosing := false; ; {
		run, err := s.bundle.ReadRun()
		if view, _ := encodeView(run); err == nil && !bytes.Equal(view, sent) {
			sent = view
			fmt.Fprintf(w, "data: %s\n\n", view)
			_ = http.NewResponseController(w).Flush() // the client may have disconnected
		}
		if isClosing || err == nil && run.Verdict != bundle.Unfinished {
			return
		}
		select {
		case <-time.After(updateInterval):
		case <-s.closing:
			isClosing = true
		case <-r.Context().Done():
			return
		}
	}
}

// requireLoopbackHost checks the Host header, to prevent DNS rebinding.
func (s *Server) requireLoopbackHost(next http.Handler) http.Handler {
	_, port, _ := net.SplitHostPort(s.listener.Addr().String())
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Host != "127.0.0.1:"+port && r.Host != "localhost:"+port {
			http.Error(w, "open "+s.URL, http.StatusForbidden)
			return
		}
		w.Header().Set("Cross-Origin-Resource-Policy", "same-origin")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("X-Frame-Options", "DENY")
		next.ServeHTTP(w, r)
	})
}

// Close sends the final state of the run to every open page, and stops the server. It is idempotent.
func (s *Server) Close() { s.close() }

func (s *Server) shutDown() {
	close(s.closing)
	ctx, cancel := context.WithTimeout(context.Background(), shutdownTimeout)
	defer cancel()
	if s.server.Shutdown(ctx) != nil {
		_ = s.server.Close()
	}
	s.listener.Close() // if ServeBundle was never called
}
