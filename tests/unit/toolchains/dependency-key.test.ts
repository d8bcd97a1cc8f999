import { expect, test } from 'vitest';
import { DEFAULT_POLICY } from '../../../src/core/model/policy.js';
import { dependencyKey } from '../../../src/run/workspace/dependencies.js';

/** Each file's id is its text. */
function keyOf(setup, scripts, source) {
  const objects = { reader: { read: async (oid) => ({ bytes: Buffer.from(oid) }) } };
  const files = Object.entries({ 'package.json': JSON.stringify({ scripts }), 'schema.txt': source });
  return dependencyKey(
    objects,
    { ...DEFAULT_POLICY, setup },
    files.map(([name, oid]) => ({ name, oid, mode: '100644' })),
  );
}

test.each([
  ['npm ci', {}, false],
  ['npm ci', { prepare: 'node build.js' }, true],
  ['npm ci --ignore-scripts', { prepare: 'node build.js' }, false],
  ['npm ci --ignore-scripts && npm rebuild', { prepare: 'node build.js' }, true],
  ['npm ci && npm run generate', {}, true],
])('after "%s" with the scripts %j, an edit of source installs again: %s', async (setup, scripts, again) => {
  expect((await keyOf(setup, scripts, 'one')) !== (await keyOf(setup, scripts, 'two'))).toBe(again);
});
