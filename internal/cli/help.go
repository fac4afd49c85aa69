package cli

import (
	"strings"
	"sync"

	"github.com/spf13/cobra"
)

// registerTemplateFunctions runs once, because Cobra keeps the functions in a global map.
var registerTemplateFunctions = sync.OnceFunc(func() {
	const suffix = "[=true|false]" // pflag appends it to every boolean flag
	cobra.AddTemplateFunc("omitBooleanValues", strings.NewReplacer(suffix, strings.Repeat(" ", len(suffix))).Replace)
})
