// Runs Jest in each folder that is named, one after another, and reports them as one run.
'use strict';
const { readFileSync, writeFileSync } = require('node:fs');
const { resolve } = require('node:path');
const { folder, emit } = require('./report.cjs');

process.env.GREENCHECK_RUNNER = 'jest';
process.env.NODE_ENV ??= 'test';
const { runCLI } = require(require.resolve('jest', { paths: [process.cwd()] }));
const outputFile = `${folder}/${process.pid}.json`;
const options = { _: [], runInBand: true, bail: 0, json: true, outputFile, testLocationInResults: true };

(async () => {
  const testResults = [];
  const statuses = [];
  for (const copy of process.env.GREENCHECK_COPIES.split('\n').map((path) => resolve(path))) {
    process.chdir(copy);
    const { results } = await runCLI({ ...options }, [copy]);
    testResults.push(...JSON.parse(readFileSync(outputFile)).testResults);
    statuses.push(results.success ? 0 : 1);
  }
  writeFileSync(outputFile, JSON.stringify({ testResults }));
  emit('begin', { runner: 'jest' });
  console.log('GREENCHECK_COPIES', statuses.join(' '));
})();
