// Finds the path of the liveops binary in cargo's messages.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';

/** @type {{ executable?: string | null, target?: { name: string } }[]} */
const messages = readFileSync(0, 'utf8').trim().split('\n').map((line) => JSON.parse(line));
const binary = messages.find((it) => it.executable && it.target?.name === 'liveops');
assert.ok(binary, 'cargo built no liveops binary');
console.log(binary.executable);
