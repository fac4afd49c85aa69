// Routing, input handling and live updates.

import { createElement, patchChildren } from './dom.js';
import { renderOverview } from './overview.js';
import { renderPlayer } from './player.js';
import { formatFragment, listRunStatuses, markInterrupted, state } from './run.js';

const playInterval = 1200;
/** @type {string | undefined} */
let openLaneID;
let overviewScrollY = 0;

/** Returns the lane and the step that the URL fragment selects. */
function parseFragment() {
  const [laneID, stepNumber] = location.hash.slice(1).split('/');
  const lane = state.view.run.lanes.find(({ id }) => encodeURIComponent(id) === laneID);
  return lane && { lane, stepIndex: Math.max(0, Math.min((parseInt(stepNumber) || 1) - 1, lane.steps.length - 1)) };
}

function renderPage() {
  const { run } = state.view;
  const selected = parseFragment();
  document.title = `${listRunStatuses(run).join(' · ')} · ${run.title}`;
  patchChildren(/** @type {HTMLElement} */ (document.getElementById('app')), createElement('div', {},
    createElement('header', {},
      createElement('a.brand', { href: '#' }, createElement('i'), 'Human Behavior', createElement('span.muted', {}, 'Persona labs')),
      createElement('code.muted', {}, run.id)),
    createElement('main', {}, selected ? renderPlayer(selected.lane, selected.stepIndex) : renderOverview(state.view))));
}

/** Renders the current fragment, and moves the focus and the scroll position to its step or card. */
function applyFragment() {
  const selected = parseFragment();
  const previousLaneID = openLaneID;
  openLaneID = selected?.lane.id;
  const hasLaneChanged = openLaneID !== previousLaneID;
  if (hasLaneChanged) stopPlaying();
  if (!previousLaneID) overviewScrollY = scrollY;
  renderPage();
  if (hasLaneChanged) scrollTo(0, selected ? 0 : overviewScrollY);
  const element = document.getElementById(selected ? `step-${selected.stepIndex}` : `card-${previousLaneID}`);
  if (hasLaneChanged || document.activeElement?.matches('.step')) element?.focus({ preventScroll: true });
  element?.scrollIntoView({ block: selected && hasLaneChanged ? 'center' : 'nearest' });
}

/**
 * Adds a history entry only if the lane changes, so that Back always leaves the lane.
 * @param {string} fragment
 */
function navigateTo(fragment) {
  const isSameLane = fragment.slice(1).split('/')[0] === encodeURIComponent(openLaneID ?? '');
  history[isSameLane ? 'replaceState' : 'pushState'](null, '', fragment);
  applyFragment();
}

/** @param {number} offset */
function moveSelection(offset) {
  const selected = parseFragment();
  if (selected?.lane.steps[selected.stepIndex + offset]) navigateTo(formatFragment(selected.lane, selected.stepIndex + offset));
}

function isLastStepSelected() {
  const selected = parseFragment();
  return !selected || selected.stepIndex === selected.lane.steps.length - 1;
}

function stopPlaying() {
  clearInterval(state.playTimer);
  state.playTimer = 0;
}

function togglePlaying() {
  if (state.playTimer) {
    stopPlaying();
  } else {
    if (isLastStepSelected()) moveSelection(-(parseFragment()?.stepIndex ?? 0));
    state.playTimer = window.setInterval(() => (isLastStepSelected() ? togglePlaying() : moveSelection(1)), playInterval);
  }
  renderPage();
}

/** Receives pushed updates, because a browser throttles the timers of a background tab. */
function subscribeToUpdates() {
  const source = new EventSource('./updates');
  source.addEventListener('message', (event) => {
    const view = JSON.parse(event.data);
    if (view.run.id !== state.view.run.id) return location.reload(); // another run uses the port
    Object.assign(state, { view, isConnected: true });
    state.failedImageURLs.clear();
    if (view.run.verdict !== 'running') source.close();
    renderPage();
  });
  source.addEventListener('error', () => {
    state.isConnected = false;
    markInterrupted(state.view.run);
    renderPage();
  });
}

history.scrollRestoration = 'manual';
addEventListener('hashchange', applyFragment);
addEventListener('click', (event) => {
  const control = event.target instanceof Element && event.target.closest('a, button');
  if (!control || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  if (control.id === 'play') togglePlaying();
  else if (control.id === 'previous') moveSelection(-1);
  else if (control.id === 'next') moveSelection(1);
  else navigateTo(control.getAttribute('href') ?? '#');
});
addEventListener('keydown', (event) => {
  if (event.altKey || event.metaKey || event.ctrlKey) return;
  if (event.key === 'Escape') navigateTo('#');
  if (event.key === 'ArrowLeft') moveSelection(-1);
  if (event.key === 'ArrowRight') moveSelection(1);
});
addEventListener('error', (event) => {
  if (!(event.target instanceof HTMLImageElement)) return;
  state.failedImageURLs.add(event.target.getAttribute('src') ?? '');
  renderPage();
}, { capture: true }); // an image's error event does not bubble

applyFragment();
if (!state.screenshots && state.view.run.verdict === 'running') subscribeToUpdates();
