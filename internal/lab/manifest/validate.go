package manifest

import (
	"errors"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/example/hbwizard/internal/verify/browser"
	"github.com/example/hbwizard/pkg/security"
)

func (l Lab) validate(r *reader) {
	subject := l.Subject
	if subject.AppURL != "" {
		if err := l.CheckTarget(subject.AppURL); err != nil {
			r.addError("subject.appUrl", "%v", err)
		}
	}
	for i, prefix := range l.Policies.AllowedURLs {
		if err := browser.CheckAllowedURL(prefix); err != nil {
			r.addError(joinPath("policies.allowedUrls", i), "%v", err)
		}
	}
	for i, name := range subject.Env {
		r.checkVariableName(joinPath("subject.env", i), name)
	}
	for i, repo := range subject.Repos {
		if err := checkRepo(repo.URL); err != nil {
			r.addError(joinPath("subject.repos", i), "%v", err)
		}
	}
	if len(subject.Repos) > 0 && (subject.AppURL+subject.App != "" || l.Model != nil || len(subject.Serve)+len(l.Scenarios)+len(l.Personas)+len(l.Devices) > 0) {
		r.addError("subject.repos", "a lab with repos opens no browser; move its app, scenarios, personas, devices and model to another lab")
	}
	for field, names := range map[string][]string{"scenarios": l.Scenarios, "personas": l.Personas, "devices": l.Devices} {
		for i, name := range names {
			if slices.Index(names, name) < i {
				r.addError(joinPath(field, i), "%q is listed twice; keep one", name)
			}
		}
	}
	l.validateSubstrate(r)
	if l.Model != nil {
		l.Model.validate(r)
		if len(l.Scenarios) == 0 {
			r.addError("model", "a model needs scenarios that have a goal and a success rule; list one under scenarios")
		}
	}
}

func (l Lab) validateSubstrate(r *reader) {
	switch execution := l.Execution; {
	case execution.Substrate == "e2b" && len(l.Subject.Repos) > 0:
		r.addError("execution.substrate", "a lab with repos runs no code, so it needs no sandbox; remove substrate")
	case execution.Substrate == "e2b" && execution.E2B == nil:
		r.addError("execution.substrate", "substrate e2b needs limits; add e2b: {maxSandboxes, maxMinutes} to execution")
	case execution.Substrate == "" && execution.E2B != nil:
		r.addError("execution.e2b", "e2b has no effect without a substrate; add substrate: e2b, or substrate: local to disable it")
	case execution.E2B != nil:
		for i, name := range execution.E2B.Env {
			r.checkVariableName(joinPath("execution.e2b.env", i), name)
		}
	}
}

func (m Model) validate(r *reader) {
	if m.KeyEnv != "" {
		r.checkVariableName("model.keyEnv", m.KeyEnv)
	}
	if m.BaseURL != "" {
		if err := security.CheckURL("model", m.BaseURL); err != nil {
			r.addError("model.baseUrl", "%v", err)
		}
	}
	if m.MaxUSD > 0 && (m.Price == nil || m.Price.Input+m.Price.Output == 0) {
		r.addError("model.maxUsd", "maxUsd needs the model's price; add price: {input, output, asOf}, or use maxTurns")
	}
	if m.Price != nil {
		if _, err := time.Parse(time.DateOnly, m.Price.AsOf); err != nil {
			r.addError("model.price.asOf", "asOf must be a date, such as 2027-01-31")
		}
	}
}

// CheckTarget returns an error unless the lab may visit rawURL.
func (l Lab) CheckTarget(rawURL string) error {
	parsed, err := url.Parse(rawURL)
	switch {
	case err != nil || parsed.Hostname() == "" || parsed.Scheme != "http" && parsed.Scheme != "https":
		return errors.New("the app's URL must be an absolute HTTP URL, such as http://localhost:3000")
	case parsed.User != nil:
		return errors.New("the app's URL must not contain credentials; sign in with a fill step and valueEnv")
	case !security.IsLoopback(parsed) && !l.Policies.AllowPublicTargets:
		return errors.New(parsed.Hostname() + " is not a loopback address; if you may test it, set policies.allowPublicTargets: true in the lab")
	}
	return nil
}

func checkRepo(rawURL string) error {
	scheme, _, hasScheme := strings.Cut(rawURL, "://")
	if strings.HasPrefix(rawURL, "-") || strings.Contains(rawURL, "::") || hasScheme && !slices.Contains([]string{"https", "ssh", "file"}, scheme) {
		return errors.New("a repository's url must be an https, ssh or file URL, or a path")
	}
	if parsed, err := url.Parse(rawURL); err == nil && parsed.User != nil {
		if _, hasPassword := parsed.User.Password(); hasPassword || scheme != "ssh" {
			return errors.New("a repository's url must not contain credentials; git uses your credential helper or SSH agent")
		}
	}
	return nil
}

// checkVariableName never includes name in its error, because name can be a secret that was pasted by mistake.
func (r *reader) checkVariableName(path, name string) {
	if ok, _ := regexp.MatchString(`^[A-Z_][A-Z0-9_]*$`, name); !ok {
		r.addError(path, "%s must be the name of a variable in uppercase, such as LAB_PASSWORD, and never its value", path)
	}
}

func (Persona) validate(*reader) {}

func (s Scenario) validate(r *reader) {
	if len(s.Steps)+len(s.Success) == 0 {
		r.addError("", "a scenario needs steps, or a goal and a success rule")
	}
	if s.StartPath != "" && !IsAppPath(s.StartPath) {
		r.addError("startPath", "startPath must be a path in the app, such as /pricing")
	}
	for i, step := range s.Steps {
		validateStep(r, step, joinPath("steps", i))
	}
	for i, rule := range s.Success {
		if rule == (Expect{}) {
			r.addError(joinPath("success", i), "this success rule is empty; add a condition")
		}
	}
}

func validateStep(r *reader, s Step, fieldPath string) {
	for _, field := range []struct {
		name, actions   string
		given, required bool
	}{
		{"path", "goto", s.Path != "", true},
		{"selector", "click fill", s.Selector != "", true},
		{"key", "press", s.Key != "", true},
		{"value", "fill", s.Value != "", false},
		{"valueEnv", "fill", s.ValueEnv != "", false},
		{"private", "fill", s.Private, false},
		{"toward", "scroll", s.Toward != "", false},
	} {
		if applies := strings.Contains(field.actions, s.Action); field.given && !applies {
			r.addError(joinPath(fieldPath, field.name), "%s has no effect on a %s step; remove it", field.name, s.Action)
		} else if applies && field.required && !field.given {
			r.addError(fieldPath, "a %s step needs a %s", s.Action, field.name)
		}
	}
	switch {
	case s.Path != "" && !IsAppPath(s.Path):
		r.addError(joinPath(fieldPath, "path"), "path must be a path in the app, such as /pricing")
	case s.Action == "wait" && s.Expect == (Expect{}):
		r.addError(fieldPath, "a wait step needs an expect, which specifies the condition")
	case s.Action == "fill" && (r.lines[joinPath(fieldPath, "value")] > 0) == (s.ValueEnv != ""):
		r.addError(fieldPath, "a fill step needs either a value or a valueEnv")
	case s.ValueEnv != "":
		r.checkVariableName(joinPath(fieldPath, "valueEnv"), s.ValueEnv)
	}
}

// IsAppPath reports whether a reference stays on the app's origin.
func IsAppPath(path string) bool {
	parsed, err := url.Parse(path)
	return err == nil && parsed.Scheme == "" && parsed.Host == ""
}

func (p Policy) validate(r *reader) {
	for i, pattern := range p.Patterns {
		if compiled, err := regexp.Compile(pattern); err != nil {
			r.addError(joinPath("patterns", i), "%v; patterns use Go's syntax", err)
		} else if compiled.MatchString("") {
			r.addError(joinPath("patterns", i), "this pattern matches empty text; make it require a character")
		}
	}
}
