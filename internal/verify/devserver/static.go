package devserver

import (
	"io/fs"
	"net"
	"net/http"
	"os"
	"path"
	"strings"
)

// serveDirectory serves a static site on loopback.
func serveDirectory(dir string) (*Server, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	files := os.DirFS(dir)
	server := &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name := resolveStaticFile(files, r.URL.Path, strings.Contains(r.Header.Get("Accept"), "text/html"))
		if name == "" || r.Host != listener.Addr().String() { // another Host header is DNS rebinding
			http.NotFound(w, r)
			return
		}
		http.ServeFileFS(w, r, files, name)
	})}
	go server.Serve(listener) //nolint:errcheck // it always returns an error, at Close
	return &Server{URL: "http://" + listener.Addr().String() + "/", stop: func() { _ = server.Close() }}, nil
}

// resolveStaticFile returns the file for a URL path as static hosts do, or "". The directory may be a project's root, so dotfiles are not served.
func resolveStaticFile(files fs.FS, urlPath string, isPageRequest bool) string {
	if urlPath = path.Clean("/" + urlPath); strings.Contains(urlPath, "/.") {
		return ""
	}
	name := urlPath[1:]
	candidates := []string{name, path.Join(name, "index.html"), name + ".html"}
	if isPageRequest {
		candidates = append(candidates, "index.html") // a client-side route
	} else {
		for remainder := name; strings.Contains(remainder, "/"); { // the app may be built for a base path
			_, remainder, _ = strings.Cut(remainder, "/")
			candidates = append(candidates, remainder)
		}
	}
	for _, candidate := range candidates {
		if info, err := fs.Stat(files, candidate); err == nil && !info.IsDir() {
			return candidate
		}
	}
	return ""
}
