// The timeline: a lane for each kind of fault, for the championship and for each activity.

const LANE_HEIGHT = 18;
const TIP_LINES = 6;
/**
 * For each kind of mark: its words, and the share of a lane's height that it takes.
 * @type {Record<Data.Kind, [words: string, height: number]>}
 */
const KINDS = {
  window: ['open', 0.66],
  skipped: ['skipped', 0.66],
  stage: ['stage', 0.8],
  hook: ['hook', 0.45],
  edit: ['edit or step', 0.95],
  refused: ['refused edit', 0.95],
  down: ['server down', 0.66],
  outage: ['outage', 0.66],
  clock: ['clock step', 0.66],
  fault: ['fault', 0.66],
  bad: ['violation', 0.95],
};
const POINT_KINDS = ['hook', 'edit', 'refused'];
/**
 * How strongly these are laid over every lane and chart.
 * @type {Partial<Record<Data.Kind, number>>}
 */
const SHADES = { fault: 0.09, clock: 0.12, outage: 0.22, down: 0.26, bad: 0.8 };

class Timeline {
  /**
   * @param {Data.Timeline} data
   * @param {Data.Violation[]} violations
   */
  constructor(data, violations = []) {
    this.clock = new Clock(data);
    /** @type {Data.Mark[]} */
    const marks = violations.map(({ at, invariant, message }) => {
      const time = this.clock.at(at);
      return [time, time, 1, `${invariant}: ${message}`];
    });
    /** @type {Data.Lane[]} */
    const broken = marks.length > 0 ? [{ label: 'Violations', activity: false, tracks: [['bad', marks]] }] : [];
    this.overview = [...broken, ...data.lanes.filter((lane) => !lane.activity)];
    this.activities = data.lanes.filter((lane) => lane.activity);
    this.tip = h('div', { id: 'tip', hidden: true });
  }

  section() {
    const lanes = [...this.overview, ...this.activities];
    if (lanes.length === 0) return null;
    /** @type {Set<string>} */
    const present = new Set(lanes.flatMap((lane) => lane.tracks.map(([kind]) => kind)));
    const keys = Object.entries(KINDS).filter(([kind]) => present.has(kind)).map(([kind, [words]]) => {
      const swatch = h(POINT_KINDS.includes(kind) ? 'i.key.point' : 'i.key');
      swatch.style.background = `var(--${kind})`;
      return [h('span', kind === 'bad' ? h('b.bad', '\u2003✖ ') : swatch, words), ' '];
    });
    return section('Timeline', this.tools(), this.#lanes(this.overview, true),
      this.activities.length > 0 && this.#lanes(this.activities, false),
      h('p.keys.faint', keys), this.tip);
  }

  tools() {
    const { clock } = this;
    const range = h('span.faint.range');
    /** @param {Stretch} range */
    const showRange = ([from, to]) => {
      range.textContent = `${clock.show(from)} to ${clock.show(to)}, ${clock.timezone}.`;
    };
    clock.onZoom(showRange);
    showRange(clock.range);
    /** @type {(text: string, title: string, onclick: () => void) => HTMLElement} */
    const button = (text, title, onclick) => h('button', { title, onclick }, text);
    return h('div.tools',
      button('+', 'Zoom in', () => clock.scale(0.5)),
      button('−', 'Zoom out', () => clock.scale(2)),
      button('←', 'Earlier', () => clock.pan(-0.5)),
      button('→', 'Later', () => clock.pan(0.5)),
      button('All', 'Show it all', () => clock.zoom(0, clock.length)),
      range, h('span.faint', 'Drag to zoom, and point at a mark to read it.'));
  }

  /**
   * Zooms in on a stretch of time, and scrolls there.
   * @param {number} from
   * @param {number} to
   */
  visit(from, to) {
    const margin = Math.max((to - from) / 4, MINUTE);
    this.clock.zoom(from - margin, to + margin);
    document.getElementById('timeline')?.scrollIntoView();
  }

  /**
   * Lays the faults and violations over the whole height of a plot.
   * @param {uPlot} plot
   */
  shade(plot, kinds = Object.keys(SHADES)) {
    const { ctx, bbox } = plot;
    ctx.save();
    for (const [kind, marks] of this.overview.flatMap((lane) => lane.tracks)) {
      if (!kinds.includes(kind)) continue;
      ctx.globalAlpha = required(SHADES[kind]);
      ctx.fillStyle = color(kind);
      // One path, so that faults which overlap are no darker than one.
      ctx.beginPath();
      for (const [left, width] of Timeline.#placed(plot, marks, 1)) ctx.rect(left, bbox.top, width, bbox.height);
      ctx.fill();
    }
    ctx.restore();
  }

  /**
   * The left edge, the width and the mark of each that is in view, in the canvas's pixels.
   * @param {uPlot} plot
   * @param {Data.Mark[]} marks
   * @param {number} narrowest
   * @returns {Generator<[left: number, width: number, mark: Data.Mark]>}
   */
  static *#placed(plot, marks, narrowest) {
    const [min, max] = [plot.scales.x.min ?? 0, plot.scales.x.max ?? 0];
    const least = narrowest * devicePixelRatio;
    /** @param {number} time */
    const pixel = (time) => plot.valToPos(Math.min(Math.max(time, min), max), 'x', true);
    for (const mark of marks) {
      if (mark[1] < min || mark[0] > max) continue;
      const left = Math.min(pixel(mark[0]), pixel(max) - least);
      yield [left, Math.max(pixel(mark[1]) - left, least), mark];
    }
  }

  /**
   * @param {Data.Lane[]} lanes
   * @param {boolean} withAxis
   */
  #lanes(lanes, withAxis) {
    const axisHeight = withAxis ? 44 : 0;
    const labels = h('div.labels', lanes.map(({ label }) => h('div', { title: label }, label)));
    Object.assign(labels.style, { top: `${axisHeight}px`, lineHeight: `${LANE_HEIGHT}px` });
    const holder = h(withAxis ? 'div.lanes' : 'div.lanes.activities', labels);
    const time = onClock(this.clock, { side: 0, size: axisHeight, ...(!withAxis && { values: () => [], ticks: { show: false } }) });
    /** @param {uPlot} plot */
    const draw = (plot) => {
      this.shade(plot, ['outage', 'down', 'bad']);
      lanes.forEach((lane, row) => lane.tracks.forEach((track) => Timeline.#draw(plot, row, track)));
    };
    mount(holder, {
      height: axisHeight + Math.max(lanes.length * LANE_HEIGHT, 1),
      padding: [0, LAST_LABEL, 0, GUTTER],
      legend: { show: false },
      cursor: time.cursor,
      scales: { x: time.scale, y: { range: [0, 1] } },
      axes: [time.axis, { show: false }],
      series: [{}, { show: false }],
      hooks: { ...time.hooks, draw: [draw], setCursor: [(plot) => this.#explain(plot, lanes)] },
    }, [[0, this.clock.length], [0, 0]], SCROLLBAR);
    return holder;
  }

  /**
   * @param {uPlot} plot
   * @param {number} row
   * @param {Data.Track} track
   */
  static #draw(plot, row, [kind, marks]) {
    const { ctx, bbox } = plot;
    const unit = devicePixelRatio;
    const height = LANE_HEIGHT * KINDS[kind][1] * unit;
    const middle = bbox.top + (row + 0.5) * LANE_HEIGHT * unit;
    ctx.save();
    Object.assign(ctx, { font: `${11 * unit}px system-ui, sans-serif`, textAlign: 'center', textBaseline: 'middle' });
    for (const [left, width, [, , , text]] of Timeline.#placed(plot, marks, kind === 'hook' ? 1.5 : 3)) {
      ctx.fillStyle = color(kind);
      if (kind === 'bad') {
        ctx.font = `bold ${17 * unit}px system-ui, sans-serif`;
        ctx.fillText('✖', left, middle + unit);
        continue;
      }
      // A sliver is left out, so that windows which touch can be told apart.
      ctx.fillRect(left, middle - height / 2, width > 5 * unit ? width - unit : width, height);
      if (kind !== 'stage') continue;
      ctx.fillStyle = '#fff';
      const caption = [text, text.replace('cup round ', 'R')].find((it) => ctx.measureText(it).width < width - 2);
      ctx.fillText(caption ?? '', left + width / 2, middle);
    }
    ctx.restore();
  }

  /**
   * Says what is under the pointer.
   * @param {uPlot} plot
   * @param {Data.Lane[]} lanes
   */
  #explain(plot, lanes) {
    const { left = -1, top = -1 } = plot.cursor;
    const lane = left >= 0 && lanes[Math.floor(top / LANE_HEIGHT)];
    const [from, to] = [left - 4, left + 4].map((x) => plot.posToVal(x, 'x'));
    /** @param {Data.Track} track */
    const near = ([kind, marks]) => marks.filter((mark) => mark[0] <= to && from <= mark[1]).map((mark) => ({ kind, mark }));
    const found = lane ? lane.tracks.flatMap(near) : [];
    this.tip.hidden = found.length === 0;
    if (!lane || this.tip.hidden) return;
    const more = found.length > TIP_LINES && h('div.faint', `and ${found.length - TIP_LINES} more; zoom in`);
    const lines = found.slice(0, TIP_LINES).map(({ kind, mark }) => this.#describe(kind, mark));
    this.tip.replaceChildren(h('div', h('b', lane.label), lines, more));
    const box = plot.over.getBoundingClientRect();
    this.tip.style.left = `${Math.max(Math.min(box.left + left + 14, innerWidth - 480), 0)}px`;
    this.tip.style.top = `${Math.min(box.top + top + 14, innerHeight - this.tip.offsetHeight)}px`;
  }

  /**
   * @param {Data.Kind} kind
   * @param {Data.Mark} mark
   */
  #describe(kind, [from, to, joined, text]) {
    const what = [KINDS[kind][0] + (joined > 1 ? ` × ${count(joined)}` : ''), text].filter(Boolean).join(': ');
    const until = to > from ? ` to ${this.clock.show(to)} (${micros((to - from) * 1e3)})` : '';
    return h('p', what, h('div.faint', this.clock.show(from) + until));
  }
}

