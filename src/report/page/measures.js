// Latency and load.

/** @param {string} name */
const familyOf = (name) => name.split('.')[0];
/** @param {string} name */
const memberOf = (name) => name.slice(name.indexOf('.') + 1);
/** @type {Partial<Record<string, string>>} */
const FAMILY_TITLES = { request: 'Requests', requests: 'Requests', download: 'Downloads', server: 'Server' };
/** @type {Partial<Record<string, string>>} */
const LATENCY_TITLES = {
  request: 'Request latency', download: 'Download time to ready', server: 'Server recovery',
  trigger: 'Trigger lateness', generator: 'Load generator lag', championship: 'Championship request latency',
};
/** @param {string} family */
const familyTitle = (family) => FAMILY_TITLES[family] ?? family[0].toUpperCase() + family.slice(1);
/** @param {string} family */
const latencyTitle = (family) => LATENCY_TITLES[family] ?? familyTitle(family);
/**
 * Each family's histograms, with the most samples first.
 * @param {Data.Histogram[]} histograms
 */
const families = (histograms) => groupBy(histograms.toSorted((a, b) => b.count - a.count), ({ name }) => familyOf(name));
/** @param {string | null} text */
const caveat = (text) => text && h('p.warn', text.split('`').map((part, index) => (index % 2 ? h('code', part) : part)));

/**
 * @param {string} family
 * @param {Data.Histogram[]} histograms
 */
function percentileChart(family, histograms) {
  const perNine = histograms[0].points_per_nine;
  const points = Math.max(perNine + 1, ...histograms.map(({ curve }) => curve.length));
  /** @type {HorizontalAxis} */
  const x = {
    values: Array.from({ length: points }, (_, point) => point / perNine),
    splits: (_, __, ___, last) => [0, Math.log10(2), 1, 2, 3, 4, 5, 6, 7, 8, 9].filter((nines) => nines <= last),
    show: (nines) => (nines ? `p${Number((100 - 100 / 10 ** nines).toFixed(7))}` : ''),
  };
  /** @type {Line[]} */
  const lines = histograms.map(({ name, curve }) => {
    return [memberOf(name), x.values.map((_, point) => (point < curve.length ? latencyScale.plotted(curve[point]) : null))];
  });
  const title = [`${latencyTitle(family)} by percentile`, clockBadge(histograms[0].clock)];
  return lineChart(title, x, latencyScale, lines, { points: { show: (_, index) => histograms[index - 1].count === 1 } });
}

/** @param {Data.Measures} measures */
function latencySection({ histograms, caveat: text }) {
  if (histograms.length === 0) return null;
  const rows = histograms.map((it) => [it.name, it.clock, count(it.count), ...it.figures.map(micros)]);
  return section('Latency', caveat(text),
    h('p.faint', 'The busiest kinds are drawn. Click a name to show or hide its line.'),
    h('div.grid', families(histograms).map(([family, members]) => percentileChart(family, members))),
    table(['Histogram', 'Clock', '>Samples', '>p50', '>p90', '>p99', '>p99.9', '>Max'], rows));
}

/** @param {Timeline} timeline */
function shadingNote(timeline) {
  const isShaded = timeline.overview.some(({ tracks }) => tracks.some(([kind]) => kind !== 'bad' && kind in SHADES));
  return isShaded && h('span.faint', 'Faults are shaded in the colours of the timeline.');
}

/**
 * @param {Data.OverTime} overTime
 * @param {Data.Measures} measures
 * @param {Timeline} timeline
 */
function latencyOverTimeSection({ latencies, interval_ms: step }, { histograms }, timeline) {
  if (histograms.length === 0) return null;
  const charts = families(histograms).map(([family, members]) => {
    const names = members.map(({ name }) => name);
    const title = [latencyTitle(family), clockBadge(members[0].clock)];
    return { names, chart: timeChart(title, timeline, step, latencyScale, names.map(memberOf), 3) };
  });
  /** @param {number} statistic */
  const show = (statistic) => charts.forEach(({ names, chart }) => chart.set(names.map((name) => {
    /** @type {number[]} */
    const values = [];
    for (const [interval, ...figures] of latencies[name] ?? []) values[interval] = latencyScale.plotted(figures[statistic]);
    return values;
  })));
  show(1);
  const picker = choice(`For each ${micros(step * 1e3)}, show the`, ['p50', 'p99', 'maximum'], 1, show);
  return section('Latency over time', h('div.tools', picker, shadingNote(timeline)), charts.map(({ chart }) => chart.element));
}

/**
 * For each unit of series: the words of its chart's title, and how it shows a value.
 * @type {Record<Data.Unit, [words: string, show: Show]>}
 */
const LOAD_UNITS = {
  count: ['a second', plainNumber],
  bytes: ['bandwidth', bitRate],
  level: ['depth, at its highest', plainNumber],
};

/**
 * @param {Data.OverTime} overTime
 * @param {Timeline} timeline
 * @param {Data.Clock} clock
 * @param {number} speed How many of the timeline's seconds pass in one of `clock`'s.
 */
function loadCharts({ series, slice_ms: step }, timeline, clock, speed = 1) {
  const groups = groupBy(Object.keys(series), (name) => `${familyOf(name)} ${series[name].unit}`);
  const charts = groups.map(([, names]) => {
    const { unit } = series[names[0]];
    const [words, show] = LOAD_UNITS[unit];
    const subject = names.length === 1 && unit === 'level' ? ` ${memberOf(names[0])} ` : unit === 'count' ? ' ' : ': ';
    const title = [familyTitle(familyOf(names[0])) + subject + words, clockBadge(clock)];
    const labels = names.map((name) => memberOf(name).replace(/_bytes$/, ''));
    return { names, chart: timeChart(title, timeline, step, linearScale(show), labels, labels.length) };
  });
  /** @param {number} slice */
  const seconds = (slice) => Math.min(step, timeline.clock.length - slice * step) / SECOND / speed;
  /** @param {number} average */
  const show = (average) => charts.forEach(({ names, chart }) => chart.set(names.map((name) => {
    const { unit, totals, peaks } = series[name];
    return average && unit !== 'level' ? totals.map((total, slice) => total / seconds(slice)) : peaks;
  })));
  // A slice that passes in under a second has no busiest second.
  const isBrief = speed > 1 && step / speed < SECOND;
  show(isBrief ? 1 : 0);
  const picker = isBrief
    ? h('span', `The average over each ${micros(step * 1e3)}, which took ${micros((step * 1e3) / speed)} of real time.`)
    : choice(`For each ${micros(step * 1e3)}, show the`, ['busiest second', 'average'], 0, show);
  return [h('div.tools', picker, shadingNote(timeline)), charts.map(({ chart }) => chart.element)];
}

/**
 * @param {Data.Measures} measures
 * @param {Child} charts
 */
function loadSection({ series }, charts) {
  return series.length > 0 && section('Load', charts, table(['Series', '>Total', '>Peak', '>Share'], series));
}

/**
 * @param {Data.Live} live
 * @param {Clock} clock
 */
function loadTestSection({ speed, kills, kept_up: keptUp }, clock) {
  if (speed === undefined) return null;
  const pace = speed === 1 ? 'in real time' : `${plainNumber(speed)} times as fast as real time, so the scenario took ${micros((clock.length * 1e3) / speed)}`;
  return section('Load test',
    h('p', `The server's clock ran ${pace}.`, kills ? ` The server was killed ${kills > 1 ? counted(kills, 'time') : 'once'}.` : ''),
    keptUp ? h('p', 'The load generator kept up.') : h('p.warn', 'The load generator could not keep up, and the latencies include its lag.'));
}
