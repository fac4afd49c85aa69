package cli

import (
	"bytes"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/example/hbwizard/pkg/acceptance"
	"github.com/example/hbwizard/pkg/acceptance/finding"
)

// addJSONFlag registers --json on cmd.
func (s *System) addJSONFlag(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&s.json, "json", false, "print one JSON document")
}

// printf prints text for the user: on stdout, or on stderr when stdout is for JSON.
func (s *System) printf(format string, args ...any) {
	out := s.Out
	if s.json {
		out = s.Err
	}
	fmt.Fprint(out, s.redactor.Clean(fmt.Sprintf(format, args...)))
}

// writeResult prints a command's result in the chosen form, and turns its status into the exit status.
func (s *System) writeResult(document any, text string, status finding.Status) error {
	if !s.json {
		s.printf("%s", text)
	} else if err := s.writeJSON(document); err != nil {
		return err
	}
	if status != finding.Success {
		return errUnsuccessful
	}
	return nil
}

func (s *System) writeJSON(document any) error {
	var encoded bytes.Buffer
	if err := acceptance.WriteJSON(&encoded, document); err != nil {
		return err
	}
	_, err := s.Out.Write(s.redactor.RedactJSON(encoded.Bytes()))
	return err
}
