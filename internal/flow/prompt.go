package flow

import (
	"slices"
	"strconv"
)

// Choice is an action with its arguments, as the user selects it.
type Choice struct {
	Key, Label string
	Action     ActionID
	Params     Params
}

// Prompt is the decision that a screen asks the user for. The first choice is the default.
type Prompt struct {
	Text    string
	Choices []Choice
	Typed   bool // the answer is typed, and becomes the value of answer_question
}

// GetCancelChoice returns the choice that cancels.
func (p Prompt) GetCancelChoice() Choice {
	return p.Choices[slices.IndexFunc(p.Choices, func(choice Choice) bool { return choice.Key == "n" })]
}

// NewTypedChoice is the choice that gives a typed answer.
func NewTypedChoice(answer string) Choice {
	return Choice{Action: ActionAnswerQuestion, Params: Params{"value": answer}}
}

// GetPrompt returns the screen's question. It has no choices when there is nothing to ask.
func (s State) GetPrompt() Prompt {
	cancel := Choice{"n", "Cancel", ActionCancel, nil}
	numbered := func(choices []Choice, label string, action ActionID, name, value string) []Choice {
		return append(choices, Choice{strconv.Itoa(len(choices) + 1), label, action, Params{name: value}})
	}
	var choices []Choice
	switch screen := s.GetScreen(); {
	case !s.IsWaiting():
	case screen == Intro:
		return Prompt{Text: "Install the SDK here?", Choices: []Choice{{"y", "Continue", ActionConfirmSetup, nil}, cancel}}
	case screen == Setup:
		for _, app := range s.Apps {
			choices = numbered(choices, app.Root+"  "+app.Title, ActionChoose, "value", app.Root)
		}
		return Prompt{Text: "Which app?", Choices: append(choices, Choice{"a", "All of them, except examples", ActionChooseAll, nil}, cancel)}
	case screen == Health:
		return Prompt{Text: "What now?", Choices: []Choice{
			{"y", "Try to sign in anyway", ActionDismissOutage, nil}, {"l", "Install with a placeholder key, and sign in later", ActionUseLocal, nil}, cancel,
		}}
	case screen == Plan && s.Plan.SignInOnly:
		return Prompt{Text: "Is this right?", Choices: []Choice{{"y", "Yes", ActionConfirmPlan, nil}, cancel}}
	case screen == Plan:
		text := "Apply this plan?"
		choices = []Choice{{"y", "Apply", ActionConfirmPlan, nil}}
		if s.Plan.CanIdentify && s.Plan.Identify {
			choices = append(choices, Choice{"i", "Do not identify signed-in users", ActionToggleIdentify, nil})
		} else if s.Plan.CanIdentify {
			text = "Apply this plan, or also identify signed-in users?"
			choices = append(choices, Choice{"i", "Identify signed-in users by their ID", ActionToggleIdentify, nil})
		}
		return Prompt{Text: text, Choices: append(choices, cancel)}
	case screen == Question:
		for _, option := range s.Question.Options {
			choices = numbered(choices, option, ActionAnswerQuestion, "value", option)
		}
		return Prompt{"The agent asks: " + s.Question.Text, append(choices, Choice{"n", "No answer", ActionCancelQuestion, nil}), len(choices) == 0}
	case screen == Review:
		return Prompt{Text: "Proving runs this code. Run it?", Choices: []Choice{{"n", "No", ActionSkipProve, nil}, {"y", "Yes", ActionConfirmProve, nil}}}
	case screen == MCP:
		for _, host := range s.Hosts {
			choices = numbered(choices, host.Title+", in "+host.File, ActionRegisterMCP, "client", host.ID)
		}
		return Prompt{Text: "Give your coding agent the wizard's tools?", Choices: append([]Choice{{"n", "No", ActionSkipMCP, nil}}, choices...)}
	case screen == KeepSkills:
		return Prompt{Text: "Keep the install-sdk skill in this project?", Choices: []Choice{
			{"n", "No", ActionKeepSkills, Params{"kept": "false"}}, {"y", "Yes", ActionKeepSkills, Params{"kept": "true"}},
		}}
	}
	return Prompt{}
}
