package trace

import (
	"slices"

	"github.com/example/hbwizard/internal/analysis/eval"
	"github.com/example/hbwizard/internal/analysis/framework"
	"github.com/example/hbwizard/internal/syntax/source"
)

// Origins are the possible sources of a value.
type Origins struct {
	Reads    []Read
	Literals []eval.Piece // including empty ones
	Unknown  bool         // a source cannot be resolved statically
	Object   bool
}

// Read is a read of an env variable.
type Read struct {
	framework.Variable
	At             source.Location
	IsSlashTrimmed bool // the code removes a trailing slash from the value
}

// ResolveOrigins resolves a value to literals and env variables.
func (t *Trace) ResolveOrigins(value eval.Value) Origins {
	var origins Origins
	t.addOrigins(&origins, value, 8)
	return origins
}

func (t *Trace) addOrigins(origins *Origins, value eval.Value, depth int) {
	for _, option := range eval.ListAlternatives(value) {
		switch v := option.(type) {
		case eval.Undefined, eval.Bool:
		case *eval.Object:
			origins.Object = true
		case *eval.Text:
			pieces := slices.DeleteFunc(slices.Clone(v.Pieces), func(piece eval.Piece) bool { return !piece.IsInterpolated && piece.Text == "" })
			if text, known := v.GetString(); known && len(v.Pieces) > 0 {
				origins.Literals = append(origins.Literals, eval.Piece{Text: text, At: v.Pieces[0].At})
			} else if len(pieces) == 1 && depth > 0 {
				t.addOrigins(origins, pieces[0].Value, depth-1)
			} else {
				origins.Unknown = true
			}
		case *eval.External:
			variable, ok := t.App.Env.TraceRead(v)
			if !ok || depth == 0 {
				origins.Unknown = true
				continue
			}
			if variable.Name != "" {
				origins.Reads = append(origins.Reads, Read{variable, v.At, v.IsSlashTrimmed})
			}
			if variable.NotExposedReason == "" && (variable.Name == "" || variable.Value != nil) {
				t.addOrigins(origins, variable.Value, depth-1)
			}
		default:
			origins.Unknown = true
		}
	}
}

// ResolveValue returns the most likely value in a production build, and whether it is statically known.
// The value may be a secret.
func (t *Trace) ResolveValue(origins Origins) (string, bool) {
	for _, mode := range slices.Backward(t.App.Env.ListModes()) {
		for _, read := range origins.Reads {
			switch definition := t.App.Env.Lookup(t.Repo.Tree, mode, read.Variable); {
			case read.NotExposedReason != "":
			case len(definition.UnsetReferences) > 0: // the shell can set it
				return "$" + definition.UnsetReferences[0], false
			case definition.Value != "":
				return definition.Value, true
			}
		}
	}
	for _, literal := range origins.Literals {
		if literal.Text != "" {
			return literal.Text, true
		}
	}
	return "", !origins.Unknown
}
