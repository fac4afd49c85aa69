package audit

import "strings"

// describeFix returns the advice for a leak. hasModule is set for an install with the generated module.
func describeFix(found occurrence, hasModule bool) string {
	switch {
	case found.isMaskable && hasModule:
		return "Run `wizard audit --fix`, which adds the selector to privateSelectors in the generated module."
	case found.kind == BeforeConsent && hasModule:
		return "Run `wizard --consent auto`, or `wizard --consent manual`, and call setRecordingConsent(true) only after consent."
	case found.kind == BeforeConsent:
		return "Call HumanBehaviorTracker.init only after consent. stop() does not undo it."
	case found.selector == "html" || found.selector == "body":
		return "Move the value into an element of its own, which can then be masked."
	case found.kind == Console:
		return "Do not pass the value to console.warn or console.error, or set enableConsoleTracking: false in the init options."
	case found.kind == EventProperty:
		return "Remove the value from the event or the user's properties. Identify a user by an opaque ID."
	case found.cause == failedRequestCause:
		return "Send the value in the request's body or a header, or set enableNetworkTracking: false in the init options."
	case found.kind == URL && (hasModule || found.cause != ""):
		return "Keep the value out of the URL's path. The generated module masks queries and fragments unless its privacyLevel is 'sdk'."
	case found.kind == URL && !found.isMaskable:
		return "No SDK option removes queries and fragments. Keep private values out of them, or install the generated module: `wizard uninstall`, then `wizard`."
	case found.kind == TypedValue && found.detail == fieldValueDetail:
		return "Remove mode: 'visibility-first' from redactionStrategy, or add the class rr-block to the field."
	case found.kind == HiddenInput || strings.HasSuffix(found.detail, " attribute"):
		return "Add the class rr-block to the element; rr-mask does not cover attributes or hidden values."
	}
	return "Add the class rr-mask to the element."
}
