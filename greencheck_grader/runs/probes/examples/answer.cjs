// Makes the calls that a file lists, and writes a line of answers for each function to descriptor 3.
'use strict';
const { readFileSync, writeSync } = require('node:fs');
const { pathToFileURL } = require('node:url');
const { Script, createContext } = require('node:vm');
const { plain, revived } = require('./values.cjs');

const root = process.env.GREENCHECK_ROOT;
const paper = JSON.parse(readFileSync(`${root}/${process.argv.pop()}`, 'utf8'));
const { stringify } = JSON;
const { exit } = process;
const limited = { script: new Script('work()'), context: createContext({}) };
let hooked = false;

async function load(path) {
  try {
    return require(path);
  } catch {
    // The hooks cost a thread, so they wait for a module that Node cannot load by itself.
    if (!hooked) require('node:module').register?.(pathToFileURL(`${__dirname}/babel-style.mjs`));
    hooked = true;
    return import(pathToFileURL(path));
  }
}

function run(exported, name, steps) {
  let [owner, target] = [undefined, exported];
  for (const key of name ? name.split('.') : []) [owner, target] = [target, target[key]];
  const [first, ...later] = revived(steps);
  const made = first.method ? new target(...first.args) : target.apply(owner, first.args);
  return later.reduce((_, { method, args }) => (args ? made[method](...args) : made[method]), made);
}

async function answer(work) {
  const timeout = paper.call_seconds * 1000;
  const late = Symbol('late');
  let result, timer;
  try {
    limited.context.work = work;
    result = limited.script.runInContext(limited.context, { timeout });
    if (result instanceof Promise) {
      result = await Promise.race([result, new Promise((resolve) => (timer = setTimeout(resolve, timeout, late)))]);
    }
  } catch (error) {
    return error?.code === 'ERR_SCRIPT_EXECUTION_TIMEOUT' ? {} : { error: String(error?.name ?? 'Error').slice(0, 60) };
  } finally {
    clearTimeout(timer);
  }
  try {
    const value = plain(result, true);
    return stringify(value).length <= paper.characters ? { value } : {};
  } catch {
    return {};
  }
}

async function main() {
  const { random } = Math;
  let byChance;
  Math.random = () => ((byChance = true), random());
  process.on('uncaughtException', () => {});
  process.exit = () => {
    throw new Error('exit');
  };
  for (const [number, { home, name, calls }] of paper.questions.entries()) {
    const exported = await load(`${root}/${home[0]}`).catch(() => undefined);
    const deadline = performance.now() + paper.function_seconds * 1000;
    const answers = [];
    byChance = false;
    for (const steps of exported ? calls : []) {
      if (performance.now() < deadline) answers.push(await answer(() => run(exported, name, steps)));
    }
    if (!byChance) writeSync(3, `${stringify([number, answers])}\n`);
  }
  exit(0);
}

main();
