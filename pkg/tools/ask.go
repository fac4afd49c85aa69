package tools

import (
	"context"
	"fmt"
	"slices"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

type question struct {
	ID        string   `json:"id"`
	Prompt    string   `json:"prompt"`
	Options   []string `json:"options,omitempty"`
	Sensitive bool     `json:"sensitive,omitempty"`
}

type askIn struct {
	Questions []question `json:"questions"`
}

type askOut struct {
	Answers map[string]any    `json:"answers" jsonschema:"each a string, or {secretRef}"`
	Links   map[string]string `json:"links,omitempty"`
	Next    string            `json:"next"`
}

const (
	formID       = "form"
	maxQuestions = 8
)

// askUser puts the ordinary questions into one form. The specification forbids secrets in a form, so each sensitive question gets a secretPage.
func askUser(ctx context.Context, c *call, in askIn) (askOut, error) {
	if err := validateQuestions(in.Questions); err != nil {
		return askOut{}, err
	}
	// All pages share one deadline, so that the call ends within the host's timeout.
	waitCtx, cancel := context.WithTimeout(ctx, userResponseTimeout)
	defer cancel()
	pages, fields := map[string]*secretPage{}, map[string]any{}
	for _, q := range in.Questions {
		if !q.Sensitive {
			fields[q.ID] = q.toFormField()
		} else if page, err := c.getSecretPage(q); err != nil {
			return askOut{}, err
		} else {
			pages[q.ID] = page
		}
	}
	responses, err := c.requestInput(ctx, buildElicitations(ctx, in.Questions, pages, fields))
	if err != nil {
		return askOut{}, err
	}
	out := askOut{Answers: map[string]any{}, Links: map[string]string{}}
	for id, page := range pages {
		response := server.ElicitationResponse(responses, id)
		if response != nil && response.Action != mcp.ElicitationResponseActionAccept {
			page.close()
			continue
		}
		if wasShown := page.isShown.Swap(true); wasShown || response != nil {
			c.reportProgress(ctx, "Waiting for the user")
			if page.waitForSubmit(waitCtx) {
				out.Answers[id] = map[string]string{"secretRef": page.reference}
				page.close()
				continue
			}
		}
		out.Links[id] = page.url
	}
	form := server.ElicitationResponse(responses, formID)
	if form != nil && form.Action == mcp.ElicitationResponseActionAccept {
		content, _ := form.Content.(map[string]any)
		for id := range fields {
			if answer, ok := content[id].(string); ok {
				out.Answers[id] = answer
			}
		}
	}
	out.Next = getNextStep(out, len(in.Questions), len(fields) > 0 && form == nil)
	return out, nil
}

func validateQuestions(questions []question) error {
	if len(questions) == 0 || len(questions) > maxQuestions {
		return fmt.Errorf("questions has %d items; pass between 1 and %d", len(questions), maxQuestions)
	}
	for i, q := range questions {
		if q.ID == "" || q.ID == formID || slices.IndexFunc(questions, func(other question) bool { return other.ID == q.ID }) != i {
			return fmt.Errorf("the id %q is invalid; each question requires a unique id other than %q", q.ID, formID)
		}
	}
	return nil
}

func (q question) toFormField() map[string]any {
	field := map[string]any{"type": "string", "description": q.Prompt}
	if len(q.Options) > 0 {
		field["enum"] = q.Options
	}
	return field
}

// buildElicitations returns the requests that the client supports: one for the form, and one for each page that the user has not seen.
func buildElicitations(ctx context.Context, questions []question, pages map[string]*secretPage, fields map[string]any) mcp.InputRequests {
	requests, capability := mcp.InputRequests{}, getCapabilities(ctx).Elicitation
	if capability == nil {
		return requests
	}
	if len(fields) > 0 && (capability.Form != nil || capability.URL == nil) { // an empty capability means forms
		requests[formID] = mcp.NewElicitationInputRequest(mcp.ElicitationParams{
			Message: "The Human Behavior install has a question.", RequestedSchema: map[string]any{"type": "object", "properties": fields},
		})
	}
	for _, q := range questions {
		if page := pages[q.ID]; page != nil && capability.URL != nil && !page.isShown.Load() {
			params := mcp.ElicitationParams{Mode: mcp.ElicitationModeURL, Message: q.Prompt, URL: page.url}
			if !isModernProtocol(ctx) {
				params.ElicitationID = page.id
			}
			requests[q.ID] = mcp.NewElicitationInputRequest(params)
		}
	}
	return requests
}

func getNextStep(out askOut, questionCount int, isFormUnavailable bool) string {
	switch {
	case len(out.Links) > 0:
		return "Show the user each link, where they can enter the secret without you seeing it. Then ask those questions again. Ask any others in chat."
	case isFormUnavailable:
		return "This client cannot show a form. Ask the user in chat, or choose the safest option and report that."
	case len(out.Answers) < questionCount:
		return "The user did not answer every question. Do not ask again; choose the safest option and report that."
	}
	return "Continue."
}
