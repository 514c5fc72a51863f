import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { FESTIVAL, ROOT, launch, liveops, settle } from './support.js';

const NAIVE = ['--set', 'design.scheduler=naive'];
const report = (status, name, ...words) => join(liveops(status, name, ...words, '--out'), 'report.html');
const PAGES = {
  passing: [report(0, 'passing', 'run', FESTIVAL), /^Passed: \d+ invariants held/],
  failing: [report(1, 'failing', 'run', FESTIVAL, ...NAIVE), /^Failed: \d+ invariants? broke/],
  empty: [report(0, 'empty', 'run', FESTIVAL, '--set', 'players.count=0', '--set', 'duration=1ms'), /^Passed/],
  sweep: [report(1, 'sweep', 'sweep', FESTIVAL, '--seeds', '0..4', '--set', 'design.scheduler=A2'), /^Failed/],
  vary: [report(0, 'vary', 'run', FESTIVAL, '--vary', 'players.count=10,40'), /^Passed with every value/],
  table: [liveops(0, 't.html', 'check', 'sims/calendar-year.csv', '--tz', 'Europe/Berlin', '--from', '2027-01-01', '--html'), /calendar-year/],
  sample: [join(ROOT, 'reports/sample/report.html'), /^(Passed|Failed)/],
};

/** The passing page, as if a live server had given its figures. */
function withLive(name, live, clock = 'real') {
  const path = join(PAGES.passing[0], `../${name}.html`);
  const edit = (json) => JSON.stringify({ ...JSON.parse(json), clock, live }).replaceAll('<', '\\u003c');
  writeFileSync(path, readFileSync(PAGES.passing[0], 'utf8').replace(/(?<=application\/json">).*?(?=<\/script>)/, edit));
  return [path, /^Passed/];
}
const lost = { kind: 'missing', player: 1, granted: 0, committed: 1, handed_out: 1, acknowledged: true, finding: 'never granted' };
PAGES.load = withLive('load', { kills: 2, kept_up: false, speed: 38880 });
PAGES.ledger = withLive('ledger', { journal: true, ledger: Array.from({ length: 20 }, (_, index) => ({ ...lost, alike: 25, key: `reward/${index}` })) });
PAGES.journalOfLoad = withLive('journal-of-load', { journal: true }, 'virtual');

const browser = await launch();
after(() => browser.close());

/** Runs `body` on a page, and fails if the page logs anything or asks for any other file. */
async function visit(name, options, body) {
  const url = pathToFileURL(PAGES[name][0]).href;
  const page = await browser.newPage({ timezoneId: 'America/New_York', ...options });
  const complaints = [];
  page.on('console', (message) => complaints.push(message.text()));
  page.on('pageerror', (error) => complaints.push(error.stack));
  page.on('dialog', (dialog) => complaints.push(dialog.message()) && dialog.dismiss());
  page.on('request', (request) => request.url() === url || complaints.push(request.url()));
  await page.addInitScript(() => addEventListener('error', (event) => console.error(event.message)));
  await page.goto(url);
  await settle(page);
  await body(page);
  await settle(page);
  await page.close();
  assert.deepEqual(complaints, []);
}

const pictures = (page, selector) => page.$$eval(`${selector} canvas`, (all) => all.map((canvas) => canvas.toDataURL()));

for (const [name, [, heading]] of Object.entries(PAGES)) {
  for (const [colorScheme, width] of [['light', 1280], ['dark', 420]]) {
    test(`the ${name} page opens offline in ${colorScheme}, ${width} wide`, () => visit(name, { colorScheme, viewport: { width, height: 800 } }, async (page) => {
      assert.match(await page.textContent('h1'), heading);
      assert.doesNotMatch(await page.innerText('body'), /undefined|NaN|\[object/);
      assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), 'it scrolls sideways');
      const red = await page.evaluate(() => Number(getComputedStyle(document.body).backgroundColor.match(/\d+/)));
      assert.equal(red < 128, colorScheme === 'dark');
    }));
  }
}

test('dragging zooms every chart over time, and a double click undoes it', () => visit('passing', {}, async (page) => {
  const all = '2027-03-01 00:00:00 to 2027-03-10 00:00:00, Asia/Shanghai.';
  assert.equal(await page.textContent('.range'), all);
  const before = await pictures(page, ':is(.lanes, .over-time)');
  const { x, y, width } = await page.locator('.lanes .u-over').first().boundingBox();
  await page.mouse.move(x + width * (2.5 / 9), y + 5);
  await page.mouse.down();
  await page.mouse.move(x + width * (4.5 / 9), y + 5, { steps: 4 });
  await page.mouse.up();
  await settle(page);
  assert.match(await page.textContent('.range'), /^2027-03-03 1[12]:.* to 2027-03-05 1[12]:/);
  const zoomed = await pictures(page, ':is(.lanes, .over-time)');
  assert.ok(zoomed.length > 4 && zoomed.every((picture, index) => picture !== before[index]));
  await page.mouse.dblclick(x + 20, y + 5);
  assert.equal(await page.textContent('.range'), all);
}));

test('a violation has its story, and its place on the timeline', () => visit('failing', {}, async (page) => {
  assert.match(await page.textContent('header code'), /run .*festival.toml --set 'design.scheduler=naive' --seed 7$/);
  assert.match(await page.textContent('.story'), /plan: crash.*is broken/);
  await page.getByText('Show on the timeline').first().click();
  assert.match(await page.textContent('.range'), /^2027-03-03 .* to 2027-03-03 13:/);
  await page.getByTitle('Show it all').click();
  await settle(page);
  const { x, y, width } = await page.locator('.lanes .u-over').first().boundingBox();
  await page.mouse.move(x + (width * (61 + 9 / 60)) / 216, y + 9);
  await settle(page);
  assert.match(await page.innerText('#tip'), /Violations[^]*activity\.[^]*2027-03-03 13:09:00/);
}));

test('a load test is told in real time', () => visit('load', {}, async (page) => {
  assert.match(await page.innerText('#load-test'), /took 20 s.*killed 2 times[^]*could not keep up/);
  assert.match(await page.innerText('#load .tools'), /each 30 min, which took 46.3 ms/);
}));

test("a journal's page has no seed, and counts the ledger's discrepancies", () => visit('ledger', {}, async (page) => {
  assert.doesNotMatch(await page.innerText('header > p.faint'), /Seed|\d players/);
  assert.match(await page.innerText('#ledger'), /25 missing: never granted[^]*reward\/19[^]*and 5 more/);
}));

test("a load test's journal is a journal too", () => visit('journalOfLoad', {}, async (page) => {
  assert.match(await page.innerText('header > p.faint'), /^A server's journal(?!.*plan step)/);
}));

test('names stay text', () => visit('failing', {}, async (page) => {
  const labels = await page.locator('.activities .labels div').allTextContents();
  assert.equal(labels[0], '1001 五一活动');
  assert.ok(labels[1].startsWith('1002 </script><img src=x onerror=alert(1)>'));
  assert.equal(await page.locator('img').count(), 0);
}));

test('the verdict shows without scripts', async () => {
  const page = await browser.newPage({ javaScriptEnabled: false });
  await page.goto(pathToFileURL(PAGES.failing[0]).href);
  assert.match(await page.content(), /<pre>seed {4}7[^]*FAILED: activity/);
});

test("the browser's XML parser reads the JUnit file, and its counts are right", () => visit('failing', {}, async (page) => {
  const xml = readFileSync(join(PAGES.failing[0], '../junit.xml'), 'utf8');
  const [stated, found] = await page.evaluate((xml) => {
    const root = new DOMParser().parseFromString(xml, 'application/xml').documentElement;
    return [
      [0, ...['tests', 'failures', 'skipped'].map((name) => Number(root.getAttribute(name)))],
      ['parsererror', 'testcase', 'failure', 'skipped'].map((tag) => root.querySelectorAll(tag).length),
    ];
  }, xml);
  assert.deepEqual(found, stated);
  assert.ok(found[2] > 0);
}));
