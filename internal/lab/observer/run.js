// The data of a run, and the values that the page derives from it.

/**
 * @typedef {{ kind: string, want?: string, ok: boolean }} Check
 * @typedef {{ name: string, bytes: number }} SDKEvent
 * @typedef {{ label: string, action: string, status: string, ms: number, message?: string, remark?: string, url?: string,
 *   checks?: Check[], screenshot?: string, pointer?: { x: number, y: number }, sdkEvents?: SDKEvent[] }} Step
 * @typedef {{ id: string, title: string, status: string, ms: number, steps: Step[], persona?: string, device?: string, goal?: string,
 *   reason?: string, message?: string, pageErrors?: string[], privacy?: { typed: number, checked: boolean, leaks?: string[] },
 *   usage?: { turns: number } }} Lane
 * @typedef {{ id: string, lab: string, title: string, kind: string, synthetic: boolean, verdict: string, startedAt: string,
 *   screenshots: string, warnings: string[], lanes: Lane[], target?: string, shard?: string, model?: string }} Run
 * @typedef {{ run: Run, review: { summary: string, gaps: string[] } }} View
 */

/** @param {string} id */
const readEmbeddedJSON = (id) => JSON.parse(document.getElementById(id)?.textContent ?? '');

export const state = {
  /** @type {View} */
  view: readEmbeddedJSON('data'),
  /** @type {Record<string, string> | null} Data URLs by file name, or null if a server provides the screenshots. */
  screenshots: readEmbeddedJSON('screenshots'),
  /** @type {Set<string>} The URLs of screenshots that failed to load. */
  failedImageURLs: new Set(),
  isConnected: true,
  playTimer: 0,
};

/** @type {(count: number, noun: string) => string} */
export const formatCount = (count, noun) => `${count} ${noun}${count === 1 ? '' : 's'}`;

/** @param {number} ms */
export const formatDuration = (ms) => (ms < 1000 ? `${ms} ms` : `${(ms / 1000).toFixed(1)} s`);

/** @param {Lane} lane */
export const formatSubtitle = (lane) => [lane.persona, lane.device].filter(Boolean).join(' · ') || 'repository';

/** @param {Lane} lane */
export const isTimedOut = (lane) => lane.reason === 'timed-out' || lane.reason === 'sandbox-timed-out';

/** @type {(lane: Lane, stepIndex: number) => string} */
export const formatFragment = (lane, stepIndex) => `#${encodeURIComponent(lane.id)}/${stepIndex + 1}`;

/**
 * Decodes non-ASCII characters. Invisible ones stay encoded, because they could disguise the URL.
 * @param {string} url
 */
export function formatURL(url) {
  return url.replace(/(%[89a-f][\da-f])+/gi, (encoded) => {
    try {
      return decodeURIComponent(encoded).replace(/[\p{C}\p{Z}]/gu, encodeURIComponent);
    } catch {
      return encoded; // not UTF-8
    }
  });
}

/**
 * Returns the verdict, preceded by "interrupted" if the run was.
 * @param {Run} run
 */
export function listRunStatuses(run) {
  if (!run.lanes.some((lane) => lane.status === 'interrupted')) return [run.verdict];
  return run.verdict === 'fail' ? ['interrupted', 'fail'] : ['interrupted'];
}

/**
 * Returns the step that a card opens: the one that is running or that ended the lane, else the last that ran.
 * @param {Lane} lane
 */
export function findKeyStepIndex(lane) {
  const index = lane.steps.findLastIndex((step) => !['queued', 'skipped', 'simulated'].includes(step.status));
  const failedIndex = lane.steps.findLastIndex((step) => step.status === 'failed');
  // A smoke lane removes its clone after a failed step.
  return !lane.device && failedIndex >= 0 ? failedIndex : Math.max(0, index);
}

/**
 * Applies the statuses that the wizard reports for a run whose process was killed.
 * @param {Run} run
 */
export function markInterrupted(run) {
  for (const lane of run.lanes.filter(({ status }) => status === 'running' || status === 'queued')) {
    lane.status = 'interrupted';
    for (const step of lane.steps) step.status = { running: 'interrupted', queued: 'skipped' }[step.status] ?? step.status;
  }
  run.verdict = run.lanes.some((lane) => lane.status === 'failed') ? 'fail' : 'incomplete';
}
