// Line charts, on uPlot.

const FONT = '12px system-ui, sans-serif';
/** Charts over time leave this much on each side, so that they line up with the timeline. */
const GUTTER = innerWidth < 700 ? 90 : 170;
const SCROLLBAR = 16;
const LAST_LABEL = 36;
const LATENCY_TICKS = [1, 10, 100, 1e3, 1e4, 1e5, 1e6, 1e7, 6e7, 6e8, 36e8, 216e8, 864e8, 864e9];

const styles = getComputedStyle(document.documentElement);
/** @param {string} name */
const color = (name) => styles.getPropertyValue(`--${name}`).trim();
/** @type {uPlot[]} */
const plots = [];

document.documentElement.style.setProperty('--gutter', `${GUTTER}px`);
matchMedia('(prefers-color-scheme: dark)').addEventListener('change', () => {
  plots.forEach((plot) => plot.redraw(false));
});

/**
 * Puts a plot in `holder`, and keeps it as wide as that.
 * @param {HTMLElement} holder
 * @param {Omit<uPlot.Options, 'width'>} options
 * @param {uPlot.AlignedData} data
 */
function mount(holder, options, data, spare = 0) {
  const plot = new uPlot({ width: 600, ...options }, data, holder);
  plots.push(plot);
  new ResizeObserver(() => requestAnimationFrame(() => {
    const width = holder.offsetWidth - spare;
    if (width > GUTTER && width !== plot.width) plot.setSize({ width, height: options.height });
  })).observe(holder);
  return plot;
}

/** @type {(options: uPlot.Axis) => uPlot.Axis} */
function axis(options) {
  const line = { stroke: () => color('line'), width: 1 };
  return { stroke: () => color('faint'), font: FONT, labelFont: FONT, grid: line, ticks: line, ...options };
}

/** @param {number} index */
function lineColor(index) {
  const palette = color('palette').split(/\s+/);
  return palette[index % palette.length];
}

/**
 * Lines past the first few are hidden until their names are clicked.
 * @param {string} label
 * @param {number} index
 * @param {Show} show
 * @param {uPlot.Series & { shownAtFirst?: number }} options
 * @returns {uPlot.Series}
 */
function line(label, index, show, { shownAtFirst = 7, ...options }) {
  const stroke = () => lineColor(index);
  /** @type {(plot: uPlot, y?: number | null) => string} */
  const value = (_, y) => (y === null || y === undefined ? '' : show(y));
  return { label, stroke, show: index < shownAtFirst, width: 1.5, value, ...options };
}

/** @type {uPlot.Legend} */
const LEGEND = { markers: { fill: (_, index) => lineColor(index - 1), width: 0 } };

/**
 * Latencies are plotted as logarithms, with ticks at round times.
 * @type {Scale}
 */
const latencyScale = {
  plotted: (value) => Math.log10(Math.max(value, 1)),
  show: (y) => micros(10 ** y),
  range(_, low, high) {
    const ticks = LATENCY_TICKS.map(Math.log10);
    return [ticks.findLast((y) => y < (low ?? 3)) ?? 0, ticks.find((y) => y > (high ?? 3)) ?? high];
  },
  splits(plot, _, low, high) {
    const ticks = LATENCY_TICKS.map(Math.log10).filter((y) => low <= y && y <= high);
    return ticks.filter((_, index) => ticks.length < plot.height / 30 || index % 2 === 0);
  },
};

/** @type {(show: Show) => Scale} */
const linearScale = (show) => ({ show, plotted: (value) => value, range: (_, __, high) => [0, high !== null && high > 0 ? high * 1.08 : 1] });

/**
 * @param {Scale} scale
 * @param {number} size
 */
function valueAxis({ show, splits }, size) {
  return axis({ size, values: (_, ticks) => ticks.map(show), ...(splits && { splits }) });
}

/**
 * @param {Child} title
 * @param {HorizontalAxis} x
 * @param {Scale} scale
 * @param {Line[]} lines
 * @param {uPlot.Series} options
 */
function lineChart(title, x, scale, lines, options = {}) {
  const holder = h('div.plot');
  const pad = x.pad ?? 0;
  /** @type {uPlot.Axis} */
  const labels = { values: (_, ticks) => ticks.map(x.show), label: x.label };
  mount(holder, {
    height: 250,
    padding: [10, 30, 0, 0],
    legend: LEGEND,
    focus: { alpha: 0.2 },
    cursor: { y: false, drag: { x: false }, focus: { prox: 8 } },
    scales: { x: { time: false, range: (_, low, high) => [low - pad, high + pad] }, y: { range: scale.range } },
    axes: [axis({ size: 30, labelSize: 18, ...labels, splits: x.splits }), valueAxis(scale, 82)],
    series: [{}, ...lines.map(([name], index) => line(name, index, scale.show, options))],
  }, [x.values, ...lines.map(([, values]) => values)]);
  return h('div', h('h3', title), holder);
}

/**
 * The options that tie a plot's horizontal axis to the clock's zoom.
 * @param {Clock} clock
 * @param {uPlot.Axis} axisOptions
 * @returns {{ cursor: uPlot.Cursor, scale: uPlot.Scale, hooks: uPlot.Hooks.Arrays, axis: uPlot.Axis }}
 */
function onClock(clock, axisOptions = {}) {
  /** @param {uPlot} plot */
  const ready = (plot) => {
    clock.onZoom(([min, max]) => plot.setScale('x', { min, max }));
    plot.over.addEventListener('dblclick', () => clock.zoom(0, clock.length));
    plot.over.addEventListener('wheel', (event) => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      clock.scale(event.deltaY < 0 ? 0.8 : 1.25, plot.posToVal(required(plot.cursor.left), 'x'));
    }, { passive: false });
  };
  /** @param {uPlot} plot */
  const setSelect = (plot) => {
    const { left, width } = plot.select;
    if (width > 3) clock.zoom(plot.posToVal(left, 'x'), plot.posToVal(left + width, 'x'));
    plot.setSelect({ ...plot.select, width: 0, height: 0 }, false);
  };
  return {
    cursor: { y: false, drag: { setScale: false }, bind: { dblclick: () => null } },
    scale: { time: false, range: () => clock.range },
    hooks: { ready: [ready], setSelect: [setSelect] },
    axis: axis({
      size: 44,
      splits: (plot, _, from, to) => clock.ticks(from, to, (plot.width - GUTTER) / 95),
      values: (_, ticks) => clock.labels(ticks),
      ...axisOptions,
    }),
  };
}

/**
 * Steps over time, with the faults behind them. `set` replaces the values of all its lines.
 * @param {Child} title
 * @param {Timeline} timeline
 * @param {number} stepMs
 * @param {Scale} scale
 * @param {string[]} names
 * @param {number} shownAtFirst
 */
function timeChart(title, timeline, stepMs, scale, names, shownAtFirst) {
  const holder = h('div.plot.over-time');
  const time = onClock(timeline.clock);
  const steps = Math.ceil(timeline.clock.length / stepMs);
  // Each value holds across its step, so it has a point at both edges.
  const edges = Array.from({ length: 2 * steps }, (_, index) => ((index + 1) >> 1) * stepMs);
  const plot = mount(holder, {
    height: 200,
    padding: [10, LAST_LABEL, 0, 0],
    legend: LEGEND,
    focus: { alpha: 0.2 },
    cursor: { ...time.cursor, focus: { prox: 8 } },
    scales: { x: time.scale, y: { range: scale.range } },
    axes: [time.axis, valueAxis(scale, GUTTER)],
    series: [{}, ...names.map((name, index) => line(name, index, scale.show, { shownAtFirst, points: { show: false } }))],
    hooks: { ...time.hooks, drawClear: [(plot) => timeline.shade(plot)] },
  }, [edges, ...names.map(() => edges.map(() => null))], SCROLLBAR);
  /** @param {number[][]} lines */
  const set = (lines) => plot.setData([edges, ...lines.map((values) => edges.map((_, index) => values[index >> 1] ?? null))]);
  return { element: h('div', h('h3', title), holder), set };
}

