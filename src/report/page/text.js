// Elements and numbers. Strings only ever become text nodes, so no name can become markup.

/** `h('p.faint', 'text', child)`. A plain object among the children sets properties. */
function h(selector, ...children) {
  const [tag, ...classes] = selector.split('.');
  const element = document.createElement(tag);
  element.className = classes.join(' ');
  for (const child of children.flat(Infinity)) {
    if (child?.constructor === Object) Object.assign(element, child);
    else if (child !== null && child !== undefined && child !== false) element.append(child);
  }
  return element;
}

function section(title, ...children) {
  const id = title.toLowerCase().replaceAll(' ', '-');
  return h('section', { id, ariaLabel: title }, h('h2', title), children);
}

/** A heading that starts with `>` is over numbers, which are set right. */
function table(headings, rows) {
  const cell = (tag, column, content) => h(headings[column][0] === '>' ? `${tag}.number` : tag, content);
  const head = h('tr', headings.map((text, column) => cell('th', column, text.replace(/^>/, ''))));
  const body = rows.map((row) => h('tr', row.map((content, column) => cell('td', column, content))));
  return rows.length > 0 && h('div.scroll', h('table.figures', head, body));
}

function command(text) {
  const code = h('code', text);
  const copy = () => {
    getSelection().selectAllChildren(code);
    navigator.clipboard?.writeText(text).catch(() => {});
  };
  return h('div.command', code, h('button', { onclick: copy }, 'Copy'));
}

function choice(label, options, chosen, onChoose) {
  const items = options.map((text, index) => h('option', { selected: index === chosen }, text));
  const select = h('select', { onchange: () => onChoose(select.selectedIndex) }, items);
  return h('label', `${label} `, select);
}

const clockBadge = (clock) => h('span.badge', `${clock} time`);
const count = (number) => Math.round(number).toLocaleString('en-US');
const counted = (number, noun, plural = `${noun}s`) => `${count(number)} ${number === 1 ? noun : plural}`;
const figures = (number) => String(Number(number.toPrecision(3)));

/** In the largest of the units that fits. */
function scaled(value, units) {
  const [size, name] = units.findLast(([size]) => value >= size * 0.9995) ?? units[0];
  return figures(value / size) + name;
}

const TIME_UNITS = [[1, ' µs'], [1e3, ' ms'], [1e6, ' s'], [6e7, ' min'], [36e8, ' h'], [864e8, ' d']];
const prefixes = (unit) => ['', 'k', 'M', 'G', 'T'].map((name, power) => [1000 ** power, ` ${name}${unit}`]);
const micros = (value) => scaled(value, TIME_UNITS);
const bitRate = (bytes) => scaled(bytes * 8, prefixes('bit/s'));
const byteCount = (bytes) => scaled(bytes, prefixes('B'));
const plainNumber = (value) => (value >= 100 ? count(value) : figures(value));

/** The groups of items with one key, in order of first appearance. */
function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return [...groups];
}

