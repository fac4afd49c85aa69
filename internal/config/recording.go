package config

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Privacy levels.
const (
	PrivacyStandard = "standard" // scrubs input values, URL parameters, email addresses, card numbers and tokens
	PrivacyStrict   = "strict"   // also masks all page text and console arguments
	PrivacySDK      = "sdk"      // relies on the SDK's own masking
)

// Consent modes.
const (
	ConsentAuto   = "auto"   // gates on the app's consent manager, if it has one
	ConsentManual = "manual" // waits for setRecordingConsent(true)
	ConsentNone   = "none"
)

// Record modes.
const (
	RecordAlways     = "always"
	RecordProduction = "production" // the dev server does not record
)

// The values of each Recording option, with the default first.
var (
	PrivacyLevels = []string{PrivacyStandard, PrivacyStrict, PrivacySDK}
	ConsentModes  = []string{ConsentAuto, ConsentManual, ConsentNone}
	RecordModes   = []string{RecordAlways, RecordProduction}
)

// Recording contains the options that determine what the app records, and when. An empty
// value was not specified: a new install uses the default, and a rerun keeps the current value.
type Recording struct {
	Privacy, Consent, Record string
	Identify                 bool
}

// Validate returns an error for the first option with an unknown value.
func (r Recording) Validate() error {
	validate := func(option, value string, values []string) error {
		if value == "" || slices.Contains(values, value) {
			return nil
		}
		return fmt.Errorf("unknown %s value %q; use one of %s", option, value, strings.Join(values, ", "))
	}
	return cmp.Or(validate("privacy", r.Privacy, PrivacyLevels), validate("consent", r.Consent, ConsentModes), validate("record", r.Record, RecordModes))
}

// WithDefaults returns r with each unspecified option taken from defaults.
func (r Recording) WithDefaults(defaults Recording) Recording {
	return Recording{cmp.Or(r.Privacy, defaults.Privacy), cmp.Or(r.Consent, defaults.Consent), cmp.Or(r.Record, defaults.Record), r.Identify || defaults.Identify}
}
