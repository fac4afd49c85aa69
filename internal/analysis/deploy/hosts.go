package deploy

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/example/hbwizard/internal/platform/fspath"
	"github.com/example/hbwizard/internal/syntax/source"
)

// A host stores its variables outside the repository, so these targets have steps and no edits.
var (
	vercel = target{listSteps: func(b *Build) []string {
		dir := b.findHostDir([]string{"vercel.json", "vercel.ts", ".vercel/project.json", ".vercel/repo.json", ".vercelignore"}, "vercel", "@astrojs/vercel", "@sveltejs/adapter-vercel")
		return b.listCommandStep(dir, "Vercel: the values are needed at build time, so set them before the next deployment.", func(v variable) string {
			return "vercel env add " + v.name + " --environment production,preview --value " + formatValue(v, dir)
		})
	}}
	netlify = target{listSteps: func(b *Build) []string {
		dir := b.findHostDir([]string{"netlify.toml", ".netlify/state.json"}, "netlify-cli", "@astrojs/netlify", "@sveltejs/adapter-netlify", "@netlify/plugin-nextjs")
		return b.listCommandStep(dir, "Netlify: the values are needed at build time. Do not mark them as secret, or the secret scan fails the build.", func(v variable) string {
			return "netlify env:set " + v.name + " " + formatValue(v, dir)
		})
	}}
	cloudflare = target{listSteps: (*Build).listCloudflareSteps}
	fly        = target{findProblems: (*Build).findFlyProblems, listSteps: (*Build).listFlySteps}
)

// findHostDir returns the nearest directory at or above the app that has one of the files, or the app's if it has one of the dependencies, or "".
func (b *Build) findHostDir(files []string, dependencies ...string) string {
	for _, dir := range b.repo.ListAncestorDirs(b.app.Dir) {
		if b.repo.FindFirstFile(dir, files...) != "" {
			return dir
		}
	}
	if b.app.Package.HasDependency(dependencies...) {
		return b.app.Dir
	}
	return ""
}

func (b *Build) listCommandStep(dir, sentence string, formatCommand func(variable) string) []string {
	if dir == "" {
		return nil
	}
	return []string{b.formatCommands(sentence, dir, mapItems(b.listUncommittedVariables(), formatCommand)...)}
}

func (b *Build) listCloudflareSteps() []string {
	configNames := []string{"wrangler.jsonc", "wrangler.json", "wrangler.toml"}
	dir := b.findHostDir(configNames, "wrangler", "@astrojs/cloudflare", "@sveltejs/adapter-cloudflare", "@opennextjs/cloudflare")
	if dir == "" {
		return nil
	}
	location := "Settings > Build > Build variables and secrets of the Worker"
	if strings.Contains(b.repo.ReadText(b.repo.FindFirstFile(dir, configNames...)), "pages_build_output_dir") {
		location = "Settings > Variables and Secrets of the Pages project"
	}
	return b.listCommandStep(dir, "Cloudflare: the values are needed at build time, and `wrangler secret` applies only at run time. "+
		"If Cloudflare builds from git, add the lines that these commands print under "+location+".", func(v variable) string {
		return "echo " + v.name + "=" + formatValue(v, dir)
	})
}

// flyConfig is a fly.toml.
type flyConfig struct {
	file  string
	Env   map[string]any `toml:"env"`
	Build struct {
		Dockerfile string         `toml:"dockerfile"`
		Target     string         `toml:"build-target"`
		Args       map[string]any `toml:"args"`
	} `toml:"build"`
}

// readFlyConfig returns the nearest fly.toml and, if it has a Dockerfile that builds the app, that image.
func (b *Build) readFlyConfig() (config flyConfig, img *image) {
	dir := b.findHostDir([]string{"fly.toml"})
	if dir == "" {
		return config, nil
	}
	config.file = path.Join(dir, "fly.toml")
	_ = toml.Unmarshal([]byte(strings.TrimPrefix(b.repo.ReadText(config.file), source.BOM)), &config) // flyctl reports the error
	return config, b.findImage(path.Join(dir, cmp.Or(config.Build.Dockerfile, "Dockerfile")), config.Build.Target)
}

func (b *Build) findFlyImage() *image {
	_, img := b.readFlyConfig()
	return img
}

// findFlyProblems reports a variable that is in [env] only. Otherwise `fly deploy` may get it from a flag.
func (b *Build) findFlyProblems() []Problem {
	config, img := b.readFlyConfig()
	if img == nil {
		return nil
	}
	missing, impact := b.listMissingArguments(img, func(name string) bool { return config.Env[name] == nil || config.Build.Args[name] != nil })
	if len(missing) == 0 {
		return nil
	}
	return []Problem{{
		Impact: impact, File: config.file, Offset: -1,
		Message: "Fly sets " + joinNames(missing) + " at run time only, after the build.", Fix: "Move each from [env] to [build.args].",
	}}
}

func (b *Build) listFlySteps() []string {
	config, img := b.readFlyConfig()
	if config.file == "" || img == nil && len(b.listImages()) > 0 {
		return nil
	}
	dir := path.Dir(config.file)
	flags := strings.Join(mapItems(b.listUncommittedVariables(), func(v variable) string { return " --build-arg " + v.name + "=" + formatValue(v, dir) }), "")
	if img != nil {
		if dir = img.context; dir != path.Dir(config.file) {
			flags = " --config " + quoteArgument(fspath.Rel(dir, config.file)) + " --dockerfile " + quoteArgument(fspath.Rel(dir, img.file))
		} else {
			flags = ""
		}
		flags += b.formatBuildArgumentFlags(img, dir)
	}
	if !strings.Contains(flags, "--build-arg") || !slices.ContainsFunc(b.variables, func(v variable) bool { return config.Build.Args[v.name] == nil && v.isRequired }) {
		return nil
	}
	return []string{b.formatCommands("Fly: the values are needed at build time, and `fly secrets` applies only at run time.", dir, "fly deploy"+flags)}
}
