// Each kind of page: its header, then its sections.

/** @param {Data.RunPage} data */
function runPage(data) {
  const timeline = new Timeline(data.timeline, data.violations);
  const knobs = Object.entries(data.knobs).map(([key, value]) => `${key} = ${JSON.stringify(value)}`);
  const { speed, ledger, journal: isJournal } = data.live;
  // A journal does not know the seed, the players or the plan that were behind it.
  const facts = [
    isJournal ? "A server's journal" : `Seed ${data.seed}`, `digest ${data.digest}`, `covers ${micros(timeline.clock.length * 1e3)}`,
    ...(isJournal ? [] : [counted(data.players, 'player'), counted(data.steps, 'plan step')]),
    counted(data.events, 'event'), ...knobs,
  ];
  return [
    verdict(data, facts.join(' · '), data.command),
    loadTestSection(data.live, timeline.clock),
    timeline.section(),
    violationsSection(data.violations, timeline),
    ledger !== undefined && ledgerSection(ledger),
    thresholdsSection(data.thresholds),
    latencySection(data.measures),
    latencyOverTimeSection(data.over_time, data.measures, timeline),
    loadSection(data.measures, loadCharts(data.over_time, timeline, data.clock, speed)),
    championshipSection(data.boards, timeline.clock),
    invariantsSection(data.invariants),
    markersSection(data.markers),
  ];
}

/** @param {Data.SweepPage} data */
function sweepPage(data) {
  const facts = [
    `${counted(data.seeds, 'seed')} of ${data.range}`, data.shard && `shard ${data.shard}`,
    data.interrupted && 'interrupted', `digest ${data.digest}`, counted(data.events, 'event'),
  ];
  const slowest = data.slowest.map((it) => [it.seed, it.histogram, micros(it.p99_us), h('code', it.command)]);
  return [
    verdict(data, facts.filter(Boolean).join(' · '), data.command),
    failuresSection(data.failures, data.seeds),
    thresholdsSection(data.thresholds),
    latencySection(data.measures),
    slowest.length > 0 && section('Slowest seeds', table(['Seed', 'Slowest request', '>p99, virtual', 'Run it'], slowest)),
    loadSection(data.measures, h('p.faint', 'In virtual time. Totals are over all seeds, and a peak is the highest in any.')),
    invariantsSection(data.invariants),
    markersSection(data.markers),
  ];
}

/**
 * The title and scale of each chart of a varied run, and the figures that are its lines.
 * @type {[title: string, scale: Scale, figures: Record<string, Data.Sizing>][]}
 */
const SIZING_CHARTS = [
  ['Request latency', latencyScale, { p50: 'request_p50_us', p99: 'request_p99_us' }],
  ['Peak requests a second', linearScale(plainNumber), { server: 'peak_requests_per_s', downloads: 'peak_downloads_per_s' }],
  ['Rejected share', linearScale((share) => `${figures(share * 100)}%`), { rejected: 'rejected_share' }],
  ['Download time to ready', latencyScale, { p50: 'download_p50_us', p99: 'download_p99_us' }],
  ['Peak Gbit/s', linearScale(figures), { edge: 'peak_edge_gbit_per_s', origin: 'peak_origin_gbit_per_s' }],
  ['Bytes', linearScale(byteCount), { edge: 'edge_bytes', origin: 'origin_bytes' }],
];

/** @param {Data.VaryPage} page */
function varyPage({ ok, seed, key, runs, table: [head, ...rows], ...data }) {
  const indexes = runs.map((_, index) => index);
  /** @type {Show} */
  const show = (index) => `${runs[index].ok ? '✓' : '✗'} ${runs[index].value}`;
  const x = { values: indexes, splits: () => indexes, show, label: key, pad: 0.3 };
  /** @param {typeof SIZING_CHARTS[number]} chart */
  const chart = ([title, scale, figures]) => {
    /** @param {number | null} value */
    const plotted = (value) => (value === null ? null : scale.plotted(value));
    /** @type {Line[]} */
    const lines = Object.entries(figures).map(([name, figure]) => [name, runs.map(({ sizing }) => plotted(sizing[figure]))]);
    const measured = lines.filter(([, values]) => values.some((value) => value !== null));
    return measured.length > 0 && lineChart([title, clockBadge(data.clock)], x, scale, measured, { points: { show: true, size: 7 } });
  };
  const held = runs.filter((run) => run.ok).map((run) => run.value);
  /** @param {string} text */
  const flagged = (text) => (/FAILED|ERROR/.test(text) ? h('span.bad', text) : text);
  const results = runs.map((run) => h(run.ok ? 'b.good' : 'b.bad', run.result.toLowerCase()));
  const links = runs.map(({ folder }) => h('a', { href: `${folder}/report.html` }, 'report'));
  return [
    h(ok ? 'header.good' : 'header.bad',
      h('h1', ok ? `Passed with every value of ${key}` : `Passed with ${held.length} of ${counted(runs.length, 'value')} of ${key}`),
      !ok && held.length > 0 && h('p', `It passed with ${held.join(', ')}.`),
      h('p.faint', `Seed ${seed}, in virtual time.`), caveat(data.caveat), command(data.command)),
    section('Figures', table(head.map((text, column) => (column > 0 ? `>${text}` : text)),
      [...rows.slice(0, -1).map((row) => row.map(flagged)), ['result', ...results], ['', ...links]])),
    section('Plots', h('div.grid', SIZING_CHARTS.map(chart))),
  ];
}

/** @param {Data.TablePage} page */
function tablePage({ title, rows, truncated, warnings, changes, timeline }) {
  /** @type {(heading: string, lines: Data.FirstFew<string> | null) => Part} */
  const list = (heading, lines) => lines && lines.count > 0 && section(heading, lines.shown.map((line) => h('p', line)),
    lines.count > lines.shown.length && h('p.faint', `and ${count(lines.count - lines.shown.length)} more`));
  return [
    h('header', h('h1', title), h('p', `${counted(rows, 'activity', 'activities')}, ${counted(warnings.count, 'warning')}.`),
      truncated && h('p.warn', 'Some rows stop early here. Raise --limit or narrow the range to see them whole.')),
    new Timeline(timeline).section(),
    list('Changes', changes),
    list('Warnings', warnings),
  ];
}

/** @type {(data: Data.Page) => Part[]} */
function build(data) {
  switch (data.page) {
    case 'run': return runPage(data);
    case 'sweep': return sweepPage(data);
    case 'vary': return varyPage(data);
    case 'table': return tablePage(data);
  }
}

{
  /** @type {Data.Page} */
  const data = JSON.parse(required(document.getElementById('data')).textContent);
  const [header, ...sections] = build(data).filter((part) => part instanceof HTMLElement);
  const links = sections.map(({ id, ariaLabel }) => h('a', { href: `#${id}` }, ariaLabel));
  document.title = `${required(header.querySelector('h1')).textContent} · liveops`;
  document.body.append(header, h('nav', links.length > 2 && links), ...sections);
}
