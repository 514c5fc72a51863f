// Elements and numbers. Strings only ever become text nodes, so no name can become markup.

/**
 * For what is always there, though its type allows otherwise.
 * @template T
 * @param {T | null | undefined} value
 */
function required(value) {
  if (value === null || value === undefined) throw new TypeError('a part of the report is missing');
  return value;
}

/**
 * `h('p.faint', 'text', child)`. A plain object among the children sets properties.
 * @param {string} selector
 * @param {Child[]} children
 */
function h(selector, ...children) {
  const [tag, ...classes] = selector.split('.');
  const element = document.createElement(tag);
  element.className = classes.join(' ');
  /** @param {Child} child */
  const add = (child) => {
    if (Array.isArray(child)) child.forEach(add);
    else if (typeof child === 'string' || child instanceof Node) element.append(child);
    else if (child) Object.assign(element, child);
  };
  add(children);
  return element;
}

/**
 * @param {string} title
 * @param {Child[]} children
 */
function section(title, ...children) {
  const id = title.toLowerCase().replaceAll(' ', '-');
  return h('section', { id, ariaLabel: title }, h('h2', title), children);
}

/**
 * A heading that starts with `>` is over numbers, which are set right.
 * @param {string[]} headings
 * @param {Child[][]} rows
 */
function table(headings, rows) {
  /** @type {(tag: string, column: number, content: Child) => HTMLElement} */
  const cell = (tag, column, content) => h(headings[column][0] === '>' ? `${tag}.number` : tag, content);
  const head = h('tr', headings.map((text, column) => cell('th', column, text.replace(/^>/, ''))));
  const body = rows.map((row) => h('tr', row.map((content, column) => cell('td', column, content))));
  return rows.length > 0 && h('div.scroll', h('table.figures', head, body));
}

/** @param {string} text */
function command(text) {
  const code = h('code', text);
  const copy = () => {
    getSelection()?.selectAllChildren(code);
    navigator.clipboard?.writeText(text).catch(() => {});
  };
  return h('div.command', code, h('button', { onclick: copy }, 'Copy'));
}

/**
 * @param {string} label
 * @param {string[]} options
 * @param {number} chosen
 * @param {(index: number) => void} onChoose
 */
function choice(label, options, chosen, onChoose) {
  const items = options.map((text, index) => h('option', { selected: index === chosen }, text));
  const select = document.createElement('select');
  select.append(...items);
  select.onchange = () => onChoose(select.selectedIndex);
  return h('label', `${label} `, select);
}

/** @param {Data.Clock} clock */
const clockBadge = (clock) => h('span.badge', `${clock} time`);
/** @type {Show} */
const count = (number) => Math.round(number).toLocaleString('en-US');
/** @type {(number: number, noun: string, plural?: string) => string} */
const counted = (number, noun, plural = `${noun}s`) => `${count(number)} ${number === 1 ? noun : plural}`;
/** @type {Show} */
const figures = (number) => String(Number(number.toPrecision(3)));

/**
 * In the largest of the units that fits.
 * @param {number} value
 * @param {Units} units
 */
function scaled(value, units) {
  const [size, name] = units.findLast(([size]) => value >= size * 0.9995) ?? units[0];
  return figures(value / size) + name;
}

/** @type {Units} */
const TIME_UNITS = [[1, ' µs'], [1e3, ' ms'], [1e6, ' s'], [6e7, ' min'], [36e8, ' h'], [864e8, ' d']];
/** @type {(unit: string) => Units} */
const prefixes = (unit) => ['', 'k', 'M', 'G', 'T'].map((name, power) => [1000 ** power, ` ${name}${unit}`]);
/** @type {Show} */
const micros = (value) => scaled(value, TIME_UNITS);
/** @type {Show} */
const bitRate = (bytes) => scaled(bytes * 8, prefixes('bit/s'));
/** @type {Show} */
const byteCount = (bytes) => scaled(bytes, prefixes('B'));
/** @type {Show} */
const plainNumber = (value) => (value >= 100 ? count(value) : figures(value));

/**
 * The groups of items with one key, in order of first appearance.
 * @template T
 * @param {T[]} items
 * @param {(item: T) => string} keyOf
 */
function groupBy(items, keyOf) {
  /** @type {Map<string, T[]>} */
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key) ?? [];
    group.push(item);
    groups.set(key, group);
  }
  return [...groups];
}

