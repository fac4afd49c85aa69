package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/flow"
	"github.com/example/hbwizard/internal/flow/view"
	"github.com/example/hbwizard/internal/install"
)

// scrollback prints each part of a screen once, as it appears.
type scrollback struct {
	style        view.Style
	header, body string
}

func (b *scrollback) renderNewText(s flow.State) (text string) {
	if header := b.style.RenderHeader(s); header != b.header {
		text, b.header = header, header
	}
	if body := b.style.RenderBody(s); body != b.body && body != "" {
		text, b.body = text+body, body
	}
	return text
}

// runWithPlainOutput runs the flow line by line, for pipes, CI and --json.
func runWithPlainOutput(ctx context.Context, sys *System, options flow.Options, automatic autoPolicy) (flow.Outcome, error) {
	var printed scrollback
	var previous flow.State
	record := options.OnChange
	options.OnChange = func(s flow.State) {
		record(s)
		for i, task := range s.Tasks {
			if task.Status == install.StepRunning && previous.Tasks[i] != task {
				sys.printf("%s…\n", task.Label)
			}
		}
		for _, line := range s.Log[len(previous.Log):] {
			sys.printf("  %s\n", line)
		}
		if ending := s.GetScreen() == flow.Outro; ending && len(s.Tasks) > 0 && previous.Outcome == nil {
			sys.printf("\n")
		}
		if previous = s; !sys.json || s.GetScreen() != flow.Outro {
			sys.printf("%s", printed.renderNewText(s))
		}
	}
	f, err := flow.Open(ctx, options)
	if err != nil {
		return flow.Outcome{}, err
	}
	options.OnChange(f.GetState())
	ask := func(s flow.State) flow.Choice { return sys.askChoice(ctx, s.GetPrompt()) }
	return driveFlow(f, automatic, ask, func(err error) { sys.printf("%v\n", err) })
}

// driveFlow runs a flow to completion. It prompts on each screen for which the policy has no action.
func driveFlow(f *flow.Flow, automatic autoPolicy, ask func(flow.State) flow.Choice, reportError func(error)) (flow.Outcome, error) {
	for {
		s := f.WaitForDecision()
		if s.GetScreen() == flow.Done {
			return *s.Outcome, nil
		}
		action, err := automatic(s)
		if err != nil {
			return flow.Outcome{}, err
		}
		choice := flow.Choice{Action: action}
		if action == "" {
			choice = ask(s)
		}
		if err := f.PerformAction(choice.Action, choice.Params); err != nil {
			reportError(err)
		}
	}
}

// askChoice asks until it gets one of the choices. At the end of input it cancels.
func (s *System) askChoice(ctx context.Context, prompt flow.Prompt) flow.Choice {
	question := prompt.Text + " "
	if !prompt.Typed {
		question = prompt.Text + "\n"
		for _, choice := range prompt.Choices {
			question += fmt.Sprintf("  %s  %s\n", choice.Key, choice.Label)
		}
		question += "[" + prompt.Choices[0].Key + "] "
	}
	for {
		answer, err := s.readAnswer(ctx, question)
		switch {
		case err != nil:
			return prompt.GetCancelChoice()
		case prompt.Typed && answer != "":
			return flow.NewTypedChoice(answer)
		}
		answer = strings.ToLower(answer)
		if i := slices.IndexFunc(prompt.Choices, func(choice flow.Choice) bool {
			return answer == "" || answer == choice.Key || (answer == "yes" || answer == "no") && answer[:1] == choice.Key
		}); i >= 0 {
			return prompt.Choices[i]
		}
	}
}
