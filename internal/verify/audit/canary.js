// These functions run inside the audited page.

/**
 * Returns the matching elements of the document, its open shadow roots and its same-origin frames.
 * @param {string} selector
 * @param {Document | ShadowRoot} root
 * @returns {HTMLElement[]}
 */
function queryAllRoots(selector, root = document) {
  return [.../** @type {NodeListOf<HTMLIFrameElement>} */ (root.querySelectorAll('*'))].flatMap((element) => {
    const innerRoot = element.shadowRoot ?? (element.localName === 'iframe' ? element.contentDocument : null);
    return [...(element.matches(selector) ? [element] : []), ...(innerRoot ? queryAllRoots(selector, innerRoot) : [])];
  });
}

/**
 * Types a distinct value into each visible field and editable region.
 * @param {string} prefix
 */
function plantCanaries(prefix) {
  const maxFieldCount = 200;
  const minDistinctLength = 8;
  const canaries = [];
  const fields = queryAllRoots('input:read-write, textarea:read-write, [contenteditable]:read-write').filter((field) => field.checkVisibility());
  for (const [index, field] of fields.slice(0, maxFieldCount).entries()) {
    const input = /** @type {HTMLInputElement} */ (field);
    const isEditable = !field.matches('input, textarea');
    if (/date|time|month|week/.test(input.type)) continue;
    const value = formatCanary(input, prefix + [...String(index).padStart(3, '0')].map((digit) => 'abcdefghij'[Number(digit)]).join(''));
    field.focus({ preventScroll: true });
    // A focus trap, such as a modal dialog's, would direct the typing to another field.
    if (/** @type {Document | ShadowRoot} */ (field.getRootNode()).activeElement !== field) continue;
    if (!isEditable) input.select();
    field.ownerDocument.execCommand('insertText', false, isEditable ? `${value} ` : value);
    field.blur();
    // A maxlength can truncate the value to a part that other canaries share.
    const typedValue = isEditable || input.maxLength < 0 || input.maxLength >= value.length ? value : value.slice(0, input.maxLength);
    if (typedValue.length >= minDistinctLength) canaries.push({ value: typedValue, isEditable, element: describeElement(field) });
  }
  const hiddenValues = queryAllRoots('input[type=hidden]').map((input) => /** @type {HTMLInputElement} */ (input).value);
  return { canaries, hiddenTokens: hiddenValues.filter((value) => /^(?=.*\d)(?=.*[a-z])[\w+=.-]{16,200}$/i.test(value)) };
}

/**
 * Returns a value that the field accepts.
 * @param {HTMLInputElement} field
 * @param {string} word
 */
function formatCanary(field, word) {
  const isNumeric = /number|tel/.test(field.type) || /numeric|decimal|tel/.test(field.inputMode) || /cc-number/.test(field.autocomplete);
  if (isNumeric) return `9${[...crypto.getRandomValues(new Uint8Array(11))].map((byte) => byte % 10).join('')}`;
  return field.type === 'email' ? `${word}@example.com` : word;
}

/**
 * Returns an element and its ancestors, in the form of ingest.Element.
 * @param {Element} element
 * @returns {object}
 */
function describeElement(element) {
  const host = /** @type {ShadowRoot | null} */ (element.parentNode)?.host;
  const parent = element.parentElement ?? host;
  return {
    Tag: element.localName,
    Attributes: Object.fromEntries([...element.attributes].map(({ name, value }) => [name, value])),
    IsShadowChild: !element.parentElement && Boolean(host),
    Parent: parent ? describeElement(parent) : null,
  };
}

/** @param {string} canaryParameter */
function listLinks(canaryParameter) {
  return queryAllRoots('a[href]:not([download]), area[href]').flatMap((anchor) => {
    const url = URL.parse(anchor.getAttribute('href') ?? '', anchor.baseURI);
    if (!url) return [];
    if (url.searchParams.has(canaryParameter)) url.searchParams.delete(canaryParameter);
    const hasMethod = anchor.matches('[data-method], [data-turbo-method], [hx-post], [hx-put], [hx-patch], [hx-delete]');
    return [{ url: url.href, label: (anchor.getAttribute('aria-label') ?? anchor.textContent ?? '').trim().slice(0, 100), hasMethod }];
  });
}

/**
 * Sets the fragment after the page has loaded, when a router no longer takes it for a route.
 * @param {string} fragment
 */
function plantFragment(fragment) {
  if (!location.hash) history.replaceState(history.state, '', `${location.href}#${fragment}`);
  return true;
}
