// Writing the events that runs/reports.py reads.
'use strict';
const { openSync, writeSync } = require('node:fs');

const folder = process.env.GREENCHECK_REPORT;
const { stringify } = JSON;
const opened = {};

function append(file, line) {
  writeSync((opened[file] ??= openSync(`${folder}/${file}`, 'a')), `${line}\n`);
}

function emit(event, fields) {
  append('events', stringify({ event, process: process.pid, ...fields }));
}

// Where a test failed and why, with the expected value and the one it got if it compared two.
function failure(error, file) {
  const fields = { message: `${error?.name ?? 'Error'}: ${error?.message ?? error}`.slice(0, 2000) };
  const stack = String(error?.stack ?? '');
  const at = file ? stack.indexOf(`${file.split('/').pop()}:`) : -1;
  const line = at < 0 ? null : /:(\d+)/.exec(stack.slice(at));
  if (line) fields.line = Number(line[1]);
  const compared = /^(==|(deep)?(strict)?equal|toBe|toEqual)$/i.test(error?.operator ?? error?.matcherName ?? '');
  if (compared) {
    const show = (value) => require('node:util').inspect(value, { breakLength: Infinity }).slice(0, 400);
    Object.assign(fields, { got: show(error.actual), expected: show(error.expected) });
  }
  return fields;
}

module.exports = { folder, append, emit, failure };
