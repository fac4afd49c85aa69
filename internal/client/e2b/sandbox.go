package e2b

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"net/url"
	"slices"
)

// envdURL is the sandbox's daemon, as RoundTrip addresses it.
const envdURL = "http://localhost:49983"

// Sandbox is a running sandbox. It is safe for concurrent use.
type Sandbox struct {
	ID string

	domain, envdToken, trafficToken string
	client                          *Client
}

// ListTokens returns the access tokens, for a redactor.
func (s *Sandbox) ListTokens() []string { return []string{s.envdToken, s.trafficToken} }

// RoundTrip sends a request to the port of its URL inside the sandbox. The URL's host is ignored.
func (s *Sandbox) RoundTrip(request *http.Request) (*http.Response, error) {
	port := cmp.Or(request.URL.Port(), "80")
	proxyURL, err := url.Parse(cmp.Or(s.client.settings.SandboxURL, "https://"+port+"-"+s.ID+"."+s.domain))
	if err != nil {
		return nil, err
	}
	request = request.Clone(request.Context())
	request.URL.Scheme, request.URL.Host, request.Host = proxyURL.Scheme, proxyURL.Host, ""
	request.Header.Set("E2b-Sandbox-Id", s.ID)
	request.Header.Set("E2b-Sandbox-Port", port)
	request.Header.Set("E2b-Traffic-Access-Token", s.trafficToken)
	return s.client.transport.RoundTrip(request)
}

func (s *Sandbox) postToEnvd(ctx context.Context, path string, header http.Header, body []byte) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, envdURL+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header = header
	header.Set("X-Access-Token", s.envdToken)
	return checkResponse(s.RoundTrip(request))
}

// WriteFile creates a file. A relative path starts at the user's home directory.
func (s *Sandbox) WriteFile(ctx context.Context, path string, data []byte) error {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	part, _ := form.CreateFormFile("file", path) // writes to a buffer cannot fail
	_, _ = part.Write(data)
	_ = form.Close()
	response, err := s.postToEnvd(ctx, "/files?"+url.Values{"path": {path}}.Encode(), http.Header{"Content-Type": {form.FormDataContentType()}}, body.Bytes())
	if err != nil {
		return fmt.Errorf("uploading %s: %w", path, err)
	}
	return response.Body.Close()
}

// Command is a program to run in a sandbox.
type Command struct {
	Argv []string
	Dir  string // a relative path starts at the user's home directory
	Env  map[string]string
}

// Run runs a command, and copies its stdout and stderr to output. If ctx is
// cancelled it returns, and the process continues until the sandbox is killed.
func (s *Sandbox) Run(ctx context.Context, command Command, output io.Writer) error {
	// The login shell sets PATH. It does not interpret the arguments.
	process := map[string]any{"cmd": "/bin/bash", "args": slices.Concat([]string{"-l", "-c", `exec "$@"`, "bash"}, command.Argv), "cwd": cmp.Or(command.Dir, "~"), "envs": command.Env}
	message, _ := json.Marshal(map[string]any{"process": process, "stdin": true}) // some servers exit at the end of stdin
	// Connect-Timeout-Ms is omitted, because it kills the process.
	header := http.Header{"Content-Type": {"application/connect+json"}, "Connect-Protocol-Version": {"1"}, "Keepalive-Ping-Interval": {"50"}}
	response, err := s.postToEnvd(ctx, "/process.Process/Start", header, append(binary.BigEndian.AppendUint32([]byte{0}, uint32(len(message))), message...))
	if err != nil {
		return err
	}
	defer response.Body.Close()
	return readProcessEvents(response.Body, output)
}

// processMessage is a frame of the Start stream. The server omits zero values.
type processMessage struct {
	Event struct {
		Data struct {
			Stdout []byte `json:"stdout"`
			Stderr []byte `json:"stderr"`
		} `json:"data"`
		End *struct {
			ExitCode int    `json:"exitCode"`
			Status   string `json:"status"`
		} `json:"end"`
	} `json:"event"`
	Error *struct {
		Message string `json:"message"`
	} `json:"error"`
}

// readProcessEvents reads Connect frames: a flag byte, a big-endian 32-bit length, and JSON.
func readProcessEvents(stream io.Reader, output io.Writer) error {
	for {
		var prefix [5]byte
		if _, err := io.ReadFull(stream, prefix[:]); err != nil {
			return fmt.Errorf("the connection to the sandbox ended before the process did: %w", err)
		}
		var message processMessage
		frame, err := io.ReadAll(io.LimitReader(stream, min(int64(binary.BigEndian.Uint32(prefix[1:])), maxResponseSize)))
		if err = cmp.Or(err, json.Unmarshal(frame, &message)); err != nil {
			return fmt.Errorf("reading the sandbox's process events: %w", err)
		}
		if _, err := output.Write(append(message.Event.Data.Stdout, message.Event.Data.Stderr...)); err != nil {
			return err
		}
		switch end := message.Event.End; {
		case message.Error != nil:
			return fmt.Errorf("the sandbox could not run the command: %s", message.Error.Message)
		case end != nil && end.ExitCode != 0:
			return errors.New(cmp.Or(end.Status, fmt.Sprint("exit status ", end.ExitCode)))
		case end != nil:
			return nil
		}
	}
}
