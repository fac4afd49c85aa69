// These functions run inside a page, for module_test.go and replay_test.go.

/** Returns the SDK's cookies and storage keys. */
function listStoredKeys() {
  return [...document.cookie.split('; ').filter(Boolean), ...Object.keys(localStorage), ...Object.keys(sessionStorage)];
}

/** Does each thing that makes a running SDK store or send data. */
async function simulateActivity() {
  document.body.appendChild(document.createElement('button')).click();
  for (const type of ['mousemove', 'keydown', 'scroll']) dispatchEvent(new Event(type));
  history.pushState(null, '', '/next');
  await fetch('/missing.json');
  dispatchEvent(new Event('pagehide'));
}

/**
 * Returns one line for each element: its text, geometry, computed style and image size.
 * @param {Document} page
 */
function describePage(page = document) {
  return [...page.querySelectorAll('main, main *')].map((element) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    const style = page.defaultView?.getComputedStyle(element);
    const properties = ['color', 'background-color', 'background-image', 'font-size', 'fill', 'display'].map((name) => style?.getPropertyValue(name));
    const ownText = [...element.childNodes].filter((child) => child.nodeType === Node.TEXT_NODE).map((child) => child.textContent);
    return JSON.stringify([element.localName, ownText, x, y, width, height, properties, Reflect.get(element, 'naturalWidth')]);
  });
}

/**
 * Plays events to their end with rrweb's replayer, and describes the result.
 * @param {string} replayerURL
 * @param {{ timestamp: number }[]} events
 */
async function describeReplay(replayerURL, events) {
  const { Replayer } = await import(replayerURL);
  const replayer = new Replayer(events, { root: document.body, mouseTail: false });
  await new Promise((resolve) => {
    replayer.on('finish', resolve);
    replayer.play();
  });
  /** @type {Document} */
  const page = replayer.iframe.contentDocument;
  await Promise.allSettled([...page.images].map((image) => image.decode()));
  return describePage(page);
}

/**
 * Fills the page with a table of about nodeCount nodes. The tracker discards what it records from then on.
 * @param {number} nodeCount
 */
function fillPage(nodeCount) {
  const formatRow = (/** @type {number} */ index) =>
    `<tr class="row striped" data-id="${index}"><td><a href="/orders/${index}?tab=items" title="Open the order">Order ${100000 + index}</a></td>` +
    `<td>user${index}@example.com</td><td style="color: green">Shipped on 2026-03-14 by express delivery</td><td><input value="${index}"></td></tr>`;
  Reflect.get(window, '__humanBehaviorGlobalTracker').addRecordingEvent = () => {};
  document.body.innerHTML = `<table>${Array.from({ length: nodeCount / 10 }, (_, index) => formatRow(index)).join('')}</table>`;
}

/** Takes a full snapshot, and keeps it unscrubbed for scrubSnapshot. */
function captureSnapshot() {
  const tracker = Reflect.get(window, '__humanBehaviorGlobalTracker');
  tracker.flushEvents = () => (tracker.eventQueue = []);
  tracker.addRecordingEvent = (/** @type {{ type: number }} */ event) => event.type === 2 && (tracker.capturedSnapshot = event);
  tracker.rrwebRecord.takeFullSnapshot();
}

/** Passes the captured snapshot through the scrubber. */
function scrubSnapshot() {
  const tracker = Reflect.get(window, '__humanBehaviorGlobalTracker');
  Object.getPrototypeOf(tracker).addRecordingEvent.call(tracker, tracker.capturedSnapshot);
}
