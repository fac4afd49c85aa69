// Package tools is the wizard's MCP server: thin adapters over the functions that the CLI uses.
package tools

import (
	"context"
	_ "embed"
	"errors"
	"io"
	"log"
	"os"
	"sync"
	"sync/atomic"

	"github.com/mark3labs/mcp-go/server"
	"golang.org/x/sync/semaphore"

	"github.com/example/hbwizard/internal/client/dashboard"
	"github.com/example/hbwizard/internal/config"
	"github.com/example/hbwizard/internal/install"
	"github.com/example/hbwizard/internal/mcpspec"
	"github.com/example/hbwizard/pkg/security"
	"github.com/example/hbwizard/pkg/security/redact"
)

//go:embed instructions.md
var instructions string

// maxConcurrentCalls exceeds mcp-go's default of 5, because a call that waits for the write lock or the user occupies a worker.
const maxConcurrentCalls = 100

// Config configures a server. Its fields correspond to the flags of `wizard mcp serve`.
type Config struct {
	Version string
	Drive   bool   // serve the tools that drive the wizard's screens
	Dir     string // the project; empty for the client's root, else the working directory
	App     string // the root of the selected app, if any
	RunFile string // set by a wizard that starts the server for its own agent

	Local, SkipDeps, NoOpen, NoTelemetry, Identify         bool
	APIKeyFile, IngestionURL, DashboardURL, PackageManager string
	Privacy, Consent, Record                               string

	// Getenv supplies the wizard's environment variables. It defaults to os.Getenv.
	Getenv func(name string) string
}

// session is the state that the tools of one server share.
type session struct {
	mcpServer *server.MCPServer
	options   Config
	env       config.Environment
	dashboard *dashboard.Client
	journalID string // of the parent process's run, if there is one
	vault     security.Vault
	redactor  redact.Redactor

	writeLock        *semaphore.Weighted // serializes the calls that modify files; a call can be cancelled while it waits
	selectedApps     sync.Map            // the root of the selected app, by project directory
	hasRootsTimedOut atomic.Bool

	sessionMu        sync.Mutex // guards the fields below it, up to background
	credentialsByRef map[string]credentials
	defaultKeyRef    string
	signIn           *signIn
	pages            map[string]*secretPage
	drivenApps       []*drivenApp

	background context.Context // for work that outlives a call
}

// Serve serves MCP on in and out until in ends or ctx is cancelled. It writes errors to diagnostics.
func Serve(ctx context.Context, options Config, in io.Reader, out, diagnostics io.Writer) error {
	s, err := newSession(options)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(redact.NewContext(ctx, &s.redactor))
	defer s.closeDrivenApps()
	defer cancel()
	s.background = ctx
	logger := log.New(diagnostics, "", 0)
	s.registerTools(logger)
	stdio := server.NewStdioServer(s.mcpServer)
	stdio.SetErrorLogger(logger)
	server.WithWorkerPoolSize(maxConcurrentCalls)(stdio)
	if err := stdio.Listen(ctx, in, cancellationFilter{out}); !errors.Is(err, context.Canceled) {
		return err
	}
	return nil
}

func newSession(options Config) (s *session, err error) {
	if options.Getenv == nil {
		options.Getenv = os.Getenv
	}
	s = &session{
		options: options, env: config.Load(options.Getenv), dashboard: &dashboard.Client{},
		writeLock: semaphore.NewWeighted(1), credentialsByRef: map[string]credentials{}, pages: map[string]*secretPage{},
	}
	initial := credentials{account: install.Account{NoTelemetry: options.NoTelemetry || s.env.NoTelemetry, WizardVersion: options.Version}}
	initial.settings, s.dashboard.Dashboard, err = s.env.Resolve(config.Flags{
		Local: options.Local, SkipDeps: options.SkipDeps, APIKeyFile: options.APIKeyFile,
		IngestionURL: options.IngestionURL, DashboardURL: options.DashboardURL, PackageManager: options.PackageManager,
		Privacy: options.Privacy, Consent: options.Consent, Record: options.Record, Identify: options.Identify,
	})
	if err == nil && options.RunFile != "" {
		var run config.RunConfig
		run, err = config.ReadRunConfig(options.RunFile)
		s.options.Dir, s.options.App, initial.settings, s.journalID = run.Dir, run.App, run.Settings, run.Journal
	}
	s.redactor.AddSecrets(s.env.ListSecrets()...)
	s.addCredentials(initial)
	return s, err
}

func (s *session) registerTools(logger *log.Logger) {
	hooks := &server.Hooks{}
	hooks.AddBeforeCallTool(normalizeArguments)
	options := []server.ServerOption{
		server.WithHooks(hooks), server.WithToolCapabilities(false), server.WithInputSchemaValidation(), server.WithOutputSchemaValidation(),
	}
	isStandalone := !s.options.Drive && s.journalID == ""
	if isStandalone {
		options = append(options, server.WithInstructions(instructions))
	}
	s.mcpServer = server.NewMCPServer(mcpspec.ServerName, s.options.Version, options...)
	for _, t := range s.listTools() {
		if t.usesProject && isStandalone {
			t.addDirectoryArgument()
		}
		s.mcpServer.AddTool(t.Tool, s.newHandler(t, logger))
	}
	if isStandalone {
		s.addPromptAndResources()
	}
}

// closeDrivenApps waits for the flows that calls left running, and removes their scratch copies.
func (s *session) closeDrivenApps() {
	s.sessionMu.Lock()
	defer s.sessionMu.Unlock()
	for _, app := range s.drivenApps {
		app.close()
	}
}
