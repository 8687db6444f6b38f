// Module hooks for what Babel allows and Node does not: imports without an extension, in a CommonJS package.
import { readFileSync } from 'node:fs';

const isOwn = (url) => url.startsWith('file:') && !url.includes('/node_modules/');

export async function resolve(specifier, context, next) {
  for (const ending of ['', '.js', '/index.js']) {
    try {
      const found = await next(specifier + ending, context);
      // Node remembers a failure to load, so each module gets a new address.
      return isOwn(found.url) ? { ...found, url: `${found.url}?again` } : found;
    } catch {
      continue;
    }
  }
  return next(specifier, context);
}

export async function load(url, context, next) {
  const source = isOwn(url) ? readFileSync(new URL(url), 'utf8') : '';
  if (url.endsWith('.json?again')) return { format: 'module', source: `export default ${source}`, shortCircuit: true };
  if (!/^[ \t]*(import[ {*]|export )/m.test(source)) return next(url, context);
  return { format: 'module', source, shortCircuit: true };
}
