package jsonedit

import "strconv"

// AddEntry adds a string member to the top-level object named section, in key order as in a package.json.
// It keeps an existing member. A missing section is created before nextSection, or else last.
func AddEntry(text, section, nextSection, key, value string) (string, error) {
	document, err := Parse(text)
	if err != nil {
		return "", err
	}
	switch len(document.resolvePath([]string{section, key})) {
	case 3:
		return text, nil
	case 0, 1:
		if text, err = document.SetBefore(func(other string) bool { return other == nextSection }, "{}", section); err != nil {
			return "", err
		}
		return AddEntry(text, section, nextSection, key, value)
	}
	return document.SetBefore(func(other string) bool { return other > key }, strconv.Quote(value), section, key)
}

// DeleteEntry deletes a member of the top-level object named section, and the section if that was its only member.
func DeleteEntry(text, section, key string) (string, error) {
	document, err := Parse(text)
	if err != nil {
		return "", err
	}
	if chain := document.resolvePath([]string{section, key}); len(chain) == 3 && len(listMembers(chain[1])) == 1 {
		return document.Delete(section), nil
	}
	return document.Delete(section, key), nil
}
