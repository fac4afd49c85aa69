package e2bmock

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httputil"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/example/hbwizard/internal/platform/process"
	"github.com/example/hbwizard/internal/testutil/fixture"
)

// GetRequests returns the headers of every request that reached the sandbox, and the bodies of its commands.
func (s *Sandbox) GetRequests() string {
	s.requestsMu.Lock()
	defer s.requestsMu.Unlock()
	return s.requests.String()
}

func (s *Sandbox) serveHTTP(w http.ResponseWriter, r *http.Request) {
	dump, _ := httputil.DumpRequest(r, r.URL.Path == "/process.Process/Start")
	s.requestsMu.Lock()
	s.requests.Write(dump)
	s.requestsMu.Unlock()
	switch port := r.Header.Get("E2b-Sandbox-Port"); {
	case port != "49983":
		s.proxyPort(w, r, port)
	case r.Header.Get("X-Access-Token") != s.EnvdToken:
		writeError(w, http.StatusUnauthorized, "Invalid access token")
	case r.Method == http.MethodPost && r.URL.Path == "/files":
		s.writeFile(w, r)
	case r.Method == http.MethodPost && r.URL.Path == "/process.Process/Start" && r.Header.Get("Content-Type") == "application/connect+json":
		s.runProcess(w, r)
	default:
		http.NotFound(w, r)
	}
}

func (s *Sandbox) proxyPort(w http.ResponseWriter, r *http.Request, port string) {
	if s.TrafficToken != "" && r.Header.Get("E2b-Traffic-Access-Token") != s.TrafficToken {
		writeError(w, http.StatusForbidden, "The traffic access token is missing or invalid")
		return
	}
	proxy := httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			r.Out.URL.Scheme, r.Out.URL.Host = "http", "localhost:"+port
			r.Out.Host = strings.ReplaceAll(cmp.Or(s.Network.MaskRequestHost, "${PORT}-"+s.ID+".e2b.invalid"), "${PORT}", port)
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, _ error) {
			writeError(w, http.StatusBadGateway, "The sandbox is running but port is not open")
		},
	}
	proxy.ServeHTTP(w, r)
}

// resolvePath maps a path to the sandbox's directory, which is its home directory.
func (s *Sandbox) resolvePath(path string) string {
	return filepath.Join(s.Dir, filepath.Clean("/"+strings.TrimPrefix(path, "~")))
}

func (s *Sandbox) writeFile(w http.ResponseWriter, r *http.Request) {
	path := s.resolvePath(r.URL.Query().Get("path"))
	file, _, err := r.FormFile("file")
	if err == nil {
		data, readErr := io.ReadAll(file)
		err = cmp.Or(readErr, os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, data, 0o666))
	}
	if err != nil {
		writeError(w, http.StatusBadRequest, err.Error())
		return
	}
	fixture.WriteJSON(w, http.StatusOK, []any{map[string]string{"name": filepath.Base(path), "path": path, "type": "file"}})
}

// frameWriter writes the frames of a Connect stream.
type frameWriter struct {
	mu       sync.Mutex
	response http.ResponseWriter
}

func (f *frameWriter) writeFrame(flags byte, message any) {
	f.mu.Lock()
	defer f.mu.Unlock()
	data, _ := json.Marshal(message)
	_, _ = f.response.Write(append(binary.BigEndian.AppendUint32([]byte{flags}, uint32(len(data))), data...)) // the process outlives its client
	_ = http.NewResponseController(f.response).Flush()
}

func (f *frameWriter) writeEvent(name string, event map[string]any) {
	f.writeFrame(0, map[string]any{"event": map[string]any{name: event}})
}

type outputWriter struct {
	frames *frameWriter
	name   string
	// started is closed after the start event, which must be the first.
	started chan struct{}
}

func (o outputWriter) Write(data []byte) (int, error) {
	<-o.started
	o.frames.writeEvent("data", map[string]any{o.name: data})
	return len(data), nil
}

func (s *Sandbox) runProcess(w http.ResponseWriter, r *http.Request) {
	const endOfStream = 2
	var request struct {
		Process struct {
			Cmd, Cwd string
			Args     []string
			Envs     map[string]string
		}
		Stdin *bool
	}
	body, _ := io.ReadAll(r.Body)
	w.Header().Set("Content-Type", "application/connect+json")
	frames, started := &frameWriter{response: w}, make(chan struct{})
	if len(body) < 5 || int(binary.BigEndian.Uint32(body[1:])) != len(body)-5 || json.Unmarshal(body[5:], &request) != nil {
		frames.writeFrame(endOfStream, map[string]any{"error": map[string]string{"code": "invalid_argument", "message": "invalid frame"}})
		return
	}
	s.processes.Add(1)
	defer s.processes.Done()
	cmd := process.NewCommand(s.ctx, s.resolvePath(request.Process.Cwd), append([]string{request.Process.Cmd}, request.Process.Args...)...)
	cmd.Stdout, cmd.Stderr = outputWriter{frames, "stdout", started}, outputWriter{frames, "stderr", started}
	cmd.Env = append([]string{"HOME=" + s.Dir, "TMPDIR=" + s.Dir, "PATH=" + os.Getenv("PATH")}, fixture.NoTelemetryVariables...)
	for name, value := range request.Process.Envs {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	if request.Stdin == nil || *request.Stdin {
		_, _ = cmd.StdinPipe() // it stays open until the process exits
	}
	if err := process.Start(cmd); err != nil {
		frames.writeFrame(endOfStream, map[string]any{"error": map[string]string{"code": "invalid_argument", "message": err.Error()}})
		return
	}
	frames.writeEvent("start", map[string]any{"pid": cmd.Process.Pid})
	frames.writeEvent("keepalive", map[string]any{})
	close(started)
	err := process.Wait(cmd)
	end := map[string]any{"exited": cmd.ProcessState.Exited(), "status": cmd.ProcessState.String()}
	if err != nil {
		end["exitCode"], end["error"] = cmd.ProcessState.ExitCode(), err.Error()
	}
	frames.writeEvent("end", end)
	frames.writeFrame(endOfStream, map[string]any{})
}
