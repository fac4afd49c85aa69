// The player: the steps of one lane, beside the screenshot of the selected step.

/** @import { Lane, SDKEvent, Step } from './run.js' */
import { createStatusElement, renderBadge, renderLaneTags, renderList, renderScreenshot } from './components.js';
import { createElement } from './dom.js';
import { formatCount, formatDuration, formatFragment, formatSubtitle, formatURL, isTimedOut, state } from './run.js';

/** @param {SDKEvent[]} events */
function renderEvents(events) {
  return createElement('span.events', {}, ...[...Map.groupBy(events, (event) => event.name)].map(([name, group]) => {
    const byteCount = group.reduce((sum, event) => sum + event.bytes, 0);
    return createElement('code.event', { title: `The SDK sent ${formatCount(byteCount, 'byte')}` },
      name, group.length > 1 && createElement('b', {}, ` ×${group.length}`));
  }));
}

/** @type {(lane: Lane, step: Step, index: number, isSelected: boolean) => HTMLElement} */
function renderStep(lane, step, index, isSelected) {
  const status = step.status === 'interrupted' && isTimedOut(lane) ? 'timed out' : step.status;
  const attributes = { href: formatFragment(lane, index), id: `step-${index}`, 'aria-current': String(isSelected), 'data-status': step.status };
  return createElement('li', {}, createElement('a.step', attributes,
    createElement('span.number', {}, String(index + 1)),
    createElement('span.detail', {},
      createElement('span.row', {}, createElement('strong', {}, step.label), createElement('small', {}, status === 'passed' ? formatDuration(step.ms) : status)),
      step.remark && createElement('q', {}, step.remark),
      ...(step.checks ?? []).map((check) =>
        createStatusElement('span.check', check.ok ? 'passed' : 'failed', `${check.kind} `, check.want && createElement('code', {}, check.want))),
      step.message && createStatusElement('span.message', step.status, step.message),
      step.sdkEvents && renderEvents(step.sdkEvents))));
}

/** @type {(lane: Lane, stepIndex: number) => HTMLElement} */
function renderViewer(lane, stepIndex) {
  const step = lane.steps[stepIndex];
  const url = formatURL(step?.url ?? 'No URL');
  return createElement('div.viewer', { 'data-device': lane.device ?? '' },
    createElement('p.url', { title: url }, url),
    createElement('div.stage', {}, renderScreenshot(lane, step)),
    createElement('div.controls', {},
      createElement('button', { id: 'previous', 'aria-label': 'Previous step' }, '‹'),
      createElement('button', { id: 'play' }, state.playTimer ? 'Pause' : 'Play'),
      createElement('button', { id: 'next', 'aria-label': 'Next step' }, '›'),
      // The step list provides the same links to the keyboard.
      createElement('div.track', { 'aria-hidden': 'true' }, ...lane.steps.map(({ status, label }, index) =>
        createElement('a', { href: formatFragment(lane, index), title: label, tabindex: '-1', 'data-status': status, 'aria-current': String(index === stepIndex) }))),
      createElement('small.muted', {}, `${stepIndex + 1} / ${lane.steps.length}`)));
}

/** @type {(lane: Lane, stepIndex: number) => HTMLElement} */
export function renderPlayer(lane, stepIndex) {
  return createElement('div.lane', { id: `lane-${lane.id}` },
    createElement('section.heading', {},
      createElement('div.row', {},
        createElement('a.back', { href: '#' }, '← All lanes'), createElement('h1', { title: lane.title }, lane.title), renderBadge(lane.status)),
      createElement('div.details', {},
        createElement('p.muted', { title: lane.goal ?? '' }, formatSubtitle(lane), lane.goal && ` · ${lane.goal}`), renderLaneTags(lane))),
    lane.message && createStatusElement('p.notice', lane.status, createElement('strong', {}, `${lane.reason?.replaceAll('-', ' ')}: `), lane.message),
    createElement('section.player', {},
      lane.device && renderViewer(lane, stepIndex),
      createElement('div.side', {},
        createElement('ol.steps', { 'aria-label': 'Steps' }, ...lane.steps.map((step, index) => renderStep(lane, step, index, index === stepIndex))),
        lane.pageErrors && renderList('Page errors', lane.pageErrors))));
}
