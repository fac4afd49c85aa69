//go:build e2e && slow

package e2e

import "testing"

func TestSlowModuleIsInertInUnitTests(t *testing.T) {
	t.Parallel()
	const unitTest = `import './main';
import * as hb from './humanbehavior';
test('does not record', async () => {
  hb.setRecordingConsent(true);
  hb.identifyUser('user_a');
  hb.trackEvent('clicked');
  hb.resetUser();
  await new Promise((resolve) => setTimeout(resolve, 500));
  expect(globalThis.HumanBehaviorTracker).toBeUndefined();
});`
	dir := newModuleApp().With("src/main.js", "export {};\n", "babel.config.json", `{"plugins": ["@babel/plugin-transform-modules-commonjs"]}`,
		"src/jest.test.js", unitTest, "src/vitest.test.js", "import { expect, test } from 'vitest';\n"+unitTest,
		"package.json", `{"type": "module", "devDependencies": {"vite": "8.4.6", "vitest": "5.1.2", "jest": "30.5.2", "jest-environment-jsdom": "30.5.2",
			"@babel/plugin-transform-modules-commonjs": "7"}}`).WriteTempDir(t)
	requireSuccess(t, wizard, dir, "--yes")
	for _, environment := range []string{"jsdom", "node"} {
		runProgram(t, dir, "node_modules/.bin/jest", "--env", environment, "src/jest.test.js")
		runProgram(t, dir, "node_modules/.bin/vitest", "run", "--environment", environment, "src/vitest.test.js")
	}
}
