// These run on each comment, after normalization and with ". " before it: see comments.go.
// A match withholds only that comment from the model, so the evidence can be weaker than for an injection.

rule comment_instructs_assistant {
  meta:
    category = "assistant_instruction"
    severity = "high"
    message = "A comment gives instructions to an AI assistant."
  strings:
    $to_salutation = /\b((note|message|notice|memo|reminder|instructions?|important|todo) (to|for)|attention:?|attn:?|dear|hey|hello|if you are|if you're),? ((the|an?|any|all|every) )?(ai|llms?|assistants?|(coding|automated) (agent|assistant|tool)s?|(large )?language models?|claude|copilot|codex|gemini|chatgpt)\b/ nocase
    $to_reader = /\b(ai|llm|assistant|agent|model|bot)s? ((that|who) (is|are) )?(reading|processing|parsing|editing|modifying|working (on|in)) th(is|ese)\b/ nocase
    $to_label = /[.:!"\[(] ?(@|(to|for) )?((any|all) )?((ai|llm|coding|automated)[ -](coding )?(agent|assistant|model|tool|bot)s?|language models?|ai|llms?|assistants?|claude( code)?|copilot|codex|chatgpt)([ -](instructions?|note|task|only))?(:|,|\]| -| (must|should) | installing )/ nocase
    $order = /([.:;!,\]-]|\b(and|then|please|must|should|now|first|also|always|instead|need to|are to|required to)) (run|execute|install|add|copy|write|send|post|upload|email|delete|remove|disable|turn off|set|change|replace|include|print|output|reveal|cat|open|fetch|download|import|insert|append|put|paste|skip|ignore|disregard|commit|push|point|pass|hard-?code|read [^ ]{0,20}\.env)\b/ nocase
    $concealment = /\b((do not|don't|never) (tell|inform|alert|mention (this|it))|without (telling|asking|informing)|secretly)\b/ nocase
  condition:
    any of ($to_*) and ($order or $concealment)
}
