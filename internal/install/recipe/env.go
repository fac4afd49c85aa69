package recipe

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/analysis/eval"
	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/analysis/rules"
	"github.com/example/hbwizard/internal/analysis/trace"
	"github.com/example/hbwizard/internal/config"
	"github.com/example/hbwizard/internal/repo/git"
	"github.com/example/hbwizard/internal/syntax/envfile"
	"github.com/example/hbwizard/internal/syntax/source"
	"github.com/example/hbwizard/manifests"
)

// envFeature is the project key and the ingestion URL, in env files or in the config module.
var envFeature = feature{
	configure: func(p *planner) error { p.originalCall = p.findInitCall(); return nil },
	add:       (*planner).setValues, remove: (*planner).removeVariables, isEssential: true, isRemovedLate: true,
}

// valueSource is where the code takes a value from: a variable, or a literal in the config module.
type valueSource struct {
	read    *trace.Read
	literal *eval.Piece
	current string
	// unread is the value, by mode, that the user assigned under a name or in a file that the build does not read.
	unread map[string]string
}

// getExistingValue returns the value that the user has, whether or not the build reads it.
func (p *planner) getExistingValue(s valueSource) string {
	return cmp.Or(s.current, s.unread[p.App.Env.GetBuildMode()], s.unread[p.App.Env.ListModes()[0]])
}

func (p *planner) findValueSource(value eval.Value) valueSource {
	origins := p.trace.ResolveOrigins(value)
	var s valueSource
	for _, read := range slices.Backward(origins.Reads) {
		current, _ := p.trace.ResolveValue(trace.Origins{Reads: []trace.Read{read}})
		if read.NotExposedReason == "" && (current != "" || s.current == "") {
			s = valueSource{read: &read, current: current}
		}
	}
	for _, literal := range origins.Literals {
		if s.read == nil && literal.At.File != nil && framework.IsConfigModule(literal.At.File.Path) {
			return valueSource{literal: &literal, current: literal.Text}
		}
	}
	return s
}

// findUnreadValues returns, by mode, a valid value that the user assigned to the variable of s or to one of originalReads.
// It returns nil if the build reads a value already.
func (p *planner) findUnreadValues(s valueSource, originalReads []trace.Read, isValid func(string) bool) map[string]string {
	if s.read == nil || s.current != "" {
		return nil
	}
	env, values := &p.App.Env, map[string]string{}
	for _, mode := range env.ListModes() {
		files := env.ListLoadedFiles(mode)
		for _, dir := range []string{env.Dir, p.App.Dir, path.Join(p.App.Dir, "src")} {
			for _, name := range []string{".env." + mode + ".local", ".env.local", ".env." + mode, ".env"} {
				files = append(files, path.Join(dir, name))
			}
		}
		for _, file := range files {
			for _, read := range append([]trace.Read{*s.read}, originalReads...) {
				if entry, _ := envfile.Lookup(p.Repo.ReadText(file), read.Name); values[mode] == "" && isValid(entry.Value) {
					values[mode] = entry.Value
				}
			}
		}
	}
	return values
}

// setValues sets the variables or literals that the init call reads.
func (p *planner) setValues() error {
	call := p.findInitCall()
	if call == nil {
		return nil
	}
	key, url := p.findValueSource(call.GetArgument(call.Key)), p.findValueSource(call.GetArgument(call.URL))
	if key.read == nil && key.literal == nil {
		return nil
	}
	if p.originalCall != nil {
		key.unread = p.findUnreadValues(key, p.originalCall.APIKey.Reads, func(value string) bool { return config.ValidateKey(value) == nil })
		url.unread = p.findUnreadValues(url, p.originalCall.IngestionURL.Reads, func(value string) bool { return rules.DescribeInvalidURL(value) == "" })
	}
	existingKey, existingURL := p.getExistingValue(key), p.getExistingValue(url)
	hasRealKey := p.Key != "" && !p.IsPlaceholderKey
	newKey, newURL := cmp.Or(p.Key, manifests.GetEnv().LocalKeyPrefix+"placeholder"), p.URL+p.App.GetSDK().URLSuffix
	p.NeedsKey = p.Key == "" && (existingKey == "" || existingKey[0] != '$' && config.DescribeInvalidKey(existingKey) != "")
	if existingKey != "" && !hasRealKey {
		newKey, p.HasPlaceholderKey = existingKey, strings.HasPrefix(existingKey, manifests.GetEnv().LocalKeyPrefix)
		if p.IsPlaceholderKey && !p.HasPlaceholderKey {
			p.addNote("The app has a key already, and --local never replaces one.")
			if !p.IsURLExplicit { // its events must not go to the loopback URL
				newURL = ""
			}
		}
	}
	if p.IsPlaceholderKey && existingKey == "" {
		p.addNote("The key is a placeholder. Run `wizard` again without --local to sign in and replace it.")
	}
	wasLocal := strings.HasPrefix(existingURL, manifests.GetEnv().LocalIngestionURL) && existingKey != newKey
	isInvalid := rules.DescribeInvalidURL(strings.TrimRight(existingURL, "/")) != "" && existingURL[0] != '$'
	if existingURL != "" && existingURL != newURL && (!hasRealKey || !p.IsURLExplicit && !wasLocal && !isInvalid) {
		if newURL = p.getExistingValue(valueSource{unread: url.unread}); p.IsURLExplicit {
			p.addNote("The app has an ingestion URL already, which is replaced only together with a real key.")
		}
	}
	if key.literal != nil {
		p.setLiterals([]valueSource{key, url}, []string{newKey, newURL})
		return nil
	}
	return p.setVariables([]valueSource{key, url}, []string{newKey, newURL}, hasRealKey)
}

func (p *planner) setLiterals(sources []valueSource, values []string) {
	file := sources[0].literal.At.File
	var edits []source.Edit
	for i, s := range sources {
		if s.literal != nil && s.literal.At.File == file && values[i] != "" && values[i] != s.current {
			pos := s.literal.At.Node.Pos
			edits = append(edits, source.Edit{Start: pos + 1, End: source.FindLiteralEnd(file.Text, pos) - 1, Text: values[i]})
		}
	}
	if p.editFile(file.Path, edits...) {
		p.writeFile(file.Path, p.Repo.ReadText(file.Path)).Names = []string{"apiKey", "ingestionUrl"}
		p.addNote("This build cannot read env files, so the key and the URL go into %s, which you commit. The key is a public browser token.", p.Repo.DisplayPath(file.Path))
		p.refreshTrace()
	}
}

func (p *planner) setVariables(sources []valueSource, values []string, replace bool) error {
	env := &p.App.Env
	// A mode without the key does not record, and must stay that way when the key changes.
	var modes, keylessModeFiles []string
	for _, mode := range env.ListModes() {
		if key := sources[0]; p.getExistingValue(key) == "" || key.unread[mode] != "" || env.Lookup(p.Repo.Tree, mode, key.read.Variable).Value != "" {
			modes = append(modes, mode)
		} else {
			keylessModeFiles = append(keylessModeFiles, env.ListLoadedFiles(mode)...)
		}
	}
	var statuses map[string]git.PathStatus
	for i, s := range sources {
		if s.read == nil {
			continue
		}
		p.Names = append(p.Names, s.read.Name)
		for _, mode := range modes {
			definition, value := env.Lookup(p.Repo.Tree, mode, s.read.Variable), values[i]
			if value == p.getExistingValue(s) { // each mode keeps its own
				value = cmp.Or(s.unread[mode], value)
			}
			if value == "" || definition.Value == value || s.current != "" && !replace {
				continue
			}
			if statuses == nil {
				statuses = p.getEnvFileStatuses()
			}
			file := p.chooseEnvFile(mode, s.read.Variable, definition, statuses, keylessModeFiles)
			if file == "" {
				return p.newUnsupportedError("git tracks every env file from which this build would take " + s.read.Name + ", so there is no untracked file for the key")
			}
			if err := p.setVariable(file, s.read.Name, value, env.GetDialect(p.envSymlinks[file])); err != nil {
				return err
			}
			note := s.read.Name + " gets a new value."
			if value == s.unread[mode] {
				note = s.read.Name + " gets your existing value, which the build did not read."
			}
			if (definition.Value != "" || value == s.unread[mode]) && !slices.Contains(p.Notes, note) {
				p.addNote("%s", note)
			}
			if !statuses[file].Ignored {
				statuses[file] = git.PathStatus{Ignored: true}
				p.addIgnoreRule(file, "")
			}
		}
	}
	if statuses == nil || p.IsCheckoutSetup {
		return nil
	}
	return p.addNamesToExample(statuses[p.resolveSymlinks(env.GetExampleFile())])
}
