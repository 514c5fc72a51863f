import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { chromium } from 'playwright-core';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const FESTIVAL = 'tests/data/reports/festival.toml';

const scratch = mkdtempSync(join(tmpdir(), 'liveops-'));
process.on('exit', () => rmSync(scratch, { recursive: true }));

/**
 * Runs a command whose last option names its output, and returns the path given to that.
 * @param {number} status
 * @param {string} name
 * @param {string[]} words
 */
export function liveops(status, name, ...words) {
  assert.ok(process.env.LIVEOPS, 'LIVEOPS must name the binary');
  const output = join(scratch, name);
  const ran = spawnSync(process.env.LIVEOPS, [...words, output], { cwd: ROOT, encoding: 'utf8' });
  assert.equal(ran.status, status, ran.error ?? ran.stderr);
  return output;
}

export const launch = () => chromium.launch({ executablePath: process.env.CHROMIUM });

/**
 * Waits until the charts have taken their sizes and been drawn.
 * @param {import('playwright-core').Page} page
 */
export async function settle(page) {
  for (let frame = 0; frame < 3; frame++) await page.evaluate(() => new Promise(requestAnimationFrame));
}
