//go:build e2e

package e2e

import (
	"path/filepath"
	"testing"

	"github.com/example/hbwizard/internal/testutil/fixture"
)

func TestLabInitPassesPrettier(t *testing.T) {
	for name, files := range map[string][]string{
		"single quotes": {".prettierrc", "{ \"singleQuote\": true }\n"},
		"script config": {"prettier.config.mjs", "export default {\n    tabWidth: 4,\n    printWidth: 40,\n    proseWrap: \"always\",\n};\n"},
		"editorconfig":  {".editorconfig", "[*]\nindent_size = 4\nend_of_line = crlf\n", "package.json", "{\r\n    \"prettier\": {}\r\n}\r\n"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := fixture.Project{}.With(files...).WriteTempDir(t)
			requireSuccess(t, wizard, dir, "lab", "init", "--yes")
			runProgram(t, dir, filepath.Join(modules, ".bin", "prettier"), "--check", ".")
		})
	}
}
