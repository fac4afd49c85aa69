package sarif

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestBuildLogEscapesAndMeasuresEachResult(t *testing.T) {
	encoded, err := json.Marshal(BuildLog("tool", nil, []Result{{RuleID: "r", Message: "use {x}", Path: "a b.js", Line: 2, FileText: "\r\né😀\r\n", Fingerprint: "f"}}))
	for _, expected := range []string{`"rules":[]`, `"use {{x}}"`, `"uri":"a%20b.js"`, `"endColumn":4`, `"primaryLocationLineHash":"f"`} {
		if err != nil || !strings.Contains(string(encoded), expected) {
			t.Errorf("%s (%v) lacks %s", encoded, err, expected)
		}
	}
}
