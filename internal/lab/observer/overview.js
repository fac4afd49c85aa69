// The overview: a card for each lane.

/** @import { Lane, View } from './run.js' */
import { createStatusElement, renderBadge, renderLaneTags, renderList, renderReopenCommand, renderScreenshot, renderTag } from './components.js';
import { createElement } from './dom.js';
import { findKeyStepIndex, formatFragment, formatSubtitle, formatURL, listRunStatuses, state } from './run.js';

/** @param {Lane} lane */
function renderCard(lane) {
  const stepIndex = findKeyStepIndex(lane);
  const maxListedStepCount = 6;
  const preview = lane.device && !state.view.run.synthetic
    ? renderScreenshot(lane, lane.steps.findLast((step) => step.screenshot) ?? lane.steps[stepIndex])
    : createElement('ul.checklist', {}, ...lane.steps.slice(0, maxListedStepCount).map((step) => createStatusElement('li', step.status, step.label)));
  return createElement('a.card', { href: formatFragment(lane, stepIndex), id: `card-${lane.id}` },
    createElement('div.stage', {}, preview),
    createElement('div.track', {}, ...lane.steps.map((step) => createStatusElement('i', step.status))),
    createElement('div.about', {},
      createElement('div.row', {}, createElement('h2', {}, lane.title), renderBadge(lane.status)),
      createElement('p.muted', {}, formatSubtitle(lane)),
      lane.message && createStatusElement('p.excerpt', lane.status, lane.message),
      renderLaneTags(lane)));
}

/** @param {View} view */
export function renderOverview({ run, review }) {
  const tags = [
    run.lab, run.kind !== run.lab && run.kind, run.model, run.target && formatURL(run.target),
    run.shard && `shard ${run.shard}`, new Date(run.startedAt).toLocaleString(),
  ];
  return createElement('div.overview', {},
    createElement('section.heading', {},
      createElement('div.row', {}, createElement('h1', {}, run.title), ...listRunStatuses(run).map(renderBadge)),
      !run.synthetic && createElement('p.summary', {}, review.summary),
      createElement('p.tags', {}, ...tags.map((tag) => tag && renderTag(tag)))),
    !state.isConnected && createStatusElement('p.notice', 'error', 'The wizard has stopped. To reopen this run: ', renderReopenCommand()),
    run.synthetic && createStatusElement('p.notice', 'simulated',
      createElement('strong', {}, 'Synthetic dry run. '), 'These lanes were planned and not run, so they are not evidence about your app.'),
    ...run.warnings.map((warning) => createStatusElement('p.notice', 'error', warning)),
    createElement('section.cards', {}, ...run.lanes.map(renderCard)),
    run.verdict !== 'running' && !run.synthetic && review.gaps.length > 0 && renderList('What this run does not show', review.gaps));
}
