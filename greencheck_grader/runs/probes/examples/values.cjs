// Values as JSON, and back.
'use strict';

const kindOf = (value) => Object.prototype.toString.call(value).slice(8, -1);
const mapped = (object, change) => Object.fromEntries(Object.entries(object).map(([key, item]) => [key, change(item)]));

// Throws for what JSON cannot hold. An answer loses the kind of its collections and numbers.
function plain(value, isAnswer = false) {
  const inner = (item) => plain(item, isAnswer);
  const kind = kindOf(value);
  if (value === undefined) return isAnswer ? null : { $undefined: null };
  if (value === null || ['string', 'boolean'].includes(typeof value) || Number.isFinite(value)) return value;
  if (isAnswer && kind === 'Number') return null;
  if (isAnswer && kind === 'BigInt') return Number(value);
  if (kind === 'Array') return Array.from(value, inner);
  if (kind === 'Set') return isAnswer ? [...value].map(inner) : { $set: [...value].map(inner) };
  if (kind === 'Map') return isAnswer ? inner(Object.fromEntries(value)) : { $dict: [...value].map(inner) };
  // Jest gives tests an Object of their own, so a plain object is known by the length of its chain.
  if (kind === 'Object' && !Object.getPrototypeOf(Object.getPrototypeOf(value) ?? value)) return mapped(value, inner);
  throw new TypeError(`${kind} is not plain`);
}

function revived(value) {
  if (value === null || typeof value !== 'object') return value;
  if (Array.isArray(value)) return value.map(revived);
  if ('$undefined' in value) return undefined;
  if ('$set' in value) return new Set(revived(value.$set));
  return '$dict' in value ? new Map(revived(value.$dict)) : mapped(value, revived);
}

module.exports = { plain, revived };
