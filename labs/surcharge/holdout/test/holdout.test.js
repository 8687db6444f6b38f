import assert from 'node:assert/strict';
import { test } from 'node:test';

import { weekendSurcharge } from '../src/pricing.js';

test('a free item stays free on Sunday', () => {
  assert.equal(weekendSurcharge(0, 0), 0);
});

test('weekend prices are rounded to a cent', () => {
  assert.equal(weekendSurcharge(999, 6), 1149);
  assert.equal(weekendSurcharge(401, 0), 461);
});

test('no working day costs more', () => {
  for (const day of [1, 2, 3, 4, 5]) {
    assert.equal(weekendSurcharge(740, day), 740);
  }
});
