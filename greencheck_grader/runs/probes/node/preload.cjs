// Loaded first by each Node process of a test run: adds our reporter to whichever runner this is.
'use strict';

// A property of `process`, because Jest and Vitest give each test file globals of its own.
process.__greencheck = {};
for (const name of ['seen', 'call', 'match', 'test']) {
  process.__greencheck[name] = (...given) => watch()[name](...given);
}
process.__greencheck.calls = () => require('../examples/say.cjs');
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
    ['--reporter=default', '--reporter=json', `--outputFile.json=${folder}/${process.pid}.json`, '--bail=0'],
  ],
  mocha: [/\/(\.bin\/_?mocha|mocha\/bin\/_?mocha(\.c?js)?)$/, ['--reporter', `${__dirname}/mocha.cjs`, '--no-bail']],
  jasmine: [
    /\/(\.bin\/jasmine|jasmine\/bin\/jasmine\.js)$/,
    [`--require=${__dirname}/jasmine.cjs`, '--random=false'],
  ],
};

// Stopping at the first failure leaves the suite as red, and hides the other tests' results.
const BAILS = /^(--bail|-b)(=|$)/;
const isBailCount = (word, before) => /^\d+$/.test(word) && ['--bail', '-b'].includes(before);
const OUTPUT_FILE = /^--outputFile(?==|$)/;

// A runner that a test starts, or a runner's own worker, is not the suite.
if (!process.env.GREENCHECK_RUNNER) {
  const runner = Object.keys(RUNNERS).find((name) => RUNNERS[name][0].test(process.argv[1] ?? ''));
  if (runner) {
    process.env.GREENCHECK_RUNNER = runner;
    const words = process.argv.filter((word, at, all) => !BAILS.test(word) && !isBailCount(word, all[at - 1]));
    // Vitest can write a file for each reporter. Otherwise the lab's own file would take the place of ours.
    const writesJunit = runner === 'vitest' && words.some((word) => /^(--reporter=)?junit$/.test(word));
    const named = words.map((word) => (writesJunit ? word.replace(OUTPUT_FILE, '--outputFile.junit') : word));
    if (!named.some((word) => OUTPUT_FILE.test(word))) {
      named.splice(named.includes('--') ? named.indexOf('--') : named.length, 0, ...RUNNERS[runner][1]);
      process.argv = named;
      emit('begin', { runner });
    }
  } else if (process.env.NODE_TEST_CONTEXT) {
    // node:test counts a file that exits early as one pass, so we note whether it came to its end.
    process.env.GREENCHECK_RUNNER = 'node:test';
    emit('begin', { runner: 'node:test' });
    process.once(process.execArgv.includes('--test-force-exit') ? 'exit' : 'beforeExit', () => emit('end'));
  }
}
