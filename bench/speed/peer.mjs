// Runs the published wizard's own detection and acceptance on a project: peer.mjs PACKAGE_DIR PROJECT APP
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';

const [home, cwd, app] = process.argv.slice(2);
/** @param {string} file */
const load = (file) => import(pathToFileURL(join(home, 'dist/lib', file)).href);
const { candidateAppRoots, inspectCandidateRoot } = await load('agent/agent-runner.js');
const { evaluateInstallAcceptance } = await load('agent/install-acceptance.js');
const { loadSdkIntegrationManifest } = await load('tools/integration-manifests.js');

const runtimePackage = 'humanbehavior-js';
const frameworkCandidates = [];
for (const root of candidateAppRoots(cwd)) {
  frameworkCandidates.push(await inspectCandidateRoot(root, undefined, runtimePackage));
}
// Its agent would name the target and the files that it changed, so we hand it both.
const root = join(cwd, app);
const { issues } = evaluateInstallAcceptance({
  status: 'success',
  summary: '',
  cwd,
  frameworkCandidates,
  installTarget: { root, framework: 'react' },
  changedFiles: [`${app}/package.json`, `${app}/src/analytics.ts`],
  verifyDisk: true,
  sdkManifest: await loadSdkIntegrationManifest(),
  runtimePackage,
});
console.log(JSON.stringify(issues.map((/** @type {{ code: string }} */ issue) => issue.code)));
