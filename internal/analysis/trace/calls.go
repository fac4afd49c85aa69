package trace

import (
	"cmp"
	"slices"
	"strings"

	"github.com/example/hbwizard/internal/analysis/eval"
	"github.com/example/hbwizard/internal/syntax/source"
	"github.com/example/hbwizard/manifests"
)

// SDKCall is a call site of an SDK export, or of a method of a value that the SDK returned.
type SDKCall struct {
	eval.Context
	// Path leads from the SDK's exports to the callee, as in "HumanBehaviorTracker.init().customEvent".
	Path    string
	At      source.Location
	Args    *eval.List
	Reached bool // from an entry of the app
}

// GetName returns the last element of Path.
func (c *SDKCall) GetName() string { return c.Path[strings.LastIndexByte(c.Path, '.')+1:] }

// IsActive reports whether the call is reachable in the browser.
func (c *SDKCall) IsActive() bool { return c.Reached && c.Runtime == eval.Browser }

// GetArgument returns the value at a path of argument index and property names.
func (c *SDKCall) GetArgument(keys []string) eval.Value {
	if len(keys) == 0 {
		return eval.Undefined{}
	}
	return eval.Get(c.Args, keys...)
}

// getRank is 0 for a call that every page executes, and increases as execution becomes less likely.
func (c *SDKCall) getRank() int {
	rank := 0
	for _, isPenalized := range []bool{!c.IsActive(), !c.Reached, c.UncertaintyReason != c.UnreachableReason, c.Page != ""} {
		if rank *= 2; isPenalized {
			rank++
		}
	}
	return rank
}

// InitCall is a call site that initializes the SDK.
type InitCall struct {
	manifests.InitSignature
	*SDKCall
	APIKey, IngestionURL ResolvedArgument
	// IsNeverStarted is set if the signature requires a call to Then, and the app has none.
	IsNeverStarted bool
}

// ResolvedArgument is the value of an argument, and its origins.
type ResolvedArgument struct {
	Value eval.Value
	Origins
}

// IsDelegated reports whether this is a provider that receives an already initialized client.
func (c *InitCall) IsDelegated() bool {
	client := c.GetArgument(c.Client)
	return client != nil && client != eval.Undefined{}
}

// ListActiveInitCalls lists the init calls that are reachable in the browser and not delegated.
func (t *Trace) ListActiveInitCalls() []*InitCall {
	return slices.DeleteFunc(slices.Clone(t.InitCalls), func(call *InitCall) bool { return !call.IsActive() || call.IsDelegated() })
}

// recordCall keeps one SDKCall for each call site and callee: the one with the lowest rank.
func (t *Trace) recordCall(observed eval.Call, reached bool) {
	if !isSDKSpecifier(t.App.GetSDK(), observed.Callee.Module) {
		return
	}
	call := &SDKCall{Context: observed.Context, Path: observed.Callee.Path, At: observed.At, Args: &eval.List{Items: observed.Args}, Reached: reached && observed.UnreachableReason == ""}
	if t.App.IsServerOnly(call.At.File.Path) {
		call.Runtime = eval.Server
	}
	index := slices.IndexFunc(t.Calls, func(other *SDKCall) bool {
		return other.Path == call.Path && other.At.File.Path == call.At.File.Path && other.At.Node.Pos == call.At.Node.Pos && other.At.Node.End == call.At.Node.End
	})
	if index < 0 {
		t.Calls = append(t.Calls, call)
	} else if call.getRank() < t.Calls[index].getRank() {
		t.Calls[index] = call
	}
}

func (t *Trace) findInitSignature(call *SDKCall) (manifests.InitSignature, bool) {
	for _, signature := range t.App.GetSDK().InitSignatures {
		if signature.Call == call.Path {
			return signature, true
		}
	}
	return manifests.InitSignature{}, false
}

func (t *Trace) hasInitCall() bool {
	return slices.ContainsFunc(t.Calls, func(call *SDKCall) bool { _, isInit := t.findInitSignature(call); return isInit })
}

// collectInitCalls derives InitCalls from Calls.
func (t *Trace) collectInitCalls() {
	for _, call := range slices.Clone(t.Calls) { // resolving a lazy argument can append to Calls
		signature, isInit := t.findInitSignature(call)
		if !isInit {
			continue
		}
		resolve := func(keys []string) ResolvedArgument {
			value := call.GetArgument(keys)
			return ResolvedArgument{value, t.ResolveOrigins(value)}
		}
		isStarted := slices.ContainsFunc(t.Calls, func(other *SDKCall) bool { return other.Path == call.Path+"()."+signature.Then })
		t.InitCalls = append(t.InitCalls, &InitCall{
			InitSignature: signature, SDKCall: call, APIKey: resolve(signature.Key), IngestionURL: resolve(signature.URL),
			IsNeverStarted: signature.Then != "" && !isStarted,
		})
	}
	slices.SortStableFunc(t.InitCalls, func(a, b *InitCall) int { return cmp.Compare(a.getRank(), b.getRank()) })
}
