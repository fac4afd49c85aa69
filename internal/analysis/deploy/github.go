package deploy

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/example/hbwizard/internal/platform/fspath"
	"github.com/example/hbwizard/internal/repo/project"
	"github.com/example/hbwizard/internal/syntax/source"
	"github.com/example/hbwizard/internal/syntax/yamlnode"
	"github.com/example/hbwizard/internal/textsearch"
)

// githubActions reports a workflow that deploys its own build of the app without the variables. A step receives
// only the variables that the workflow names. There is no edit: the values must exist on GitHub first.
var githubActions = target{findProblems: (*Build).findWorkflowProblems, listSteps: (*Build).listWorkflowSteps}

// publishMarkers occur in steps that publish files from the runner. Hosts that build remotely are not listed.
var publishMarkers = []string{
	"upload-pages-artifact", "gh-pages", "github-pages-deploy", "s3 sync", "s3 cp", "s3-sync", "s3-deploy", "rsync", "scp", "ftp-deploy", "ssh-deploy",
	"firebase deploy", "action-hosting-deploy", "wrangler deploy", "wrangler pages deploy", "wrangler-action",
	"pages-action", "actions-netlify", "--no-build", "static-web-apps-deploy", "webapps-deploy",
	"surge", "gsutil", "gcloud storage", "upload-cloud-storage", "blob upload", "run deploy", "yarn deploy",
}

// compileExpression matches ${{ … }}, which is not shell syntax.
var compileExpression = textsearch.CompileLazily(`\$\{\{.*?\}\}`)

// workflowBuild is a step whose build of the app is deployed.
type workflowBuild struct {
	file, job string
	step      *yaml.Node
	scope     string // the text from which the step can get a variable
	image     *image // nil if it builds on the runner
}

func (b *Build) listWorkflowBuilds() (builds []workflowBuild) {
	dir := path.Join(b.repo.Root, ".github/workflows")
	for _, name := range b.repo.ListNames(dir) {
		file := path.Join(dir, name)
		workflow := b.repo.Memoize("deploying workflow", file, func() *yaml.Node {
			text := b.repo.ReadText(file)
			if !strings.Contains(path.Ext(name), "ml") || !containsPublishMarker(text) && !strings.Contains(text, "push") && !strings.Contains(text, "deploy") {
				return nil
			}
			return yamlnode.Parse(text)
		})
		for jobName, job := range yamlnode.ListEntries(yamlnode.Get(workflow, "jobs")) {
			steps := yamlnode.ListItems(yamlnode.Get(job, "steps"))
			for i, step := range steps {
				build := workflowBuild{file: file, job: jobName.Value, step: step}
				if !b.isDeployedBuild(&build, workflow, job, steps[i:]) {
					continue
				}
				build.scope = joinScalars(yamlnode.Get(workflow, "env"), yamlnode.Get(job, "env"), step)
				if build.image != nil {
					build.scope = joinScalars(yamlnode.Get(step, "with"), yamlnode.Get(step, "run"))
				}
				for _, earlier := range steps[:i] {
					if text := joinScalars(yamlnode.Get(earlier, "run"), yamlnode.Get(earlier, "uses"), yamlnode.Get(earlier, "with")); build.image == nil || strings.Contains(text, "env") {
						build.scope += text
					}
				}
				builds = append(builds, build)
			}
		}
	}
	return builds
}

// isDeployedBuild reports whether the first of steps builds the app, and the workflow publishes the result. It sets build.image.
func (b *Build) isDeployedBuild(build *workflowBuild, workflow, job *yaml.Node, steps []*yaml.Node) bool {
	getInput := func(name string) string { return yamlnode.GetString(steps[0], "with", name) }
	root, remaining := b.repo.Root, joinScalars(steps...)
	findImage := func(dockerfile, targetStage string) *image {
		if strings.Contains(dockerfile, "$") { // a variable or a matrix entry
			return b.findImageInText(joinScalars(yamlnode.Get(workflow, "env"), yamlnode.Get(job, "env"), yamlnode.Get(job, "strategy"), yamlnode.Get(steps[0], "env")))
		}
		return b.findImage(dockerfile, targetStage)
	}
	switch action, _, _ := strings.Cut(strings.ToLower(yamlnode.GetString(steps[0], "uses")), "@"); action {
	case "docker/build-push-action":
		build.image = findImage(fspath.Join(root, cmp.Or(getInput("file"), path.Join(getInput("context"), "Dockerfile"))), getInput("target"))
		return build.image != nil && (getInput("push") != "" && getInput("push") != "false" || strings.Contains(remaining, "docker push") || strings.Contains(remaining, "push=true"))
	case "withastro/action":
		return fspath.Join(root, getInput("path")) == b.app.Dir
	case "azure/static-web-apps-deploy":
		return path.Join(root, getInput("app_location")) == b.app.Dir && getInput("skip_app_build") != "true" && getInput("action") != "close"
	}
	dir := fspath.Join(root, cmp.Or(yamlnode.GetString(steps[0], "working-directory"),
		yamlnode.GetString(job, "defaults", "run", "working-directory"), yamlnode.GetString(workflow, "defaults", "run", "working-directory")))
	script := replaceExpressions(yamlnode.GetString(steps[0], "run"))
	if strings.Contains(script, "docker") || strings.Contains(script, "fly") {
		for _, argv := range parseCommands(script) {
			if build.image = b.findCommandImage(argv, dir, findImage); build.image != nil {
				return argv[0] != "docker" || slices.Contains(argv, "--push") || strings.Contains(remaining, "docker push")
			}
		}
	}
	isPublished := containsPublishMarker(remaining)
	if strings.Contains(remaining, "upload-artifact") {
		for _, other := range yamlnode.ListEntries(yamlnode.Get(workflow, "jobs")) {
			text := joinScalars(other)
			isPublished = isPublished || strings.Contains(text, "download-artifact") && containsPublishMarker(text)
		}
	}
	return isPublished && b.runsBuild(script, dir)
}

// replaceExpressions makes a step's script valid shell. GitHub's starter workflows select the package manager with an expression.
func replaceExpressions(script string) string {
	return compileExpression().ReplaceAllStringFunc(script, func(expression string) string {
		switch {
		case strings.Contains(expression, "outputs.runner"):
			return "npx"
		case strings.Contains(expression, "manager"):
			return "npm"
		}
		return "$EXPRESSION"
	})
}

// findCommandImage returns the image that `docker build` or `fly deploy` builds, or nil.
func (b *Build) findCommandImage(argv []string, dir string, findImage func(dockerfile, targetStage string) *image) *image {
	words, values := splitArguments(argv[1:], []string{"-f", "--file"}, []string{"--target"}, []string{"-i", "--image"})
	switch {
	case argv[0] == "docker" && slices.Contains(words, "build") && words[0] != "compose":
		dockerfile := cmp.Or(strings.Join(values[0], ""), path.Join(words[len(words)-1], "Dockerfile"))
		return findImage(fspath.Join(dir, dockerfile), strings.Join(values[1], ""))
	case (argv[0] == "fly" || argv[0] == "flyctl") && slices.Contains(words, "deploy") && values[2] == nil:
		if config, img := b.readFlyConfig(); path.Dir(config.file) == dir || strings.Contains(strings.Join(argv, " "), fspath.Rel(dir, config.file)) {
			return img
		}
	}
	return nil
}

func containsPublishMarker(text string) bool {
	text = source.RemoveLines(strings.ToLower(text), func(line string) bool { return strings.Contains(line, "--dry-run") })
	return slices.ContainsFunc(publishMarkers, func(marker string) bool { return project.ContainsWord(text, marker) })
}

// joinScalars returns every key and value below the nodes, one on each line. It does not follow an alias inside them.
func joinScalars(nodes ...*yaml.Node) string {
	var text strings.Builder
	for _, node := range nodes {
		if node != nil {
			text.WriteString(node.Value + "\n" + joinScalars(node.Content...))
		}
	}
	return text.String()
}

// listMissingInWorkflow returns the variables that a fresh clone lacks and the step does not receive.
func (b *Build) listMissingInWorkflow(build workflowBuild) []variable {
	if loadsUnknownEnv(build.scope) {
		return nil
	}
	config, flyImage := b.readFlyConfig()
	return slices.DeleteFunc(slices.Clone(b.variables), func(v variable) bool {
		if build.image == nil {
			return !v.isRequired || b.isCommitted(v) || strings.Contains(build.scope, v.name)
		}
		name := build.image.resolveArgument(v.name).name
		if !b.isCommitted(v) {
			v.envFile = ""
		}
		return !v.isRequired || strings.Contains(build.scope, name) || b.hasOtherSource(build.image, v) || build.image == flyImage && config.Build.Args[name] != nil
	})
}

// formatWorkflowLines returns the YAML or the flags that pass variables to a step, and where they go.
func formatWorkflowLines(build workflowBuild, variables []variable) (location string, lines []string) {
	for _, v := range variables {
		switch value := "${{ vars." + v.name + " }}"; {
		case build.image == nil:
			location, lines = "under the step's `env`", append(lines, v.name+": "+value)
		case yamlnode.Get(build.step, "uses") != nil:
			location, lines = "to the step's `build-args`", append(lines, build.image.resolveArgument(v.name).name+"="+value)
		default:
			location, lines = "to the step's command", append(lines, "--build-arg "+build.image.resolveArgument(v.name).name+"="+value)
		}
	}
	return location, lines
}

func (b *Build) findWorkflowProblems() (problems []Problem) {
	if len(b.variables) == 0 {
		return nil
	}
	for _, build := range b.listWorkflowBuilds() {
		if missing := b.listMissingInWorkflow(build); len(missing) > 0 {
			location, lines := formatWorkflowLines(build, missing)
			problems = append(problems, Problem{
				Impact: Dropped, File: build.file, Offset: yamlnode.GetOffset(b.repo.ReadText(build.file), build.step),
				Message: "The job " + build.job + " deploys a build that does not receive " + joinNames(missing) + ".",
				Fix:     "Add `" + strings.Join(lines, "` and `") + "` " + location + ", and create each repository variable.",
			})
		}
	}
	return problems
}

func (b *Build) listWorkflowSteps() []string {
	var edits string
	for _, build := range b.listWorkflowBuilds() {
		if missing := b.listMissingInWorkflow(build); len(missing) > 0 {
			location, lines := formatWorkflowLines(build, missing)
			edits += "\n\nIn `" + b.repo.DisplayPath(build.file) + ":" + strconv.Itoa(build.step.Line) + "`, add " + location + ":\n\n```yaml\n" + strings.Join(lines, "\n") + "\n```"
		}
	}
	if edits == "" {
		return nil
	}
	commands := mapItems(b.listUncommittedVariables(), func(v variable) string { return "gh variable set " + v.name + " --body " + formatValue(v, b.repo.Dir) })
	return []string{b.formatCommands("GitHub Actions: the values are needed at build time.", b.repo.Dir, commands...) + edits}
}
