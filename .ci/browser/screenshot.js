// Usage: CHROMIUM=$(command -v chromium) node screenshot.js PAGE PNG [light|dark] [HEIGHT]

import assert from 'node:assert/strict';
import { pathToFileURL } from 'node:url';
import { launch, settle } from './support.js';

const [file, path, colorScheme = 'light', height] = process.argv.slice(2);
assert.ok(colorScheme === 'light' || colorScheme === 'dark', 'the scheme is light or dark');
const browser = await launch();
const page = await browser.newPage({ colorScheme, viewport: { width: 1280, height: Number(height ?? 900) } });
page.on('pageerror', (error) => console.error(error));
await page.goto(pathToFileURL(file).href);
await settle(page);
await page.screenshot({ path, fullPage: !height });
await browser.close();
