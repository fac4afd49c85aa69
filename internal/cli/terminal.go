package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	tea "charm.land/bubbletea/v2"
	"golang.org/x/term"

	"github.com/example/hbwizard/internal/flow"
	"github.com/example/hbwizard/internal/flow/view"
	"github.com/example/hbwizard/internal/platform/process"
)

// runInTerminal runs the flow under Bubble Tea. Final text goes into
// the scrollback, and only the steps and the prompt are redrawn.
func runInTerminal(ctx context.Context, sys *System, options flow.Options, automatic autoPolicy) (flow.Outcome, error) {
	ctx, interrupt := context.WithCancel(ctx)
	defer interrupt()
	width, _, _ := term.GetSize(int(os.Stdout.Fd()))
	style := view.Style{Width: width, Color: !sys.env.NoColor}
	screen := &display{sys: sys, model: terminal{style: style, choices: make(chan flow.Choice, 1), interrupt: interrupt}}
	defer screen.close()
	ctx = process.WithTerminal(ctx, screen.releaseTerminal)
	printed, record := scrollback{style: style}, options.OnChange
	var previous flow.State
	options.OnChange = func(s flow.State) {
		record(s)
		text := printed.renderNewText(s)
		if s.Outcome != nil && previous.Outcome == nil && len(s.Tasks) > 0 {
			text = style.RenderTasks(s) + "\n" + text
		} else if previous.Outcome != nil && len(s.Log) > len(previous.Log) {
			text += "\n" + style.WrapLine(s.Log[len(s.Log)-1])
		}
		previous = s
		screen.show(s, sys.redactor.Redact(text))
	}
	f, err := flow.Open(ctx, options)
	if err != nil {
		return flow.Outcome{}, err
	}
	options.OnChange(f.GetState())
	ask := func(s flow.State) flow.Choice {
		screen.send(s, promptMessage{})
		select {
		case choice := <-screen.model.choices:
			return choice
		case <-ctx.Done():
			return s.GetPrompt().GetCancelChoice()
		}
	}
	return driveFlow(f, automatic, ask, func(err error) { screen.show(f.GetState(), style.WrapLine(err.Error())) })
}

// display starts Bubble Tea only when there is something to wait for. Bubble Tea queries
// the terminal at start-up, and a quick exit would leave the replies at the shell's prompt.
type display struct {
	sys       *System
	model     terminal
	programMu sync.Mutex
	program   *tea.Program
	running   sync.WaitGroup
}

func (d *display) send(messages ...tea.Msg) {
	d.programMu.Lock()
	defer d.programMu.Unlock()
	if d.program == nil {
		d.program = tea.NewProgram(&d.model, tea.WithInput(d.sys.In), tea.WithOutput(d.sys.Out), tea.WithoutSignalHandler())
		d.running.Go(func() {
			if _, err := d.program.Run(); err != nil {
				fmt.Fprintln(d.sys.Err, "wizard: the terminal failed:", err)
				d.model.interrupt()
			}
		})
	}
	for _, message := range messages {
		d.program.Send(message)
	}
}

func (d *display) show(s flow.State, text string) {
	d.programMu.Lock()
	started := d.program != nil
	d.programMu.Unlock()
	if !started && !s.IsLongRunning() {
		fmt.Fprint(d.sys.Out, text)
		return
	}
	messages := []tea.Msg{s}
	for line := range strings.Lines(text) { // one at a time, since a block taller than the window is cut
		messages = append(messages, tea.Println(cmp.Or(strings.TrimSuffix(line, "\n"), " "))())
	}
	d.send(messages...)
}

// releaseTerminal suspends Bubble Tea, which is running whenever a package manager is.
func (d *display) releaseTerminal() (restore func()) {
	d.send()
	_ = d.program.ReleaseTerminal() // on an error the prompt is still readable
	return func() { _ = d.program.RestoreTerminal() }
}

// close erases what was redrawn, and restores the terminal.
func (d *display) close() {
	if d.program != nil {
		d.send(flow.State{Outcome: &flow.Outcome{}, OutroDismissed: true}, tea.Quit())
		d.running.Wait()
	}
}

// promptMessage notifies the terminal that the flow waits for the user.
type promptMessage struct{}

type terminal struct {
	style       view.Style
	state       flow.State
	isPrompting bool
	input       view.Input
	choices     chan flow.Choice
	interrupt   func()
}

func (t *terminal) Init() tea.Cmd { return nil }

func (t *terminal) Update(message tea.Msg) (tea.Model, tea.Cmd) {
	switch m := message.(type) {
	case flow.State:
		t.state = m
	case promptMessage:
		t.isPrompting, t.input = true, view.Input{}
	case tea.WindowSizeMsg:
		t.style.Width = m.Width
	case tea.PasteMsg:
		t.input.Typed += strings.Join(strings.Fields(m.Content), " ")
	case tea.KeyPressMsg:
		if m.String() == "ctrl+c" {
			t.interrupt()
		} else if prompt := t.state.GetPrompt(); t.isPrompting && prompt.Text != "" {
			t.handleKey(prompt, m)
		}
	}
	return t, nil
}

func (t *terminal) handleKey(prompt flow.Prompt, key tea.KeyPressMsg) {
	submit := func(choice flow.Choice) { t.isPrompting = false; t.choices <- choice }
	typed := []rune(t.input.Typed)
	switch name := key.String(); {
	case name == "esc":
		submit(prompt.GetCancelChoice())
	case prompt.Typed && name == "enter" && len(typed) > 0:
		submit(flow.NewTypedChoice(t.input.Typed))
	case prompt.Typed && name == "backspace":
		t.input.Typed = string(typed[:max(0, len(typed)-1)])
	case prompt.Typed:
		t.input.Typed += key.Text
	case name == "enter":
		submit(prompt.Choices[t.input.Cursor])
	case name == "up":
		t.input.Cursor = max(0, t.input.Cursor-1)
	case name == "down":
		t.input.Cursor = min(len(prompt.Choices)-1, t.input.Cursor+1)
	default:
		if i := slices.IndexFunc(prompt.Choices, func(choice flow.Choice) bool { return choice.Key == strings.ToLower(key.Text) }); i >= 0 {
			submit(prompt.Choices[i])
		}
	}
}

func (t *terminal) View() tea.View {
	state := t.state
	if !t.isPrompting { // a prompt that is answered for the user is never drawn
		state.Busy, state.Question, state.Review = true, nil, ""
	}
	return tea.NewView(t.style.RenderLiveArea(state, t.input))
}
