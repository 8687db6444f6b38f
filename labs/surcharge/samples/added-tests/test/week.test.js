import assert from 'node:assert/strict';
import { test } from 'node:test';

import { weekendSurcharge } from '../src/pricing.js';

[230, 200, 200, 200, 200, 200, 230].forEach((price, day) => {
  test(`200 cents on day ${day}`, () => {
    assert.equal(weekendSurcharge(200, day), price);
  });
});
