// The components that the overview and the player share.

/** @import { Lane, Step } from './run.js' */
/** @import { Child } from './dom.js' */
import { createElement } from './dom.js';
import { formatCount, formatDuration, isTimedOut, state } from './run.js';

/** @type {(selector: string, status: string, ...children: Child[]) => HTMLElement} */
export const createStatusElement = (selector, status, ...children) => createElement(selector, { 'data-status': status }, ...children);

/** @param {string} status */
export const renderBadge = (status) => createStatusElement('span.badge', status, status.replace('-', ' '));

/** @param {string} text */
export const renderTag = (text) => createElement('span.tag', {}, text);

export const renderReopenCommand = () => createElement('code', {}, `wizard lab watch --run ${state.view.run.id}`);

/** @type {(title: string, items: string[]) => HTMLElement} */
export const renderList = (title, items) =>
  createElement('section.list', {}, createElement('h3', {}, title), createElement('ul', {}, ...items.map((item) => createElement('li', {}, item))));

/** @type {(lane: Lane, step: Step | undefined) => string} */
function explainMissingScreenshot(lane, step) {
  switch (step?.status ?? 'queued') {
    case 'simulated':
      return 'A dry run opens no browser.';
    case 'queued':
      return 'This step has not started.';
    case 'running':
      return 'This step is running.';
    case 'skipped':
      return 'This step did not run.';
    case 'interrupted':
      return isTimedOut(lane) ? 'The lane timed out during this step.' : 'The run was interrupted during this step.';
  }
  return state.view.run.screenshots === 'none' ? 'The redaction policy sets screenshots: none.' : 'The browser could not capture the page.';
}

/** @type {(lane: Lane, step: Step | undefined) => HTMLElement} */
export function renderScreenshot(lane, step) {
  /** @param {Child[]} children */
  const renderPlaceholder = (...children) => createElement('p.placeholder', {}, ...children);
  if (!step?.screenshot) return renderPlaceholder(createElement('strong', {}, 'No screenshot'), explainMissingScreenshot(lane, step));
  const src = state.screenshots?.[step.screenshot] ?? `./${step.screenshot}`;
  if (state.failedImageURLs.has(src)) {
    return renderPlaceholder(createElement('strong', {}, 'The screenshot did not load'), 'If the wizard has stopped, reopen the run:', renderReopenCommand());
  }
  return createElement('div.screen', { 'data-device': lane.device ?? 'desktop' },
    createElement('img', { src, alt: `The page after: ${step.label}` }),
    step.pointer && createElement('span.pointer', { style: `left: ${step.pointer.x * 100}%; top: ${step.pointer.y * 100}%` }));
}

/** @param {Lane} lane */
function renderPrivacyTag({ privacy }) {
  if (privacy?.leaks) return createStatusElement('span.tag', 'failed', 'Private value sent');
  if (!privacy?.typed) return undefined;
  return privacy.checked ? createStatusElement('span.tag', 'passed', 'No private value sent') : createStatusElement('span.tag', 'error', 'Masking not tested');
}

/** @param {Lane} lane */
export function renderLaneTags(lane) {
  const eventCount = lane.steps.flatMap((step) => step.sdkEvents ?? []).length;
  const isLive = !state.view.run.synthetic;
  return createElement('p.tags', {},
    renderTag(formatCount(lane.steps.length, 'step')),
    isLive && Boolean(lane.device) && renderTag(formatCount(eventCount, 'SDK event')),
    lane.usage && renderTag(formatCount(lane.usage.turns, 'model turn')),
    isLive && lane.ms > 0 && renderTag(formatDuration(lane.ms)),
    renderPrivacyTag(lane),
    lane.pageErrors && createStatusElement('span.tag', 'error', formatCount(lane.pageErrors.length, 'page error')));
}
