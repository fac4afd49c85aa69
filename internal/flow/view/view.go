// Package view renders the state of a flow as terminal text.
package view

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/example/hbwizard/internal/flow"
	"github.com/example/hbwizard/internal/install"
	"github.com/example/hbwizard/internal/install/recipe"
	"github.com/example/hbwizard/pkg/acceptance/finding"
	"github.com/example/hbwizard/pkg/security"
	"github.com/example/hbwizard/pkg/security/redact"
)

// Style is what a terminal can show. The zero value is for a pipe.
type Style struct {
	Width int // 0 for no wrapping
	Color bool
}

// SGR codes.
const (
	plain  = ""
	bold   = "1"
	faint  = "2"
	red    = "31"
	green  = "32"
	yellow = "33"
	cyan   = "36"
)

// RenderFrame is the whole screen.
func (st Style) RenderFrame(s flow.State) string {
	if s.GetScreen() != flow.Outro {
		return st.RenderHeader(s) + st.RenderBody(s) + st.RenderLiveArea(s, Input{})
	}
	frame := st.RenderHeader(s)
	if len(s.Tasks) > 0 {
		frame += st.RenderTasks(s) + "\n"
	}
	if frame += st.RenderBody(s); s.Outcome.Err != nil { // the command prints this one on stderr
		for line := range strings.SplitSeq("wizard: "+s.Outcome.Err.Error(), "\n") {
			frame += st.wrapText(red, line)
		}
	}
	return frame
}

// RenderHeader names the apps, once they are known.
func (st Style) RenderHeader(s flow.State) string {
	if s.Selected == nil {
		return ""
	}
	var text string
	for _, app := range s.Selected {
		text += st.wrapText(bold, "App: "+strings.TrimSuffix(app.Title+" in "+app.Root, " in ."))
	}
	if s.Manager != "" {
		text += st.wrapText(faint, "Package manager: "+s.Manager)
	}
	return text + "\n"
}

// RenderBody is the part of a screen that stays in the scrollback.
func (st Style) RenderBody(s flow.State) string {
	switch screen := s.GetScreen(); {
	case screen == flow.Health:
		return st.wrapText(yellow, "The dashboard seems to be down: "+s.Outage+".") + "\n"
	case screen == flow.Auth && s.SignIn != nil:
		return st.wrapText(plain, "To sign in, open this link and see that it shows the code "+s.SignIn.Code+":") + st.colorizeLine(cyan, s.SignIn.Link) + "\n"
	case screen == flow.Plan && s.Plan != nil:
		return st.renderProposal(s)
	case screen == flow.Review:
		return st.wrapText(plain, "The run changed:") + st.renderDiff(s.Review)
	case screen == flow.Outro:
		return st.renderOutcome(*s.Outcome)
	}
	return ""
}

func (st Style) renderProposal(s flow.State) string {
	var text string
	if s.Account != nil {
		text = st.wrapText(plain, "Project: "+s.Account.Project)
		if s.Account.Email != "" {
			text += st.wrapText(plain, "Signed in as: "+s.Account.Email)
		}
		text += st.wrapText(plain, "Directory: "+s.Dir) + "\n"
	}
	for _, command := range s.Plan.Commands {
		text += st.wrapText(plain, "Run: "+command) + "\n"
	}
	text += st.renderDiff(s.Plan.Diff)
	for _, note := range s.Plan.Notes {
		text += st.wrapText(plain, note) + "\n"
	}
	if s.Plan.Agent != "" {
		text += st.wrapText(yellow, s.Plan.Agent+", will read and edit this project, so its source goes to a model. Env files and the key do not.") + "\n"
	}
	return text
}

func (st Style) renderDiff(diff string) string {
	var text strings.Builder
	for line := range strings.Lines(diff) {
		color := map[byte]string{'+': green, '-': red, '@': cyan}[line[0]]
		if strings.HasPrefix(line, "+++") || strings.HasPrefix(line, "---") {
			color = bold
		}
		text.WriteString(st.colorizeLine(color, strings.TrimSuffix(line, "\n")))
	}
	if diff != "" {
		text.WriteString("\n")
	}
	return text.String()
}

func (st Style) renderOutcome(outcome flow.Outcome) string {
	if outcome.Summary != "" || outcome.Err != nil {
		return st.renderBlock(plain, outcome.Summary)
	}
	var text string
	if len(outcome.Changed) > 0 {
		text = st.renderBlock(bold, "Changed:\n  "+strings.Join(outcome.Changed, "\n  ")) + "\n"
	}
	for _, note := range outcome.ListNewNotes() {
		text += st.renderBlock(plain, note) + "\n"
	}
	for _, app := range outcome.ListApps() {
		for _, found := range app.Findings {
			if len(outcome.Apps) > 0 && found.File == "" {
				found.File = app.App
			}
			text += st.renderBlock(map[finding.Severity]string{finding.Error: red, finding.Warning: yellow}[found.Severity], found.FormatText())
		}
	}
	statusColors := map[finding.Status]string{finding.Success: green, finding.NeedsAttention: yellow, finding.Failed: red}
	for _, app := range outcome.ListApps() {
		text += st.renderBlock(statusColors[app.Status], outcome.FormatAppVerdict(app))
	}
	if len(outcome.NextSteps) > 0 {
		text += "\n" + st.renderBlock(bold, "Next:\n"+recipe.FormatSteps(outcome.NextSteps))
	}
	return text
}

// renderBlock colors the first line, and wraps every line outside a Markdown code fence.
func (st Style) renderBlock(headingColor, block string) string {
	var text strings.Builder
	color, inFence := headingColor, false
	for line := range strings.Lines(block) {
		line = strings.TrimSuffix(line, "\n")
		if isFence := strings.Contains(line, "```"); inFence || isFence {
			inFence = inFence != isFence
			text.WriteString(st.colorizeLine(plain, line))
		} else {
			text.WriteString(st.wrapText(color, line))
		}
		color = plain
	}
	return text.String()
}

// Input is the user's partial answer.
type Input struct {
	Cursor int
	Typed  string
}

// RenderTasks lists the steps of the run.
func (st Style) RenderTasks(s flow.State) string {
	var text string
	for _, task := range s.Tasks {
		appearance := map[install.StepStatus][2]string{install.StepPending: {faint, "○"}, install.StepRunning: {cyan, "●"}, install.StepDone: {green, "✓"}, install.StepFailed: {red, "✗"}}[task.Status]
		text += st.wrapText(appearance[0], appearance[1]+" "+task.Label)
	}
	return text
}

// RenderLiveArea is the part of a screen that is redrawn: the run's steps, and the prompt.
func (st Style) RenderLiveArea(s flow.State, input Input) string {
	var text string
	switch screen := s.GetScreen(); {
	case screen == flow.Auth && s.SignIn != nil:
		text = st.wrapText(faint, "Waiting for you to approve…")
	case screen == flow.Auth:
		text = st.wrapText(faint, "Next, sign in to Human Behavior.")
	case screen == flow.Run || screen == flow.Question:
		text = st.RenderTasks(s)
		for _, line := range s.Log[max(0, len(s.Log)-3):] {
			text += st.colorizeLine(faint, st.truncateLine("  "+line))
		}
	}
	prompt := s.GetPrompt()
	if prompt.Text == "" {
		return text
	}
	text += st.wrapText(bold, prompt.Text)
	if prompt.Typed {
		return text + st.wrapText(cyan, "> "+input.Typed+"▏") + st.wrapText(faint, "Enter answers; Esc gives no answer.")
	}
	for i, choice := range prompt.Choices {
		if i == input.Cursor {
			text += st.wrapText(cyan, fmt.Sprintf("› %s  %s", choice.Key, choice.Label))
		} else {
			text += st.wrapText(plain, fmt.Sprintf("  %s  %s", choice.Key, choice.Label))
		}
	}
	return text
}

// colorizeLine returns one line. It replaces control characters, so project text cannot send escape sequences.
func (st Style) colorizeLine(color, line string) string {
	line = security.SanitizeControlChars(redact.Text(line))
	if st.Color && color != plain {
		line = "\x1b[" + color + "m" + line + "\x1b[0m"
	}
	return line + "\n"
}

func (st Style) truncateLine(line string) string {
	if runes := []rune(line); st.Width > 1 && len(runes) >= st.Width {
		return string(runes[:st.Width-2]) + "…"
	}
	return line
}

// WrapLine wraps a line of plain text.
func (st Style) WrapLine(line string) string { return st.wrapText(plain, line) }

// wrapText wraps at spaces only, so that a link or a path can still be copied.
func (st Style) wrapText(color, line string) string {
	indent := strings.Repeat(" ", len(line)-len(strings.TrimLeft(line, " 0123456789.")))
	var text, current string
	for _, word := range strings.SplitAfter(line, " ") {
		if st.Width > 0 && strings.TrimSpace(current) != "" && utf8.RuneCountInString(current+strings.TrimSpace(word)) >= st.Width {
			text, current = text+st.colorizeLine(color, strings.TrimRight(current, " ")), indent
		}
		current += word
	}
	return text + st.colorizeLine(color, current)
}
