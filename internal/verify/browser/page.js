// These functions run inside the page. Each call from Go wraps the whole file, so nothing becomes global.

/**
 * Runs before the scripts of each document.
 * @param {string} violationBinding
 * @param {string} sessionKey
 * @param {boolean} seedsSession
 */
function initializeDocument(violationBinding, sessionKey, seedsSession) {
  redirectNewTabs();
  // Consent managers hide their banner from an automated browser, but the test is of what a visitor gets.
  Object.defineProperty(Navigator.prototype, 'webdriver', { get: () => false });
  addEventListener('securitypolicyviolation', (event) => {
    if (event.disposition === 'enforce' && event.effectiveDirective === 'connect-src') Reflect.get(window, violationBinding)(event.blockedURI);
  });
  if (seedsSession) seedSession(sessionKey);
}

/**
 * The SDK sends nothing in the first five seconds of a session, so this stores an older one, as a returning visitor has.
 * @param {string} sessionKey
 */
function seedSession(sessionKey) {
  const now = Date.now();
  const sessionId = `00000000-0000-4000-8000-${Math.random().toString(16).slice(2, 14).padEnd(12, '0')}`;
  try {
    localStorage[sessionKey] ??= JSON.stringify({ sessionId, sessionStartTimestamp: now - 10_000, lastActivityTimestamp: now });
  } catch {
    // A sandboxed frame has no storage.
  }
}

/** The requests of a second tab would not be intercepted, so its URL opens in this one. */
function redirectNewTabs() {
  window.open = (url) => {
    if (url) location.assign(url);
    return null;
  };
  /** @param {Event} event */
  const retarget = (event) => {
    for (const node of event.composedPath()) {
      if ((node instanceof HTMLAnchorElement || node instanceof HTMLFormElement) && node.target === '_blank') node.target = '_self';
    }
  };
  addEventListener('click', retarget, true);
  addEventListener('submit', retarget, true);
}

/** @param {string} selector */
function findFirstVisible(selector) {
  return [...document.querySelectorAll(selector)].find((element) => {
    const box = element.getBoundingClientRect();
    return box.width > 0 && box.height > 0 && element.checkVisibility({ visibilityProperty: true });
  });
}

function readState() {
  return { url: location.href, text: document.body?.innerText ?? '' };
}

/** @param {number} screens */
function scrollScreens(screens) {
  const centerElement = document.elementFromPoint(innerWidth / 2, innerHeight / 2);
  for (let element = centerElement; element; element = element.parentElement) {
    const before = element.scrollTop;
    element.scrollBy({ top: screens * innerHeight, behavior: 'instant' });
    if (element.scrollTop !== before) return;
  }
  scrollBy({ top: screens * innerHeight, behavior: 'instant' });
}

/**
 * Scrolls to an element and returns the point at which a user would click it.
 * @this {Element}
 */
function getClickPoint() {
  if (this.matches(':disabled')) throw 'it is disabled';
  this.scrollIntoView({ block: 'nearest', inline: 'nearest', behavior: 'instant' });
  const root = /** @type {Document | ShadowRoot} */ (this.getRootNode());
  for (let attempt = 0; ; attempt++) {
    const box = this.getClientRects()[0];
    if (!box) throw 'it is not on the screen';
    const x = box.left + box.width / 2;
    const y = box.top + box.height / 2;
    const top = root.elementFromPoint(x, y);
    if (top && (this.contains(top) || top.closest('label')?.control === this)) {
      const view = visualViewport ?? { offsetLeft: 0, offsetTop: 0, width: innerWidth, height: innerHeight };
      return { x: x - view.offsetLeft, y: y - view.offsetTop, width: view.width, height: view.height };
    }
    if (attempt > 0) throw top ? `it is covered by <${top.localName}${top.id ? ` id="${top.id}"` : ''}>` : 'it is not on the screen';
    this.scrollIntoView({ block: 'center', inline: 'center', behavior: 'instant' }); // a sticky header may cover it
  }
}

/**
 * @this {Element}
 * @param {string[]} selectors
 */
function isInside(selectors) {
  return selectors.some((selector) => this.closest(selector));
}

/**
 * Focuses a field and returns true if the value must now be typed. A select or a picker accepts no typing, so its value is set here.
 * @this {Element}
 * @param {string} value
 */
function prepareField(value) {
  if (this instanceof HTMLSelectElement) {
    const option = [...this.options].find((option) => option.value === value || option.label === value);
    if (!option) throw 'it has no such option';
    option.selected = true;
  } else if (this instanceof HTMLInputElement && /^(date|time|datetime-local|month|week|color|range)$/.test(this.type)) {
    Reflect.set(HTMLInputElement.prototype, 'value', value, this); // React overrides the element's own setter
  } else if (this instanceof HTMLElement && this.matches(':read-write')) {
    this.focus();
    document.execCommand('selectAll');
    return true;
  } else {
    throw 'it does not accept text';
  }
  for (const type of ['input', 'change']) this.dispatchEvent(new Event(type, { bubbles: true }));
  return false;
}

/** Resolves to whether the document has loaded, once the tasks that are already queued have run. */
async function waitForMainThread() {
  await new Promise((resolve) => requestIdleCallback(resolve, { timeout: 200 }));
  return document.readyState === 'complete';
}

/**
 * @param {string} trackerGlobal
 * @param {string[]} storagePrefixes
 */
function readSDKState(trackerGlobal, storagePrefixes) {
  const tracker = Reflect.get(window, trackerGlobal);
  const names = [...document.cookie.split('; '), ...Object.keys(localStorage), ...Object.keys(sessionStorage)];
  return {
    isStarted: Boolean(tracker),
    isStopped: tracker?.isStarted === true && tracker.flushInterval === null,
    hasStorage: names.some((name) => storagePrefixes.some((prefix) => name.startsWith(prefix))),
  };
}

/** @param {string} trackerGlobal */
async function flushTracker(trackerGlobal) {
  const tracker = Reflect.get(window, trackerGlobal);
  if (typeof tracker?.flushEvents !== 'function') {
    dispatchMouseMove();
    return false;
  }
  tracker.minimumDurationMilliseconds = 0; // for a session that was not seeded, or that logout() replaced
  while (tracker.isProcessing) await new Promise((resolve) => setTimeout(resolve, 5));
  await tracker.flushEvents();
  return true;
}

/** A synthetic event leaves the real pointer, and so an open menu, where it is. */
function dispatchMouseMove() {
  return document.documentElement.dispatchEvent(new MouseEvent('mousemove', { bubbles: true, clientX: Date.now() % 7, clientY: 0 }));
}

function disableRequests() {
  window.fetch = () => new Promise(() => {});
  navigator.sendBeacon = () => true;
}

/**
 * @param {string} blockedMessageBinding
 * @param {string[] | null} allowedURLs
 */
function blockWebSocketMessages(blockedMessageBinding, allowedURLs) {
  const prefixes = (allowedURLs ?? []).map((prefix) => new URL(prefix, location.href).href.replace(/^http/, 'ws'));
  const send = WebSocket.prototype.send;
  WebSocket.prototype.send = function (message) {
    const isHotReload = /hmr/.test(this.protocol + this.url);
    if (isHotReload || prefixes.some((prefix) => this.url.startsWith(prefix))) send.call(this, message);
    else Reflect.get(window, blockedMessageBinding)(new URL(this.url).origin);
  };
  return true;
}

function readSessionStorage() {
  return { origin: location.origin, localStorage: Object.entries(sessionStorage).map(([name, value]) => ({ name, value })) };
}

/**
 * Adds the entries of this origin that are missing.
 * @param {'localStorage' | 'sessionStorage'} storageName
 * @param {{ origin: string, localStorage: { name: string, value: string }[] | null }[] | null} origins
 */
function restoreStorage(storageName, origins) {
  /** @param {string} origin */
  const normalize = (origin) => origin.replace(/^https?:\/\/(localhost|127\.0\.0\.1|\[::1\])(:\d+)?$/, 'loopback');
  for (const { origin, localStorage: entries } of origins ?? []) {
    if (normalize(origin) !== normalize(window.origin)) continue;
    for (const { name, value } of entries ?? []) {
      if (window[storageName].getItem(name) === null) window[storageName].setItem(name, value);
    }
  }
}
