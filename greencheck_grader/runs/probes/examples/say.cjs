// What the `[calls]` of syntax/rules/javascript.toml put into a test file calls.
'use strict';
const { appendFileSync } = require('node:fs');
const { plain, revived } = require('./values.cjs');

const asked = new Set();
const write = (tag, text) => appendFileSync(process.env.GREENCHECK_CALLS, `${tag} ${text}\n`);

function say(tag, value, isAnswer) {
  try {
    write(tag, JSON.stringify(plain(value, isAnswer)));
  } catch {
    write(tag, '?');
  }
  return value;
}

function once(first, asks) {
  if (asked.has(first)) return;
  asked.add(first);
  const end = performance.now() + 2000;
  asks((tag, call) => {
    try {
      if (performance.now() < end) say(tag, call(), true);
    } catch (error) {
      write(tag, `!${error?.name}`);
    }
  });
}

module.exports = { once, note: (tag, value) => say(tag, value, false), revived: (json) => revived(JSON.parse(json)) };
