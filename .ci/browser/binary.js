// Finds the path of the liveops binary in cargo's messages.

import { readFileSync } from 'node:fs';

const messages = readFileSync(0, 'utf8').trim().split('\n').map((line) => JSON.parse(line));
console.log(messages.find((it) => it.executable && it.target.name === 'liveops').executable);
