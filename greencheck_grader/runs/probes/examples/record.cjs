// Wraps what one of the solution's modules exports, to note the calls that tests make.
'use strict';
const { appendFileSync } = require('fs');
const { plain } = require('./values.cjs');

const file = process.env.GREENCHECK_CALLS;
const histories = new WeakMap();
const noted = new Map();
let depth = 0;

// Tests that draw their inputs must draw the same ones each time.
let seed = 1;
Math.random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;

// The call, added to those before it. Nothing if the solution made it, or an argument is not plain.
function note(history, method, args, isAsked = true) {
  if (depth || !history || history.steps.length > 30) return undefined;
  try {
    const call = { ...history, steps: [...history.steps, { method, args: args && plain(args) }] };
    const [line, key] = [JSON.stringify(call), `${call.name}.${method}`];
    noted.set(key, (noted.get(key) ?? 0) + 1);
    if (isAsked && line.length < 3000 && noted.get(key) <= 100) appendFileSync(file, `${line}\n`);
    return call;
  } catch {
    return undefined;
  }
}

function inside(work) {
  depth += 1;
  try {
    return work();
  } finally {
    depth -= 1;
  }
}

function wrapMethods(prototype) {
  for (const [method, member] of Object.entries(Object.getOwnPropertyDescriptors(prototype ?? {}))) {
    const slot = member.get ? 'get' : 'value';
    const original = member[slot];
    if (method === 'constructor' || typeof original !== 'function' || !member.configurable) continue;
    member[slot] = function (...args) {
      const history = depth ? undefined : histories.get(this);
      if (history) histories.set(this, note(history, method, slot === 'get' ? null : args));
      return inside(() => original.apply(this, args));
    };
    Object.defineProperty(prototype, method, member);
  }
}

function wrapFields(made) {
  for (let [key, { value, writable, configurable }] of Object.entries(Object.getOwnPropertyDescriptors(made))) {
    if (!writable || !configurable || key.startsWith('_') || typeof value === 'function') continue;
    const get = () => (note(histories.get(made), key, null), value);
    Object.defineProperty(made, key, { get, set: (next) => (value = next) });
  }
}

function wrapMembers(owner, path, name) {
  for (const [key, { value, writable }] of Object.entries(Object.getOwnPropertyDescriptors(owner))) {
    if (typeof value === 'function' && writable) owner[key] = wrap(value, path, name ? `${name}.${key}` : key);
  }
}

function wrap(value, path, name) {
  if (Object(value) !== value) return value;
  wrapMembers(value, path, name);
  if (typeof value !== 'function') return value;
  const start = { home: [path], name, steps: [] };
  wrapMethods(value.prototype);
  return new Proxy(value, {
    apply(target, self, args) {
      note(start, '', args);
      return inside(() => Reflect.apply(target, self, args));
    },
    construct(target, args, subclass) {
      const history = note(start, 'new', args, false);
      const made = inside(() => Reflect.construct(target, args, subclass));
      histories.set(made, history);
      wrapFields(made);
      return made;
    },
  });
}

module.exports = wrap;
