package tools

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"
	"golang.org/x/sync/errgroup"

	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/install"
	"github.com/example/hbwizard/internal/install/brief"
	"github.com/example/hbwizard/internal/install/recipe"
	"github.com/example/hbwizard/internal/mcpspec"
	"github.com/example/hbwizard/manifests"
	"github.com/example/hbwizard/skills"
)

type frameworkIn struct {
	Framework string `json:"framework" jsonschema:"an integration, such as nextjs"`
}

type textOut struct {
	Text string `json:"text"`
}

// findFrameworks returns the frameworks that have a recipe for an integration.
func findFrameworks(integration string) ([]*framework.Framework, error) {
	matches := slices.DeleteFunc(framework.ListFrameworks(), func(f *framework.Framework) bool {
		return f.Placement == "" || !slices.Contains(f.Integrations, integration)
	})
	if len(matches) == 0 {
		return nil, fmt.Errorf("unknown framework %q; use one of %s", integration, strings.Join(framework.ListIntegrations(), ", "))
	}
	return matches, nil
}

func readSDKContract(context.Context, *call, struct{}) (textOut, error) {
	return textOut{manifests.ReadText("contract.md")}, nil
}

type manifestOut struct {
	Frameworks []frameworkManifest `json:"frameworks"`
}

type frameworkManifest struct {
	Title       string           `json:"title"`
	Package     string           `json:"package"`
	Placement   string           `json:"placement"`
	Env         manifests.Loader `json:"env"`
	Constraints []string         `json:"constraints"`
}

func readIntegrationManifest(_ context.Context, _ *call, in frameworkIn) (out manifestOut, err error) {
	matches, err := findFrameworks(in.Framework)
	for _, f := range matches {
		out.Frameworks = append(out.Frameworks, frameworkManifest{f.Title, f.GetSDK().Name(), f.Placement, f.GetLoader(), brief.ListConstraints(f)})
	}
	return out, err
}

func readReferenceProject(ctx context.Context, _ *call, in frameworkIn) (textOut, error) {
	return renderReference(ctx, in.Framework)
}

func renderReference(ctx context.Context, integration string) (textOut, error) {
	matches, findErr := findFrameworks(integration)
	sections := make([]string, len(matches))
	var group errgroup.Group
	for i, f := range matches {
		group.Go(func() error {
			diff, err := recipe.BuildReferenceDiff(ctx, f)
			sections[i] = fmt.Sprintf("## %s\n\n%s\n\n```diff\n%s```\n\n", f.Title, f.Placement, diff)
			return err
		})
	}
	err := cmp.Or(findErr, group.Wait())
	return textOut{strings.Join(sections, "")}, err
}

type skillMenuOut struct {
	Skills []skills.Skill `json:"skills"`
}

func loadSkillMenu(context.Context, *call, struct{}) (skillMenuOut, error) {
	return skillMenuOut{skills.List()}, nil
}

type installSkillIn struct {
	SkillID string `json:"skillId"`
}

type installSkillOut struct {
	File string `json:"file"`
}

func installSkill(_ context.Context, c *call, in installSkillIn) (installSkillOut, error) {
	file, err := install.AddSkill(c.repo, in.SkillID)
	return installSkillOut{file}, err
}

func (s *session) addPromptAndResources() {
	s.mcpServer.AddPrompt(
		mcp.NewPrompt("install", mcp.WithPromptDescription("Install Human Behavior in this project"),
			mcp.WithArgument("app", mcp.ArgumentDescription("The app's directory, if there are several"))),
		func(_ context.Context, request mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
			text := "Install Human Behavior in this project, with the tools of " + mcpspec.ServerName + ".\n\n" + instructions
			if app := request.Params.Arguments["app"]; app != "" {
				quoted, _ := json.Marshal(app)
				text += "\nThe app is in " + string(quoted) + "."
			}
			return mcp.NewGetPromptResult("", []mcp.PromptMessage{mcp.NewPromptMessage(mcp.RoleUser, mcp.NewTextContent(text))}), nil
		})
	addResource := func(name, mimeType string, read func(context.Context) (textOut, error)) {
		s.mcpServer.AddResource(mcp.NewResource("wizard://"+name, name, mcp.WithMIMEType(mimeType)),
			func(ctx context.Context, request mcp.ReadResourceRequest) ([]mcp.ResourceContents, error) {
				out, err := read(ctx)
				return []mcp.ResourceContents{mcp.TextResourceContents{URI: request.Params.URI, MIMEType: mimeType, Text: out.Text}}, err
			})
	}
	for name, mimeType := range map[string]string{"sdk-integration.json": "application/json", "env.json": "application/json", "contract.md": "text/markdown"} {
		addResource("manifests/"+name, mimeType, func(context.Context) (textOut, error) { return textOut{manifests.ReadText(name)}, nil })
	}
	for _, integration := range framework.ListIntegrations() {
		addResource("references/"+integration, "text/markdown", func(ctx context.Context) (textOut, error) { return renderReference(ctx, integration) })
	}
}
