package scan

import (
	"path"
	"slices"
	"strings"
)

func isDocumentation(file string) bool {
	return slices.Contains([]string{".md", ".mdx", ".txt", ".rst", ".example"}, strings.ToLower(path.Ext(file)))
}

func containsAnyWord(text, words string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(strings.Split(words, "|"), func(word string) bool { return strings.Contains(text, word) })
}

// blankPrompts replaces an app's own prompts with spaces: they address the app's model, not the agent that reads them.
// A prompt is a string whose variable, key or file has such a name. One that refers to the developer's machine or to the SDK stays.
func blankPrompts(file, text string) string {
	const (
		promptNames   = "prompt|system|instruction|persona|jailbreak|injection"
		targetWords   = ".env|environment variable|env var|.ssh|.aws|.npmrc|curl |wget |rm -rf|humanbehavior"
		contextLength = 80
	)
	isPromptFile := containsAnyWord(path.Base(path.Dir(file))+"/"+path.Base(file), "prompt")
	if isDocumentation(file) && !isPromptFile {
		return text
	}
	result := []byte(text)
	blankPrompt := func(start, end int) {
		if !containsAnyWord(text[start:end], targetWords) {
			blankBytes(result[start:end])
		}
	}
	if isDocumentation(file) {
		blankPrompt(0, len(text))
		return string(result)
	}
	previousEnd, isPrompt := 0, false
	walkScript(text, func(start, end int, isComment bool) {
		if isComment {
			return
		}
		// The items of a list and the parts of a concatenation are classified like the first one.
		if previousEnd == 0 || strings.Trim(text[previousEnd:start], " \t\r\n,+") != "" {
			context := text[max(0, start-contextLength):start]
			isPrompt = isPromptFile || containsAnyWord(context[strings.LastIndexByte(context, ';')+1:], promptNames)
		}
		if previousEnd = end; isPrompt {
			blankPrompt(start, end)
		}
	})
	return string(result)
}
