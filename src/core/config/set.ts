import * as z from 'zod/mini';
import { SET_PATH } from '../model/paths.js';
import { LIMITS } from '../util/limits.js';
import { badFile, parseJsonFile } from './json-file.js';
import { branchName, plainName } from './value-schemas.js';

export interface Member {
  name: string;
  /** From the root of the repository that has the plan. */
  path?: string | undefined;
  url?: string | undefined;
  branch: string;
  tier?: string | undefined;
}

/** Reads `.fable/set.json`. */
export function parseSet(source: Uint8Array): Member[] {
  const word = (what: string): z.ZodMiniString<string> =>
    z.string().check(z.maxLength(2000), z.regex(/^[^-\s][^\p{Cc}]*$/u, `must be ${what}`));
  const name = plainName();
  const member = z.strictObject({
    path: z.optional(word('a path')),
    url: z.optional(
      z
        .string()
        .check(
          z.maxLength(2000),
          z.regex(/^(?:(?:https?|ssh|git|file):\/\/|\w[\w.@-]*:(?!:))\S+$/, 'must be the URL of a repository'),
        ),
    ),
    branch: branchName(),
    tier: z.optional(word('a label').check(z.maxLength(40))),
  });
  const { repositories } = parseJsonFile(
    SET_PATH,
    source,
    z.strictObject({ repositories: z.record(name, member) }),
    'sets',
  );
  const members = Object.entries(repositories).map(([key, entry]) => ({ name: key, ...entry }));
  const placeless = members.find(({ path, url }) => path === undefined && url === undefined);
  if (placeless) throw badFile(SET_PATH, `"repositories.${placeless.name}" needs a "path" or a "url"`, 'sets');
  if (members.length > 0 && members.length <= LIMITS.repositories) return members;
  throw badFile(SET_PATH, `"repositories" must name from 1 to ${LIMITS.repositories}`, 'sets');
}
