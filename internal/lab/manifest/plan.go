package manifest

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/example/hbwizard/internal/verify/journey"
)

// Kind is the type of a lab's lanes.
type Kind string

// The kinds.
const (
	Scripted    Kind = "scripted"
	ModelDriven Kind = "model"
	Smoke       Kind = "smoke"
)

const maxLanes = 64

const builtInOrigin = "built-in"

// Plan is a lab with its names resolved and its defaults filled in.
type Plan struct {
	Source
	Kind     Kind     `json:"kind"`
	Lab      Lab      `json:"lab"`
	Policy   Policy   `json:"policy"`
	Lanes    []Lane   `json:"lanes"`
	Shard    string   `json:"shard,omitempty"`
	Warnings []string `json:"warnings"`
}

// Lane is one persona's journey on one device, or one repository.
type Lane struct {
	ID       string   `json:"id"`
	Title    string   `json:"title"`
	Device   string   `json:"device,omitempty"`
	Persona  Persona  `json:"persona,omitzero"`
	Scenario Scenario `json:"scenario,omitzero"` // its first step is a goto
	Repo     Repo     `json:"repo,omitzero"`
	// ReadOnly is set for a scenario that the user did not write, which must not change the app's data.
	ReadOnly bool `json:"readOnly,omitempty"`
}

// Load plans the lab that has a name or a path, in the project at dir.
func Load(dir, name string) (*Plan, error) {
	source, err := findSource(dir, "labs", name)
	if err != nil {
		return nil, err
	}
	return expandLab(dir, source)
}

func expandLab(dir string, source Source) (*Plan, error) {
	lab, err := readManifest[Lab](source)
	if err != nil {
		return nil, err
	}
	lab.Title = cmp.Or(lab.Title, source.Name)
	execution := &lab.Execution
	execution.Concurrency, execution.TimeoutSeconds, execution.ReadySeconds = cmp.Or(execution.Concurrency, 4), cmp.Or(execution.TimeoutSeconds, 300), cmp.Or(execution.ReadySeconds, 120)
	switch execution.Substrate {
	case "e2b":
		execution.E2B.Template = cmp.Or(execution.E2B.Template, "base")
	case "local":
		execution.E2B = nil
	}
	plan := &Plan{Source: source, Kind: Scripted, Lab: lab, Warnings: []string{}}
	if plan.Policy, _, err = loadManifest[Policy](dir, "policies", "redaction"); err != nil {
		return nil, err
	}
	plan.Policy.Screenshots = cmp.Or(plan.Policy.Screenshots, "raw")
	if lab.Model != nil {
		plan.Kind, lab.Model.KeyEnv = ModelDriven, cmp.Or(lab.Model.KeyEnv, "OPENAI_API_KEY")
	}
	if len(lab.Subject.Repos) > 0 {
		plan.addRepos()
	} else if err := plan.addJourneys(dir); err != nil {
		return nil, fmt.Errorf("in the lab %s: %w", source.File, err)
	}
	return plan, nil
}

func (p *Plan) addRepos() {
	p.Kind = Smoke
	for i, repo := range p.Lab.Subject.Repos {
		title := fmt.Sprint("Private repository ", i+1)
		if repo.Public {
			title = repo.GetName()
		}
		p.addLane(Lane{Title: title, Repo: repo}, "repo", strconv.Itoa(i+1))
	}
}

// GetName returns the last segment of a repository's URL, with the owner if the URL has a host.
func (r Repo) GetName() string {
	rawURL := strings.TrimSuffix(strings.TrimRight(strings.ReplaceAll(r.URL, ":", "/"), "/"), ".git")
	if !r.IsRemote() {
		return path.Base(rawURL)
	}
	return path.Base(path.Dir(rawURL)) + "/" + path.Base(rawURL)
}

// IsRemote reports whether the repository is on another host.
func (r Repo) IsRemote() bool {
	return strings.Index(r.URL, ":") > 1 && !strings.HasPrefix(r.URL, "file://") // a drive has one letter
}

func (p *Plan) addJourneys(dir string) error {
	if len(p.Lab.Scenarios) == 0 {
		p.Warnings = append(p.Warnings, "The lab names no scenario, so a built-in two-step journey runs: open the app, then press its first control.")
		return p.addMatrix(dir, Source{Name: builtInOrigin, Origin: builtInOrigin}, Scenario{Version: Version, Title: "Built-in journey", Steps: []Step{
			{Action: "goto", Label: "Open the app"}, {Action: "click", Label: "Press the first control", Selector: journey.FirstControl},
		}})
	}
	for _, name := range p.Lab.Scenarios {
		scenario, source, err := loadManifest[Scenario](dir, "scenarios", name)
		switch {
		case err != nil:
			return err
		case p.Kind == ModelDriven && (scenario.Goal == "" || len(scenario.Success) == 0):
			return fmt.Errorf("%s needs a goal and a success rule, because a model's claim is not evidence; add them", source.File)
		case p.Kind == Scripted && len(scenario.Steps) == 0:
			return fmt.Errorf("%s has no steps; add some, or give the lab a model", source.File)
		case p.Kind == Scripted && len(scenario.Success) > 0:
			p.Warnings = append(p.Warnings, "The success rules of "+source.Name+" have no effect, because the lab has no model.")
		}
		scenario.Steps = scenario.listStepsFromStart()
		scenario.Title = cmp.Or(scenario.Title, source.Name)
		if err := p.addMatrix(dir, source, scenario); err != nil {
			return err
		}
	}
	return nil
}

// listStepsFromStart returns the steps, with a goto as the first.
func (s Scenario) listStepsFromStart() []Step {
	if len(s.Steps) > 0 && s.Steps[0].Action == "goto" {
		return s.Steps
	}
	return slices.Concat([]Step{{Action: "goto", Path: s.StartPath}}, s.Steps)
}

// LoadSteps returns the steps of the scenario that has a name or a path, in the project at dir.
func LoadSteps(dir, name string) ([]Step, error) {
	scenario, source, err := loadManifest[Scenario](dir, "scenarios", name)
	if err == nil && len(scenario.Steps) == 0 {
		err = fmt.Errorf("%s has no steps; add some", source.File)
	}
	return scenario.listStepsFromStart(), err
}

func (p *Plan) addMatrix(dir string, scenarioSource Source, scenario Scenario) error {
	personas, devices := p.Lab.Personas, p.Lab.Devices
	if len(personas) == 0 {
		personas = []string{cmp.Or(scenario.Persona, "newcomer")}
	}
	if len(devices) == 0 {
		devices = []string{"desktop", "mobile"}
	}
	if len(p.Lanes)+len(personas)*len(devices) > maxLanes {
		return fmt.Errorf("scenarios × personas × devices makes more than %d lanes; split the lab", maxLanes)
	}
	for _, personaName := range personas {
		persona, source, err := loadManifest[Persona](dir, "personas", personaName)
		if err != nil {
			return err
		}
		for _, device := range devices {
			p.addLane(Lane{Title: scenario.Title, Device: device, Persona: persona, Scenario: scenario, ReadOnly: scenarioSource.Origin == builtInOrigin}, scenarioSource.Name, source.Name, device)
		}
	}
	return nil
}

// addLane appends a lane with an ID that is unique, and safe in a file name.
func (p *Plan) addLane(lane Lane, parts ...string) {
	id := strings.Trim(regexp.MustCompile(`[^a-z0-9]+`).ReplaceAllString(strings.ToLower(strings.Join(parts, "-")), "-"), "-")
	lane.ID = id[:min(len(id), 100)]
	for slices.ContainsFunc(p.Lanes, func(other Lane) bool { return other.ID == lane.ID }) {
		lane.ID += fmt.Sprint("-", len(p.Lanes)+1)
	}
	p.Lanes = append(p.Lanes, lane)
}

// KeepShard keeps the i-th of every n lanes, for a shard written "i/n".
func (p *Plan) KeepShard(shard string) error {
	first, second, _ := strings.Cut(shard, "/")
	index, _ := strconv.Atoi(first)
	count, _ := strconv.Atoi(second)
	if index < 1 || index > count {
		return fmt.Errorf("--shard must be i/n with i from 1 to n, such as 2/4, not %q", shard)
	}
	if count > len(p.Lanes) {
		return fmt.Errorf("the lab has %d lanes, so %d shards would leave one empty; use fewer", len(p.Lanes), count)
	}
	var kept []Lane
	for i := index - 1; i < len(p.Lanes); i += count {
		kept = append(kept, p.Lanes[i])
	}
	p.Lanes, p.Shard = kept, fmt.Sprint(index, "/", count)
	return nil
}

// ListVariables returns the names of the environment variables that the run reads, except a model's key.
func (p *Plan) ListVariables() []string {
	names := slices.Clone(p.Lab.Subject.Env)
	if e2b := p.Lab.Execution.E2B; e2b != nil {
		names = append(names, e2b.Env...)
	}
	for _, lane := range p.Lanes {
		for _, step := range lane.Scenario.Steps {
			if step.ValueEnv != "" {
				names = append(names, step.ValueEnv)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
