// What held and what broke.

const OUTCOMES = {
  held: ['good', 'held'],
  failed: ['bad', 'failed'],
  error: ['bad', 'error'],
  deferred: ['faint', 'not judged'],
};
/** @param {Data.Threshold} threshold */
const isUnmet = ({ outcome }) => outcome === 'failed' || outcome === 'error';

/**
 * The top of the page: the verdict, what broke, and the command that shows it again.
 * @param {Data.Judged} data
 * @param {string} facts
 * @param {string} commandText
 */
function verdict({ ok, invariants, markers, thresholds }, facts, commandText) {
  const broken = invariants.filter(({ violations }) => violations > 0);
  const evaluated = invariants.filter(({ checks }) => checks > 0).length;
  const unmet = thresholds.filter(isUnmet);
  const met = thresholds.filter(({ outcome }) => outcome === 'held').length;
  /** @param {(string | false)[]} parts */
  const list = (parts) => parts.filter(Boolean).join(', ');
  const held = list([
    `${counted(evaluated - broken.length, 'invariant')} held`,
    met > 0 && `${counted(met, 'threshold')} met`,
  ]);
  const failed = list([
    broken.length > 0 && `${counted(broken.length, 'invariant')} broke`,
    unmet.length > 0 && `${counted(unmet.length, 'threshold')} not met`,
  ]);
  const reached = markers.filter((marker) => marker.count > 0).length;
  const coverage = list([
    !ok && held,
    evaluated < invariants.length && `${counted(invariants.length - evaluated, 'invariant')} not evaluated`,
    `${reached} of ${counted(markers.length, 'marker')} reached.`,
  ]);
  /** @type {(name: string, text: string) => HTMLElement} */
  const item = (name, text) => h('p', h('b.bad', `✗ ${name}`), ' ', text);
  return h(ok ? 'header.good' : 'header.bad',
    h('h1', ok ? `Passed: ${held}` : `Failed: ${failed}`),
    broken.map(({ name, says, violations }) => item(name, `broke ${violations > 1 ? counted(violations, 'time') : 'once'}. It requires that ${says}.`)),
    unmet.map(({ name, rule, outcome, detail }) => item(`${name} ${rule}`, outcome === 'failed' ? `measured ${detail}.` : detail)),
    h('p', coverage),
    h('p.faint', facts),
    command(commandText));
}

/**
 * @param {Data.Violation[]} violations
 * @param {Timeline} timeline
 */
function violationsSection(violations, timeline) {
  const { clock } = timeline;
  /** @type {(style: string, at: Data.Instant, text: string) => HTMLElement} */
  const row = (style, at, text) => h(`div.${style}`, h('time', clock.showExactly(clock.at(at))), h('span', text));
  /** @type {(group: [string, Data.Violation[]], index: number) => HTMLElement} */
  const finding = ([, [first, ...others]], index) => {
    const { invariant, cause, at, message, lines, earlier } = first;
    const lead = lines.slice(-4)[0]?.[0] ?? at;
    const visit = h('button', { onclick: () => timeline.visit(clock.at(lead), clock.at(at)) }, 'Show on the timeline');
    const story = h('div.story',
      earlier > 0 && h('div.faint', `${counted(earlier, 'earlier line')} left out; --trace has them all`),
      lines.map(([at, fault, text]) => row(fault ? 'warn' : 'event', at, text)),
      row('bad', at, `${invariant} is broken`));
    return h('div.finding',
      h('div.tools', h('b', invariant), h('span.faint', `(${cause}) at ${clock.show(clock.at(at))}`), visit),
      h('p', message),
      lines.length > 0 && h('details', { open: index === 0 }, h('summary', 'What led to it'), story),
      others.length > 0 && h('p.faint', `Again at ${others.map((it) => clock.show(clock.at(it.at))).join(' and ')}.`));
  };
  const causes = groupBy(violations, ({ invariant, cause }) => `${invariant} ${cause}`);
  return causes.length > 0 && section('Violations', causes.map(finding));
}

/**
 * @param {Data.Failure[]} failures
 * @param {number} seeds
 */
function failuresSection(failures, seeds) {
  /** @param {Data.Failure} it */
  const finding = (it) => h('div.finding',
    h('p', h('b', it.invariant), h('span.faint', ` (${it.cause})`), ` in ${count(it.count)} of ${counted(seeds, 'seed')}`),
    h('p', `Seed ${it.seed}: ${it.message}`),
    h('p.faint', `Shrunk from ${counted(it.steps_before, 'plan step')} to ${it.steps_after}.`),
    command(it.command));
  return failures.length > 0 && section('Failures by cause', failures.toSorted((a, b) => b.count - a.count).map(finding));
}

/** @param {Data.Discrepancy[]} discrepancies */
function ledgerSection(discrepancies) {
  const groups = groupBy(discrepancies, ({ kind, finding }) => `${kind} ${finding}`).map(([, all]) => {
    const { alike } = all[0];
    const rows = all.map((it) => [
      h('code', it.key), it.player === null ? '' : `#${it.player}`,
      ...[it.committed, it.handed_out, it.granted].map(count), it.acknowledged ? 'yes' : 'no',
    ]);
    return h('div.finding',
      h('p', h('b', `${count(alike)} ${all[0].kind}`), `: ${all[0].finding}.`),
      table(['Key', '>Player', '>Committed', '>Handed out', '>Granted', '>Acknowledged'], rows),
      alike > rows.length && h('p.faint', `and ${count(alike - rows.length)} more; report.json has them all.`));
  });
  return section('Ledger', groups.length > 0 ? groups : h('p', "The wallet's grants match the journal."));
}

/** @param {Data.Threshold[]} thresholds */
function thresholdsSection(thresholds) {
  /** @param {Data.Threshold} threshold */
  const row = ({ name, rule, outcome, detail }) => [name, rule, detail, h(`b.${OUTCOMES[outcome][0]}`, OUTCOMES[outcome][1])];
  return thresholds.length > 0 && section('Thresholds', table(['Of', 'Rule', 'Measured', 'Result'], thresholds.map(row)));
}

/** @param {Data.Invariant[]} invariants */
function invariantsSection(invariants) {
  /** @param {Data.Invariant} invariant */
  const rank = ({ checks, violations }) => (violations > 0 ? 0 : checks > 0 ? 1 : 2);
  /** @param {Data.Invariant} it */
  const result = (it) => [h('b.bad', `broke × ${count(it.violations)}`), h('span.good', 'held'), h('span.faint', 'not evaluated')][rank(it)];
  const rows = invariants.toSorted((a, b) => rank(a) - rank(b)).map((it) => [it.name, it.says, count(it.checks), result(it)]);
  return section('Invariants', table(['Invariant', 'Requires that', '>Checks', '>Result'], rows));
}

/** @param {Data.Marker[]} markers */
function markersSection(markers) {
  const rows = markers.toSorted((a, b) => Math.sign(a.count) - Math.sign(b.count))
    .map((it) => [it.name, it.count > 0 ? count(it.count) : h('span.faint', 'never')]);
  const half = Math.ceil(rows.length / 2);
  return rows.length > 0 && section('Markers', h('p.faint', 'Rare situations, and how often each was reached.'),
    h('div.grid', [rows.slice(0, half), rows.slice(half)].map((rows) => table(['Marker', '>Reached'], rows))));
}

