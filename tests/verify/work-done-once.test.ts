import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchFolder } from '../support/sandbox.js';
import { provable, verify } from '../support/suites.js';

const LIBRARY = new URL('../../dist/index.js', import.meta.url).href;

test('check indexes the evidence once', () => {
  const [box, counts] = [provable(), scratchFolder()];
  verify(box);
  const script = `console.log((await (await import(${JSON.stringify(LIBRARY)})).check()).verdict)`;
  // V8 counts the calls, and the library's bundle keeps the names of its functions.
  const { stdout } = box.run(process.execPath, ['--input-type=module', '-e', script], {
    env: { NODE_V8_COVERAGE: counts },
  });
  const calls = readdirSync(counts)
    .flatMap((name) => JSON.parse(readFileSync(join(counts, name), 'utf8')).result)
    .flatMap(({ functions }) => functions.filter(({ functionName }) => functionName === 'indexEvidence'))
    .map(({ ranges }) => ranges[0].count);
  expect([stdout, calls]).toEqual(['PASS\n', [1]]);
});
