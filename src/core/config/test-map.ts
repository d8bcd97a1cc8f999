import * as z from 'zod/mini';
import { MAP_PATH, MAP_SUFFIX, PLANS_DIR } from '../model/paths.js';
import type { TestMap } from '../model/test-map.js';
import { parseJsonFile } from './json-file.js';

export function parseTestMap(source: Uint8Array, path = MAP_PATH): TestMap {
  const text = z.string().check(z.regex(/\S/, 'must not be empty'));
  const address = z.string().check(z.regex(/(?:^|\/)AC-\d{1,9}$/i, 'must be a criterion, such as AC-1 or <slug>/AC-1'));
  const entry = z.strictObject({
    tests: z.optional(z.array(z.strictObject({ name: text, file: z.optional(text) }))),
    code: z.optional(z.array(text.check(z.maxLength(1000)))),
  });
  return parseJsonFile(path, source, z.record(address, entry), 'verify');
}

/** The shared map, and then those beside some plans. `read` gives undefined for a file that is not there. */
export async function loadTestMap(
  planFolder: readonly string[],
  read: (path: string) => Promise<Uint8Array | undefined>,
): Promise<TestMap> {
  const [shared, ...own] = await Promise.all(
    mapPathsOf(planFolder).map(async (path) => {
      const bytes = await read(path);
      return {
        slug: path.slice(PLANS_DIR.length + 1, -MAP_SUFFIX.length),
        map: bytes ? parseTestMap(bytes, path) : {},
      };
    }),
  );
  const all = { ...shared?.map };
  for (const { slug, map } of own)
    for (const [id, { tests = [], code = [] }] of Object.entries(map)) {
      const key = `${slug}/${id.slice(id.lastIndexOf('/') + 1)}`;
      all[key] = { tests: [...(all[key]?.tests ?? []), ...tests], code: [...(all[key]?.code ?? []), ...code] };
    }
  return all;
}

/** Every map's path, given the names in the folder of plans. */
export const mapPathsOf = (planFolder: readonly string[]): string[] => [
  MAP_PATH,
  ...planFolder.flatMap((name) => (name.endsWith(MAP_SUFFIX) ? [`${PLANS_DIR}/${name}`] : [])),
];
