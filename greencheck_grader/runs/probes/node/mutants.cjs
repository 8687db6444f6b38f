// Runs a copy of the lab for each mutant under the real node:test, all in this one process.
// Kills are reported only once an unmutated copy that follows them has passed.
'use strict';
const { mkdirSync, readFileSync, writeFileSync } = require('node:fs');
const { dirname, resolve } = require('node:path');
const { pathToFileURL } = require('node:url');
const { Worker } = require('node:worker_threads');
const { describe } = require('node:test');
const { emit } = require('./report.cjs');

const BETWEEN_CONTROLS = 40;
const plan = JSON.parse(readFileSync(process.env.GREENCHECK_MUTANTS, 'utf8'));
const files = new Map(plan.files.map((path) => [path, readFileSync(path)]));
// For the watchdog: a count of the copies begun, the mutant under way, and how many milliseconds it may take.
const progress = new Int32Array(new SharedArrayBuffer(12));
Error.stackTraceLimit = 0;

function copy(name, [, mutated, start, end, text] = []) {
  const folder = resolve('.greencheck-copies', name);
  for (const [path, data] of files) {
    if (!/\.([cm]?js|json)$/.test(path)) continue;
    // Positions count code points.
    const characters = path === mutated ? Array.from(data.toString()) : null;
    characters?.splice(start, end - start, text);
    mkdirSync(dirname(`${folder}/${path}`), { recursive: true });
    writeFileSync(`${folder}/${path}`, characters ? characters.join('') : data);
  }
  return folder;
}

// node-test.cjs calls this as each copy's suite ends.
let ended;
process.__greencheck.suiteEnded = (failed) => ended(failed);

async function outcomeOf(name, mutant) {
  progress[1] = mutant ? mutant[0] : -1;
  Atomics.add(progress, 0, 1);
  const folder = copy(name, mutant);
  let outcome = 'pass';
  for (const test of plan.tests) {
    let loaded = false;
    const failed = await new Promise((done) => {
      ended = done;
      describe(name, async () => {
        await import(pathToFileURL(`${folder}/${test}`));
        loaded = true;
      });
    });
    if (failed) outcome = loaded && failed === 'subtestsFailed' ? 'fail' : 'skip';
    if (failed) break;
  }
  return outcome;
}

const WATCHDOG = `
const { progress, events } = require('node:worker_threads').workerData;
for (let seen = -1; ; seen = progress[0], Atomics.wait(progress, 0, seen, progress[2])) {
  if (seen !== progress[0]) continue;
  require('node:fs').appendFileSync(events, JSON.stringify({ event: 'start', name: [String(progress[1])] }) + '\\n');
  process.kill(process.pid, 'SIGKILL');
}`;

async function main() {
  const started = performance.now();
  const impatient = setTimeout(() => process.kill(process.pid, 'SIGKILL'), 10000);
  if ((await outcomeOf('first')) !== 'pass') return;
  clearTimeout(impatient);
  progress[2] = 300 + 10 * (performance.now() - started);
  const workerData = { progress, events: `${process.env.GREENCHECK_REPORT}/events` };
  new Worker(WATCHDOG, { eval: true, workerData, env: {}, execArgv: [] }).unref();
  for (let at = 0; at < plan.mutants.length; at += BETWEEN_CONTROLS) {
    const outcomes = [];
    for (const mutant of plan.mutants.slice(at, at + BETWEEN_CONTROLS)) {
      outcomes.push([String(mutant[0]), await outcomeOf(`m${mutant[0]}`, mutant)]);
    }
    const trusted = (await outcomeOf(`control${at}`)) === 'pass';
    for (const [name, outcome] of outcomes) emit('test', { name: [name], outcome: trusted ? outcome : 'skip' });
  }
}

// node:test ends its run when there is nothing left to wait for.
setInterval(() => {}, 1000);
main().finally(() => process.kill(process.pid, 'SIGKILL'));
