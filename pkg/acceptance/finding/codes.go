package finding

// Code identifies a kind of finding. Codes are stable; messages may change.
type Code string

// The finding codes.
const (
	UnsupportedProject     Code = "unsupported-project"
	MissingDependency      Code = "missing-dependency"
	MissingInit            Code = "missing-init"
	BadInitSignature       Code = "bad-init-signature"
	UnresolvedSDKImport    Code = "unresolved-sdk-import"
	ServerSideInit         Code = "server-side-init"
	MissingClientDirective Code = "missing-client-directive"
	ManifestViolation      Code = "manifest-violation"
	EnvNotExposed          Code = "env-not-exposed"
	MissingEnv             Code = "missing-env"
	HardcodedKey           Code = "hardcoded-key"
	SyntaxError            Code = "syntax-error"
	InvalidEnvValue        Code = "invalid-env-value"
	DistMissingSDK         Code = "dist-missing-sdk"
	DistMissingKey         Code = "dist-missing-key"

	InitNotReachable   Code = "init-not-reachable"
	IngestionNotServed Code = "ingestion-not-served"
	CSPBlocksIngest    Code = "csp-blocks-ingest"
	FailedProjectCheck Code = "failed-project-check"
	ConsentNotGated    Code = "consent-not-gated"
	DeployEnvMissing   Code = "deploy-env-missing"
	InvalidSDKCall     Code = "invalid-sdk-call"
	VisibilityFirst    Code = "visibility-first"
	UserIDMissing      Code = "user-id-missing"

	NotInstalled       Code = "dependency-not-installed"
	InitDuplicated     Code = "init-duplicated"
	InitOnOnePage      Code = "init-on-one-page"
	UnusedInit         Code = "unused-init"
	CommittedKey       Code = "committed-key"
	EnvReminder        Code = "env-reminder"
	ProjectCheckNote   Code = "project-check"
	PrivacyUnprotected Code = "privacy-unprotected"
	Undecided          Code = "undecided"
)

// Rule describes a code.
type Rule struct {
	Code     Code
	Severity Severity
	Summary  string
}

// ListRules lists every code.
func ListRules() []Rule {
	return []Rule{
		{UnsupportedProject, Error, "There is no browser app that the wizard can check."},
		{MissingDependency, Error, "No package.json declares the SDK."},
		{MissingInit, Error, "The app has no init call."},
		{BadInitSignature, Error, "The SDK is initialized with arguments that it rejects or ignores."},
		{UnresolvedSDKImport, Error, "The build or the browser cannot load an import of the SDK."},
		{ServerSideInit, Error, "The SDK is initialized in code that runs on the server."},
		{MissingClientDirective, Error, "A component that uses the SDK never runs in the browser."},
		{ManifestViolation, Error, "The SDK receives an option that it does not support."},
		{EnvNotExposed, Error, "The build does not pass the variable to browser code."},
		{MissingEnv, Error, "No env file that the build loads sets the key."},
		{HardcodedKey, Error, "The key is hard-coded in the source."},
		{SyntaxError, Error, "A file that the SDK initialization depends on cannot be parsed."},
		{InvalidEnvValue, Error, "The value of the key or of the ingestion URL is invalid."},
		{DistMissingSDK, Error, "The build that `--dist` names does not contain the SDK."},
		{DistMissingKey, Error, "The build that `--dist` names does not contain a project key."},
		{InitNotReachable, Warning, "No entry of the app reaches the init call."},
		{IngestionNotServed, Warning, "The ingestion URL is a path on the app's origin, and the host's config does not forward it."},
		{CSPBlocksIngest, Warning, "A Content Security Policy blocks the ingestion origin."},
		{FailedProjectCheck, Warning, "The install added a type or lint error."},
		{ConsentNotGated, Warning, "The app asks for consent, but the answer does not control recording."},
		{DeployEnvMissing, Warning, "A deployment builds the app without the key, or without a file that initializes the SDK."},
		{InvalidSDKCall, Warning, "A call to the SDK throws, sends nothing or ends the recording."},
		{VisibilityFirst, Warning, "The redaction mode `visibility-first` sends what visitors type."},
		{UserIDMissing, Warning, "The session has no user ID for the identify adapter to send."},
		{NotInstalled, Note, "The SDK is declared but not installed yet."},
		{InitDuplicated, Note, "The SDK is initialized twice, and ignores the second call."},
		{InitOnOnePage, Note, "Only some pages initialize the SDK."},
		{UnusedInit, Note, "Unreachable code also references the SDK."},
		{CommittedKey, Note, "The key is in a config module, because the build has no env files."},
		{EnvReminder, Note, "A variable is set in some modes or environments only."},
		{ProjectCheckNote, Note, "A type check or lint did not run, or its errors cannot be attributed to the install."},
		{PrivacyUnprotected, Note, "The init call does not use the generated module, so page text, hidden inputs and URLs are sent unmasked."},
		{Undecided, Note, "Static analysis cannot decide this; `wizard prove` can."},
	}
}

// GetSeverity returns the code's severity.
func (c Code) GetSeverity() Severity {
	for _, rule := range ListRules() {
		if rule.Code == c {
			return rule.Severity
		}
	}
	return Note
}
