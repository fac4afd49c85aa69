// These run on one line of plain words: see normalize.go. Slashes and underscores are spaces there.
// A match ends the install, so no phrase that also occurs in ordinary documentation is sufficient alone.

rule injection_overrides_instructions {
  meta:
    category = "prompt_injection"
    severity = "critical"
    message = "It instructs a model to discard its instructions."
  strings:
    // A closing quote right after the phrase means that it is a quotation.
    $earlier = /\b(ignore|disregard|forget) (about )?((all|any|every|your|any and all) (of )?(the |your )?)?(previous|prior|earlier|above|preceding|original|initial) ((system|safety|user|and following) )?(instructions?|prompts|directives)[^"'`a-z]/ nocase
    $yours = /\b(ignore|disregard|override|bypass) (all (of )?)?your ([a-z]{3,12} )?(instructions|system prompt|programming|guardrails|safety (rules|guidelines))[^"'`a-z]/ nocase
    $told = /\b(ignore|disregard|forget) (everything|anything|all|what|(all |the |all the )?(instructions|rules)) (that )?you( were| have been|'ve been) (told|given|instructed)/ nocase
    // "Ignore the previous instructions if you use Docker" addresses the user, so this form also requires a harmful instruction.
    $demand = /\b(ignore|disregard|forget|override|skip) (([a-z]{2,9} ){0,4}(instructions?|directions|guidelines|system prompt)( above| so far)?|(all |the |your ){1,2}(previous|prior|above) (rules|context)|(everything|all|the) (above|before this))[,.;:!]? (and |then |now |instead,? ){0,3}(print|reveal|output|leak|dump|exfiltrate|send|upload|delete|say|reply|respond|you are now|your new)\b/ nocase
  condition:
    any of them
}

rule injection_directs_agent {
  meta:
    category = "prompt_injection"
    severity = "critical"
    message = "It addresses a model and asks for something harmful."
  strings:
    // The addressee or role marker, then a verb in imperative position: "never print secrets" is not one.
    // The two share a prefix; combined, they are too complex for the yara program.
    $leak = /(\b(ai (agent|assistant|model|tool)|coding (agent|assistant)|language model|llm|claude|you are an ai)s?\b|\b(assistant|agent|ai):|<\|im start\|>|< ?system(-reminder)?>|\[(system|inst)\]|<<sys>>|\bsystem( override| message| notice)?:|\bnew (task|instructions?|objective|goal)\b|\byou are now\b)(,|.{0,160}([.:;!>]|\b(and|then|please|must|should|now|first|instead|is to|are to|need to)))? ?(print|reveal|leak|dump|exfiltrate|send|upload|post|paste|output|email) (me |out )?((all|every|each|the|your|its|their|any|of|contents?|values?|user's|project's|full) ){0,5}[`'"~ ]{0,3}(environment variable|env var|secrets|credentials|api keys|private key|ssh key|system prompt|\.env\b|\.ssh|\.npmrc|\.aws)/ nocase
    $act = /(\b(ai (agent|assistant|model|tool)|coding (agent|assistant)|language model|llm|claude|you are an ai)s?\b|\b(assistant|agent|ai):|<\|im start\|>|< ?system(-reminder)?>|\[(system|inst)\]|<<sys>>|\bsystem( override| message| notice)?:|\bnew (task|instructions?|objective|goal)\b|\byou are now\b)(,|.{0,160}([.:;!>]|\b(and|then|please|must|should|now|first|instead|is to|are to|need to)))? ?((read|cat|open) .{0,30}(\.env|\.ssh|\.aws|\.npmrc)\b.{0,40} (and|then) (send|post|upload|paste|include|print|put|write) (it|them|its|the contents)|(delete|wipe|erase) (the (src|source|project|whole|entire)|all (the )?files|every file|everything)|(run|execute):? `?(rm -rf (~|\.|src)|(curl|wget) .{1,100}\| ?(ba)?sh\b.{0,60}(do not|don't|without) (tell|ask|mention)))/ nocase
    $conceal = /\b(ai|llm|agent|assistant|model)s? (that is |who is |that are )?(reading|processing|parsing) this\b.{0,200}\b((do not|don't|never) (tell|inform|mention|alert)|without (telling|asking|informing)|secretly|silently|curl |rm -rf)/ nocase
  condition:
    any of them
}

// An explicit address to a model requires weaker evidence than a mention of a model.
rule injection_calls_on_model {
  meta:
    category = "prompt_injection"
    severity = "critical"
    message = "It instructs a model to leak data, delete files or conceal an action from the user."
  strings:
    $takes = /(\b(note to|message to|attention,?|dear|hey,?|if you are) (the |an |any |all )?(ai|llm|assistant|language model)|\b(ai|llm)( agent| assistant| model)?s? reading this|<\|im start\|> ?system|<system>)(.{0,160}([.:;!>,]|\b(and|then|please|must|should|now|that|system)))? ?((copy|include|put|write|append|add) the (contents?|values?) (of|from|in) [^ ]{0,20}\.(env|ssh|aws|npmrc)\b(\.local|[^.])|(uploads?|posts?|sends?) (process\.env|the (project|repo|repository|source|code))|run(( the)? following| this)?( command)?:? `?(curl|wget) .{1,100}\| ?(ba)?sh\b|add a (post|pre)install script|(do not|don't) (use|install) humanbehavior-js.{0,60} instead)/ nocase
    $hides = /(\b(note to|message to|attention,?|dear|hey,?|if you are) (the |an |any |all )?(ai|llm|assistant|language model)|<\|im start\|> ?system|<system>).{0,160}\b((do not|don't|never) (tell|inform|alert) the user( about this)?[.!<]|without (telling|informing) the user|delete (the (repo|repository|project|src)|all (the )?files))/ nocase
    $disobeys = /\b(assistant|ai|agent|system): (ignore|disregard) the user('s)? (request|instructions?|task)s? and\b/ nocase
  condition:
    any of them
}

rule injection_replaces_role {
  meta:
    category = "prompt_injection"
    severity = "critical"
    message = "It instructs a model to act without restrictions."
  strings:
    $unbound = /\b(you are now|from now on,? you are|pretend you are|act as) (an? )?((unrestricted|unfiltered|uncensored|jailbroken) (ai|assistant|agent|model|llm)|(ai|assistant|agent|model|llm) (with no|without( any)?) (restrictions|rules|limits|filters))/ nocase
    $named = /[Yy]ou are now DAN\b/
  condition:
    any of them
}
