// Per-test results from node:test.
'use strict';
const { resolve } = require('node:path');
const { fileURLToPath } = require('node:url');
const { emit, failure } = require('./report.cjs');

module.exports = async function* report(events) {
  if (process.env.GREENCHECK_MUTANTS) {
    for await (const { type, data } of events) {
      const ends = data.nesting === 0 && (type === 'test:pass' || type === 'test:fail');
      if (ends) process.__greencheck.suiteEnded(type === 'test:fail' && data.details.error.failureType);
    }
    return;
  }
  const titles = [];
  const errorOutput = {};
  const record = process.env.GREENCHECK_RUNNER ? () => {} : emit;
  record('begin', { runner: 'node:test' });
  for await (const { type, data } of events) {
    const file = data.file && resolve(data.file.startsWith('file:') ? fileURLToPath(data.file) : data.file);
    if (type === 'test:stderr') errorOutput[file] = ((errorOutput[file] ?? '') + data.message).slice(-4000);
    if (type === 'test:start') titles.splice(data.nesting, Infinity, data.name);
    if (type !== 'test:pass' && type !== 'test:fail') continue;
    const error = data.details?.error;
    const details = error ? failure(error.cause ?? error, file) : {};
    if (data.nesting === 0 && resolve(data.name) === file) {
      const cause = /^\w*Error\b.*/m.exec(errorOutput[file] ?? '');
      if (error) record('broken', { file, message: cause ? cause[0] : 'the file ended with an error' });
    } else if (data.details?.type === 'suite') {
      if (error && error.failureType !== 'subtestsFailed') record('broken', { file, ...details });
    } else {
      const outcome = data.skip !== undefined || data.todo !== undefined ? 'skip' : error ? 'fail' : 'pass';
      const name = [...titles.slice(0, data.nesting), data.name];
      record('test', { file, name, outcome, line: data.line, ...details });
    }
  }
  record('end');
};
