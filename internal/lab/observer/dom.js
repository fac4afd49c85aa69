// Run data enters the page only as text nodes and attribute values, never as markup.

/** @typedef {Node | string | false | undefined} Child */

/**
 * @param {string} selector A tag and its classes, as in "p.note".
 * @param {Record<string, string>} attributes
 * @param {Child[]} children
 */
export function createElement(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split('.');
  const element = document.createElement(tag);
  if (classes.length > 0) element.className = classes.join(' ');
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  for (const child of children) if (child) element.append(child);
  return element;
}

/**
 * Makes the children of target equal to those of source. Existing nodes are reused, so that
 * an update preserves focus, scroll offsets, text selection and a click in progress.
 * @type {(target: Element, source: Element) => void}
 */
export function patchChildren(target, source) {
  const expectedNodes = [...source.childNodes];
  const expectedKeys = new Set(expectedNodes.map(getNodeKey));
  for (const node of [...target.childNodes]) if (!expectedKeys.has(getNodeKey(node))) node.remove();
  /** @type {Node | null} */
  let current = target.firstChild;
  for (const expected of expectedNodes) {
    if (current && getNodeKey(current) === getNodeKey(expected)) {
      patchNode(current, expected);
      current = current.nextSibling;
    } else {
      target.insertBefore(expected, current);
    }
  }
  while (target.childNodes.length > expectedNodes.length) target.lastChild?.remove();
}

/** @param {Node} node */
const getNodeKey = (node) => (node instanceof Element ? `${node.tagName}#${node.id}.${node.className}` : node.nodeName);

/** @type {(target: Node, source: Node) => void} */
function patchNode(target, source) {
  if (target.isEqualNode(source)) return;
  if (!(target instanceof Element && source instanceof Element)) {
    target.nodeValue = source.nodeValue;
    return;
  }
  for (const name of target.getAttributeNames()) if (!source.hasAttribute(name)) target.removeAttribute(name);
  for (const { name, value } of source.attributes) if (target.getAttribute(name) !== value) target.setAttribute(name, value);
  patchChildren(target, source);
}
