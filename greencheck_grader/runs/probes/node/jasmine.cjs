// Per-test results from Jasmine. Its own file names change with how a spec is declared, so we use none.
'use strict';
const { emit, failure } = require('./report.cjs');

const titles = [];
const named = (spec) => ({ name: [...titles, spec.description] });
const broken = (result) => result.failedExpectations.forEach((error) => emit('broken', failure(error)));

const reporter = {
  suiteStarted: (suite) => void titles.push(suite.description),
  specStarted: (spec) => emit('start', named(spec)),
  specDone(spec) {
    const outcome = { passed: 'pass', failed: 'fail' }[spec.status] ?? 'skip';
    emit('test', { ...named(spec), outcome, message: spec.failedExpectations[0]?.message ?? '' });
  },
  suiteDone(suite) {
    titles.pop();
    broken(suite);
  },
  jasmineDone(run) {
    broken(run);
    emit('end');
  },
};

// A helper that installs another reporter clears the rest first.
const env = globalThis.jasmine.getEnv();
const { clearReporters } = env;
env.clearReporters = () => {
  clearReporters.call(env);
  env.addReporter(reporter);
};
env.addReporter(reporter);
