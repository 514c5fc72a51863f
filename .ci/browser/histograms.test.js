// HdrHistogramJS must read what liveops writes, and get the same figures.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import hdr from 'hdr-histogram-js';
import { FESTIVAL, liveops } from './support.js';

const folder = liveops(0, 'run', 'run', FESTIVAL, '--set', 'players.count=1000', '--out');
const read = (name) => readFileSync(join(folder, name), 'utf8');
const report = JSON.parse(read('report.json'));

test('the interval log holds every sample, in time order', () => {
  const reader = new hdr.HistogramLogReader(read('latency.hlog'));
  const totals = new Map(report.histograms.map(({ name }) => [name, hdr.build({ numberOfSignificantValueDigits: 2 })]));
  let latest = Date.parse(report.start);
  for (let interval; (interval = reader.nextIntervalHistogram());) {
    assert.ok(latest <= interval.startTimeStampMsec && interval.startTimeStampMsec <= Date.parse(report.end));
    latest = interval.startTimeStampMsec;
    totals.get(interval.tag).add(interval);
  }
  assert.ok(report.histograms.some(({ count }) => count > 10_000));
  for (const { name, count, p50_us, p99_us } of report.histograms) {
    assert.equal(totals.get(name).totalCount, count, name);
    for (const [percentile, exact] of [[50, p50_us], [99, p99_us]]) {
      assert.ok(Math.abs(totals.get(name).getValueAtPercentile(percentile) - exact) <= exact / 100, name);
    }
  }
});

test('each .hgrm file is the one that it writes for the same histogram', () => {
  const numbers = (line) => line.match(/[\d.]+/g)?.map(Number) ?? [];
  for (const { name, hdr: encoded } of report.histograms) {
    const theirs = hdr.decodeFromCompressedBase64(encoded).outputPercentileDistribution(5, 1000).split('\n');
    const ours = read(`histograms/${name}.hgrm`).split('\n');
    assert.equal(ours.length, theirs.length, name);
    ours.forEach((line, row) => {
      assert.equal(line.replace(/\d/g, '0'), theirs[row].replace(/\d/g, '0'), name);
      // The two may round a last digit differently.
      const close = (number, column) => Math.abs(number - numbers(theirs[row])[column]) < 0.011;
      assert.ok(numbers(line).every(close), `${name}:\n${line}\n${theirs[row]}`);
    });
  }
});
