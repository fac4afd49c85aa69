//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/example/hbwizard/internal/syntax/envfile"
	"github.com/example/hbwizard/internal/testutil/fixture"
)

func joinRandom(random *rand.Rand, parts ...string) (text string) {
	for range random.IntN(7) {
		text += parts[random.IntN(len(parts))]
	}
	return text
}

// evalInNode returns the value of a JavaScript expression, in which text is the content of a .env file.
func evalInNode[T any](t *testing.T, text, expression string) (result T) {
	t.Helper()
	dir := createWithModules(t, fixture.Project{}.With(".env", text, "read.mjs", `
import { readFileSync } from 'node:fs';
import { parseEnv } from 'node:util';
import dotenv from 'dotenv';
import { loadEnv } from 'vite';
const text = readFileSync('.env', 'utf8');
console.log(JSON.stringify(`+expression+`));`))
	if err := json.Unmarshal([]byte(runProgram(t, dir, "node", "read.mjs")), &result); err != nil {
		t.Fatal(err)
	}
	return result
}

func TestLoadersReadBackWrittenValues(t *testing.T) {
	t.Parallel()
	for expression, dialect := range map[string]envfile.Dialect{
		"dotenv.parse(text)":        {},
		"parseEnv(text)":            {Parser: envfile.Node},
		"loadEnv('test', '.', 'V')": {Parser: envfile.Node, Expansion: envfile.ExpandUnsetToEmpty},
	} {
		random, values, text := rand.New(rand.NewPCG(1, 1)), map[string]string{}, ""
		for i := range 300 {
			value := joinRandom(random, "a", "HOME", " ", "#", "$", "${HOME}", "'", `"`, "`", "\n", `\`, "n", "é", "=", "\t")
			if edited, err := envfile.Set(text, fmt.Sprint("V", i), value, dialect); err == nil {
				text, values[fmt.Sprint("V", i)] = edited, value
			}
		}
		if len(values) < 250 {
			t.Errorf("%s: Set accepted %d of 300 values, expected at least 250", expression, len(values))
		}
		actual := evalInNode[map[string]string](t, text, expression)
		for name, expected := range values {
			if actual[name] != expected {
				t.Errorf("%s returns %q, expected %q", expression, actual[name], expected)
			}
		}
	}
}

func TestEnvParsersAgreeWithLoaders(t *testing.T) {
	t.Parallel()
	random, texts := rand.New(rand.NewPCG(1, 1)), make([]string, 1000)
	for i := range texts {
		texts[i] = []string{"", "\ufeff"}[i%2] + joinRandom(random, "A=1\n", "export B = two words # c\r\n", "C='x\ny' \n", "# D=1\n", "E=\"a\\nb#\"\n",
			"F: 1\n", "A='open\n", "G=`it's`\n", "other\n", "H=\"a\\\"b\"\n", "I= \n", "J=\r\n")
	}
	encoded, _ := json.Marshal(texts)
	for function, parser := range map[string]envfile.Parser{"dotenv.parse": envfile.Dotenv, "parseEnv": envfile.Node} {
		expected := evalInNode[[]map[string]string](t, string(encoded), "JSON.parse(text).map((item) => "+function+"(item))")
		for i, text := range texts {
			for _, name := range "ABCDEFGHIJ" {
				if entry, _ := parser.Lookup(text, string(name)); entry.Value != expected[i][string(name)] {
					t.Errorf("%c in %q is %q, but %s returns %q", name, text, entry.Value, function, expected[i][string(name)])
				}
			}
		}
	}
}
