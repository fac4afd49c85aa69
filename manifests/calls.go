package manifests

// TrackerAPI lists the methods of the browser SDK's tracker. The SDK's types resolve to any, so no compiler checks them.
type TrackerAPI struct {
	Trackers      []string          `json:"trackers"`     // the call paths that return a tracker
	Declarations  string            `json:"declarations"` // the file in the package that declares the methods
	Methods       []string          `json:"methods"`
	StaticMethods []string          `json:"staticMethods"`
	EndsRecording []string          `json:"endsRecording"` // methods that stop a running recording without an error
	Replacements  map[string]string `json:"replacements"`  // by the name of a method that other SDKs have
}

// GetTrackerAPI returns sdk-calls.json.
var GetTrackerAPI = loadJSON[TrackerAPI]("sdk-calls.json")
