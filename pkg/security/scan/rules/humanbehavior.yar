// Misuse of the SDK. These run on what is written, and triage may drop those that are not critical.

rule hardcoded_host {
  meta:
    category = "humanbehavior_host"
    severity = "medium"
    message = "The ingestion host is written here. Read it from an env variable, and set that with set_env_values."
  strings:
    // A Content Security Policy must name the host, so only files that use the SDK count.
    $sdk = /humanbehavior-js|HumanBehavior(Tracker|Provider)|posthog-react-native/ private
    $option = /ingestion_?url["']?\s{0,4}[:=]\s{0,20}([^,;}\n]{1,120}(\?\?|\|\|)\s{0,20})?\{?["'`]https?:\/\/[^\s"'`]{1,100}/ nocase
    $value = /(\bhost\s{0,4}:|=)\s{0,20}["'`]https:\/\/ingest\.humanbehavior\.[^\s"'`]{1,100}/
  condition:
    $sdk and ($option or $value)
}

rule sensitive_data_in_call {
  meta:
    category = "humanbehavior_privacy"
    severity = "high"
    message = "This sends a password, a token, or payment, identity or health data to analytics. Leave that property out."
  strings:
    // The call, arguments with up to three inner calls, then the name as a key or as a value.
    $property = /(customEvent|trackEvent|identifyUser|identifyUserGlobally|sendEventGlobally|addUserInfo|set(User|Session)Propert(y|ies)|(posthog|tracker)\??\.(capture|identify|track))(\?\.)?\(([^();]{0,130}\([^();]{0,50}\)){0,3}([^();]{0,200}[{,.:])\s{0,20}["']?((user|new|plain)?_?password|passwd|passcode|ssn|social_?security(_?number)?|(credit_?)?card_?(number|num|no)|credit_?card|cc_?(number|num)|cvv|cvc|iban|(bank_?account|routing|passport)(_?number)?|tax_?id|national_?id|drivers?_?license|date_?of_?birth|dob|birth_?date|diagnosis|medical_?record|(access|refresh|auth|session|id)?_?token|jwt|(client|api)?_?secret|(secret|private)_?key)(["']\s{0,2}:|\s{0,20}[,:})])/ nocase
    $named = /set(User|Session)Property\(\s{0,20}["'](password|ssn|card_?number|credit_?card|cvv|cvc|iban|date_?of_?birth|access_?token)["']/ nocase
  condition:
    any of them
}

rule recording_disabled {
  meta:
    category = "humanbehavior_recording"
    severity = "medium"
    message = "This turns recording off. Leave the option out."
  strings:
    $sdk = /humanbehavior|posthog-react-native/ nocase private
    $off = /\b(enableSessionReplay|enableRecording)["']?\s{0,4}(:|=\{)\s{0,4}false/
    $disabled = /\bdisable_?(session_?)?recording["']?\s{0,4}:\s{0,4}true/ nocase
  condition:
    $sdk and ($off or $disabled)
}

rule masking_weakened {
  meta:
    category = "humanbehavior_privacy"
    severity = "high"
    message = "This records what people type. Keep inputs masked; options and classes that mask more are allowed."
  strings:
    $mode = /\bmode["']?\s{0,4}:\s{0,4}["'`]visibility-first/
    $off = /\bmaskAll(Text)?Inputs["']?\s{0,4}:\s{0,4}false/
  condition:
    any of them
}
