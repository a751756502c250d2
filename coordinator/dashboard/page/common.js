'use strict';
// What the views share. Text from the server only ever becomes text nodes.

const TOKEN = new URLSearchParams(location.search).get('token') || '';

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @param {string} tag
 * @param {Record<string, string>} attributes
 * @param {...(Node|string)} children
 */
function element(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

/**
 * @param {Node|string} label
 * @param {() => unknown} action
 * @param {Record<string, string>} attributes
 */
function button(label, action, attributes = {}) {
  const node = element('button', attributes, label);
  node.addEventListener('click', action);
  return node;
}

/** @param {string} path @param {Record<string, string>} parameters */
function address(path, parameters = {}) {
  return `${path}?${new URLSearchParams({ ...parameters, token: TOKEN })}`;
}

/**
 * Asks the server, by POST if there is a body. Rejects with the server's own words.
 * @param {string} path
 * @param {Record<string, string>} parameters
 * @param {object} [body]
 */
async function ask(path, parameters = {}, body) {
  const response = await fetch(address(path, parameters), body && { method: 'POST', body: JSON.stringify(body) });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

/** @param {HTMLElement} node @param {unknown} problem nothing hides the node */
function showProblem(node, problem) {
  const text = problem instanceof Error ? problem.message : String(problem || '');
  if (node.textContent !== text) node.textContent = text;
  node.hidden = !text;
}

/** @type {WeakMap<HTMLElement, string>} */
const drawnFrom = new WeakMap();

/**
 * Draws `node` again only if `data` has changed, and keeps the focus on the control with the same id.
 * @param {HTMLElement} node
 * @param {unknown} data
 * @param {() => (Node|string)[]} draw
 */
function redraw(node, data, draw) {
  const key = JSON.stringify(data);
  if (drawnFrom.get(node) === key) return;
  drawnFrom.set(node, key);
  const focused = document.activeElement;
  const id = focused && focused !== node && node.contains(focused) ? focused.id : '';
  node.replaceChildren(...draw());
  const successor = id && document.getElementById(id);
  if (successor) successor.focus({ preventScroll: true });
}

/** @param {number} number */
function grouped(number) {
  return Math.round(number).toLocaleString('en');
}

/** @param {number} bytes */
function sizeText(bytes) {
  return `${(bytes / 2 ** 20).toFixed(1)} MiB`;
}

/** As in `.rows` of style.css. */
const BLOCK_LINES = 200;

/**
 * Numbered lines of source, in blocks that are laid out only once they come into view.
 * @param {string} text
 * @param {(line: number) => string} classOf
 */
function listing(text, classOf) {
  const blocks = element('div');
  let rows = blocks;
  text.split('\n').forEach((line, index) => {
    if (index % BLOCK_LINES === 0) rows = blocks.appendChild(element('div', { class: 'rows' }));
    const attributes = { class: `row ${classOf(index + 1)}`, 'data-line': String(index + 1) };
    rows.append(element('div', attributes, element('span', {}, line)));
  });
  return blocks;
}

/**
 * Scrolls `pane`, and nothing around it.
 * @param {HTMLElement} pane
 * @param {Element|null|undefined} row
 */
function reveal(pane, row) {
  if (!(row instanceof HTMLElement)) return;
  const top = row.getBoundingClientRect().top - pane.getBoundingClientRect().top;
  if (top < 0 || top + row.offsetHeight > pane.clientHeight) pane.scrollTop += top - pane.clientHeight / 2;
}
