package cli

import (
	"fmt"
	"log"
	"os"
	"runtime"

	"github.com/example/hbwizard/internal/flow"
	"github.com/example/hbwizard/internal/flow/view"
	"github.com/example/hbwizard/pkg/security/redact"
)

// verboseLog is a file for a bug report. It contains no secret and no diff.
type verboseLog struct {
	file     *os.File
	logger   *log.Logger
	redactor *redact.Redactor
	last     string
}

func openLog(redactor *redact.Redactor) (*verboseLog, error) {
	file, err := os.CreateTemp("", "wizard-*.log")
	if err != nil {
		return nil, fmt.Errorf("creating the log: %w", err)
	}
	l := &verboseLog{file: file, redactor: redactor, logger: log.New(file, "", log.Lmicroseconds)}
	l.writeLine(fmt.Sprint("wizard ", getVersion(), " on ", runtime.GOOS, "/", runtime.GOARCH))
	return l, nil
}

func (l *verboseLog) writeLine(text string) {
	l.logger.Println(l.redactor.Clean(text))
}

func (l *verboseLog) writeState(s flow.State) {
	text := fmt.Sprintf("screen %s, phase %s, tasks %v", s.GetScreen(), s.Phase, s.Tasks)
	for _, app := range s.Selected {
		text += fmt.Sprintf(", app %+v", app.Summary)
	}
	if s.GetScreen() == flow.Outro {
		text += fmt.Sprintf(", error %v\n%s", s.Outcome.Err, view.Style{}.RenderBody(s))
	}
	if text != l.last {
		l.last = text
		l.writeLine(text)
	}
}

func (l *verboseLog) close(sys *System) {
	_ = l.file.Close()
	fmt.Fprintf(sys.Err, "The log is in %s\n", l.file.Name())
}
