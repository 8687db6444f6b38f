// What watched assertions call. Each runs as written, and is then repeated with a wrong expectation.
// The repeat uses the value that the code already gave, so nothing runs twice, and one value that
// passes both proves that the assertion cannot fail. A negative number means that the tests use wildcards.
'use strict';
const { append } = require('./report.cjs');

const FAR = 982451653000003; // beyond any tolerance
const MAX_REPEATS = 200; // for each assertion
const EQUAL = /^((deep)?(strict)?equals?|eql?|toBe|to(Strict)?Equal|toBeCloseTo|closeTo)$/i;
const PARTLY_EQUAL = /^(toMatchObject|toHaveLength|toHaveSize|lengthOf)$/;
// Arguments that each other assertion must refuse.
const REFUSED = [
  [/^(ok|isOk|isTrue|toBeTruthy|toBeTrue)$/, [false]],
  [/^(isFalse|toBeFalsy|toBeFalse|isNull|toBeNull|toBeUndefined|toBeNaN)$/, [1]],
  [/^toBeDefined$/, [undefined]],
  [/^(throws?|toThrow(Error)?)$/, [() => {}]],
  [/^not(Deep)?(Strict)?Equal$/, [0, 0]],
  [/^(match|toMatch)$/, ['a', /b/]],
  [/^(include|contain|toContain(Equal)?)$/, [[], 0]],
  [/^(above|toBeGreaterThan(OrEqual)?)$/, [0, 1]],
  [/^(below|toBeLessThan(OrEqual)?)$/, [1, 0]],
];

const repeats = new Map();
const tick = (kind, site) => append('ticks', kind + Math.max(site, ~site));
const stranger = () => ({ greencheck: FAR });
// Jasmine records a failed expectation and goes on; `throwUnless` is its `expect` that throws.
const underJasmine = process.env.GREENCHECK_RUNNER === 'jasmine';

// Jest's test files have an Object of their own, so prototypes are told by their depth.
function isPlain(value, depth = 0) {
  if (value === null || typeof value !== 'object') return typeof value !== 'function';
  const prototype = Object.getPrototypeOf(value);
  const literal = Array.isArray(value) || prototype === null || Object.getPrototypeOf(prototype) === null;
  const fields = Object.values(Object.getOwnPropertyDescriptors(value)).slice(0, 1000);
  return literal && depth < 8 && fields.every((field) => !field.get && isPlain(field.value, depth + 1));
}

// A value of the same shape in which every part differs.
function wrong(value, nested = false) {
  if (typeof value === 'boolean' && !nested) return !value;
  if (typeof value === 'number') return value > 0 ? -FAR : FAR;
  if (typeof value === 'bigint') return value + 1n;
  if (typeof value === 'string') return `${value.slice(0, 20)}~wrong`;
  const entries = Object.entries(value ?? {}).slice(0, 20).map(([key, item]) => [key, wrong(item, true)]);
  if (entries.length === 0) return stranger();
  return Array.isArray(value) ? entries.map((entry) => entry[1]) : Object.fromEntries(entries);
}

function contradict(site, name, check, [left, right, ...rest]) {
  repeats.set(site, (repeats.get(site) ?? 0) + 1);
  if (repeats.get(site) > MAX_REPEATS) return;
  const attempts = REFUSED.filter(([names]) => names.test(name)).map((row) => row[1]);
  if ((EQUAL.test(name) || PARTLY_EQUAL.test(name)) && isPlain(right)) attempts.push([left, wrong(right), ...rest]);
  if (EQUAL.test(name) && site >= 0) {
    if (isPlain(left)) attempts.push([wrong(left), right, ...rest]);
    else if (!isPlain(right)) attempts.push([left, stranger(), ...rest]);
  }
  const accepts = (attempt) => {
    try {
      check(...attempt)?.catch?.(() => {});
      return true;
    } catch {
      return false;
    }
  };
  // Of any other matcher we know only that it cannot be content with every one of these.
  const isOther = attempts.length === 0 && !/not|reject|fail|satisf/i.test(name) && repeats.get(site) === 1;
  const subjects = [undefined, stranger(), FAR, [], 'wrong'];
  if (attempts.some(accepts) || (isOther && subjects.every((subject) => accepts([subject, right, ...rest])))) tick('a', site);
}

// `assert.rejects` must itself reject for a promise that does not.
async function contradictLater(site, assertion, outcome) {
  await outcome;
  await Promise.resolve(assertion(Promise.resolve())).then(() => tick('a', site), () => {});
}

function trip(test) {
  tick('t', test);
  if (underJasmine) return void globalThis.expect('greencheck made this test fail').toBe('on purpose');
  throw new (require('node:assert').AssertionError)({ message: 'greencheck made this test fail on purpose' });
}

module.exports = {
  seen(site, value) {
    tick('r', site);
    return value;
  },
  call(site, name, assertion) {
    return (...given) => {
      tick('r', site);
      const outcome = assertion(...given);
      if (name === 'rejects') return contradictLater(site, assertion, outcome);
      contradict(site, name, assertion, given);
      return outcome;
    };
  },
  match(site, name, assertion, expect) {
    return (...subject) => (...rest) => {
      tick('r', site);
      const outcome = assertion(expect, subject, rest);
      const throwing = underJasmine && expect === globalThis.expect ? globalThis.throwUnless : expect;
      const check = (left, ...others) => assertion(throwing, [left], others);
      if (throwing && typeof outcome?.then !== 'function') contradict(site, name, check, [subject[0], ...rest]);
      return outcome;
    };
  },
  test(number, body) {
    // Mocha and Jasmine hand a callback to any test that takes an argument.
    if (body.length > 0 && (underJasmine || process.env.GREENCHECK_RUNNER === 'mocha')) return body;
    function watched(...given) {
      const outcome = body.apply(this, given);
      return typeof outcome?.then === 'function' ? outcome.then(() => trip(number)) : trip(number);
    }
    // Runners read a test's parameters, to decide what to hand it.
    return Object.defineProperties(watched, { length: { value: body.length }, toString: { value: () => `${body}` } });
  },
};
