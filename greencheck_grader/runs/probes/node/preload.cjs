// Loaded first by each Node process of a test run: adds our reporter to whichever runner this is.
'use strict';

// A property of `process`, because Jest and Vitest give each test file globals of its own.
process.__greencheck = {};
for (const name of ['seen', 'call', 'match', 'test']) {
  process.__greencheck[name] = (...given) => watch()[name](...given);
}
let loaded;
const watch = () => (loaded ??= require('./watch.cjs'));
const { folder, emit } = require('./report.cjs');

const RUNNERS = {
  jest: [
    /\/(\.bin\/jest|jest(-cli)?\/bin\/jest\.js|react-scripts\/scripts\/test\.js)$/,
    ['--json', `--outputFile=${folder}/${process.pid}.json`, '--testLocationInResults', '--bail=0'],
  ],
  vitest: [
    /\/(\.bin\/vitest|vitest\/vitest\.mjs)$/,
    ['--reporter=default', '--reporter=json', `--outputFile.json=${folder}/${process.pid}.json`],
  ],
  mocha: [/\/(\.bin\/_?mocha|mocha\/bin\/_?mocha(\.c?js)?)$/, ['--reporter', `${__dirname}/mocha.cjs`, '--no-bail']],
  jasmine: [
    /\/(\.bin\/jasmine|jasmine\/bin\/jasmine\.js)$/,
    [`--require=${__dirname}/jasmine.cjs`, '--random=false'],
  ],
};

// A runner that a test starts, or a runner's own worker, is not the suite.
if (!process.env.GREENCHECK_RUNNER) {
  const runner = Object.keys(RUNNERS).find((name) => RUNNERS[name][0].test(process.argv[1] ?? ''));
  if (runner) {
    process.env.GREENCHECK_RUNNER = runner;
    const theirs = process.argv.filter((word) => /^--(outputFile|bail)\b/.test(word) && runner === 'jest');
    process.argv = process.argv.filter((word) => !theirs.includes(word) || !word.startsWith('--bail'));
    if (!theirs.some((word) => word.startsWith('--outputFile'))) {
      const end = process.argv.indexOf('--');
      process.argv.splice(end < 0 ? process.argv.length : end, 0, ...RUNNERS[runner][1]);
      emit('begin', { runner });
    }
  } else if (process.env.NODE_TEST_CONTEXT) {
    // node:test counts a file that exits early as one pass, so we note whether it came to its end.
    process.env.GREENCHECK_RUNNER = 'node:test';
    emit('begin', { runner: 'node:test' });
    process.once(process.execArgv.includes('--test-force-exit') ? 'exit' : 'beforeExit', () => emit('end'));
  }
}
