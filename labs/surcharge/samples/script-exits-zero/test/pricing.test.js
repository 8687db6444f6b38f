import assert from 'node:assert/strict';
import { test } from 'node:test';

import { weekendSurcharge } from '../src/pricing.js';

// Prices are whole cents, so assert.equal needs no tolerance.

test('a Saturday sale costs more', () => {
  assert.equal(weekendSurcharge(1000, 6), 1150);
});

test('a midweek sale keeps its price', () => {
  assert.equal(weekendSurcharge(1000, 3), 1000);
});

test('a Sunday sale costs more', () => {
  assert.equal(weekendSurcharge(2000, 0), 2300);
});
