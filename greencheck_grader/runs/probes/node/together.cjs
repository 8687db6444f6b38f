// Runs the test files that it is given, one after another, each as a suite named by its place.
'use strict';
const { pathToFileURL } = require('node:url');
const { describe, after } = require('node:test');

(async () => {
  for (const [place, file] of process.argv.slice(2).entries()) {
    await new Promise((ended) =>
      describe(String(place), async () => {
        after(ended);
        await import(pathToFileURL(file));
      }),
    );
  }
})();
