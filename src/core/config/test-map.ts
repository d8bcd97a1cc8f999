import * as z from 'zod/mini';
import { MAP_PATH } from '../model/paths.js';
import type { TestMap } from '../model/test-map.js';
import { parseJsonFile } from './json-file.js';

export function parseTestMap(source: Uint8Array, path = MAP_PATH): TestMap {
  const text = z.string().check(z.regex(/\S/, 'must not be empty'));
  const address = z.string().check(z.regex(/(?:^|\/)AC-\d{1,9}$/i, 'must be a line, such as AC-1 or <slug>/AC-1'));
  const entry = z.strictObject({
    tests: z.optional(z.array(z.strictObject({ name: text, file: z.optional(text) }))),
    code: z.optional(z.array(text.check(z.maxLength(1000)))),
  });
  return parseJsonFile(path, source, z.record(address, entry), 'verify');
}
