// Per-test results from Mocha.
'use strict';
const { emit, failure } = require('./report.cjs');

module.exports = function Reporter(runner) {
  const named = (test) => ({ file: test.file, name: test.titlePath() });
  runner.on('test', (test) => emit('start', named(test)));
  runner.on('pass', (test) => emit('test', { ...named(test), outcome: 'pass' }));
  runner.on('pending', (test) => emit('test', { ...named(test), outcome: 'skip' }));
  runner.on('fail', (test, error) => {
    console.log(`failed: ${test.fullTitle()}\n${error?.stack ?? error}\n`);
    const details = failure(error, test.file);
    if (test.type === 'test') emit('test', { ...named(test), outcome: 'fail', ...details });
    else emit('broken', { file: test.file, ...details });
  });
  runner.on('end', () => emit('end'));
};
