// The names and outcomes of all of a run's tests. They let a later `verify` map them to other criteria, and run nothing.

import * as z from 'zod/mini';
import type { RunRecord } from '../../core/model/records.js';
import { REDACTED } from '../../core/secrets/redactor.js';
import { keyOf } from '../../core/test-reports/keys.js';
import type { TestResult } from '../../core/test-reports/report.js';
import { groupBy, isPresent, memoised } from '../../core/util/collections.js';
import { sha256 } from '../../core/util/digest.js';
import { jsonIfAny } from '../../core/util/text.js';
import { type NewArtifact, stamp } from '../../store/draft.js';
import type { Store } from '../../store/store.js';

const ROLE = 'results';

const schema = () => {
  const [texts, flag] = [z.array(z.string()), z.optional(z.boolean())];
  const test = z.object({
    key: z.string(),
    name: z.string(),
    groups: texts,
    file: z.optional(z.string()),
    status: z.enum(['passed', 'failed', 'skipped', 'flaky']),
    aliases: z.optional(texts),
    doubt: z.optional(z.string()),
    loadFailure: flag,
    hasFlatGroups: flag,
    isGo: flag,
    isAssertion: flag,
  });
  return z.object({ nonce: z.string(), tests: z.array(test) });
};

/** A suite with more tests is stored in parts, and a pass of it without its bulk. */
export const LARGE_SUITE = 500;
const TESTS_PER_PART = 250;
const MOST_PARTS = 64;

/** The tests of one file stay together, so a part is the same blob for as long as its files' tests stay the same. */
function partsOf(tests: readonly TestResult[]): TestResult[][] {
  const count = Math.min(MOST_PARTS, 2 ** Math.ceil(Math.log2(tests.length / TESTS_PER_PART)));
  const placeOf = memoised((owner: string) => String(Number.parseInt(sha256(owner).slice(0, 4), 16) % count));
  const parts = groupBy(tests, ({ file, groups, name }) => placeOf(file ?? groups[0] ?? name));
  // Runners report their files in the order in which those end.
  const ownerOf = ({ file, groups }: TestResult): string => file ?? groups[0] ?? '';
  return Array.from(parts.values(), (part) =>
    part.sort((a, b) => Number(ownerOf(a) > ownerOf(b)) - Number(ownerOf(a) < ownerOf(b))),
  );
}

export function resultsArtifacts(tests: readonly TestResult[]): NewArtifact[] {
  // With the nonce, purging one run's results leaves those of the next run whole. Runs share parts, which have none.
  const [nonce, parts] = tests.length > LARGE_SUITE ? ['', partsOf(tests)] : [stamp().nonce, [tests]];
  const shape = schema();
  return parts.map((part) => {
    const results = shape.parse({ nonce, tests: part.map((test) => ({ ...test, key: keyOf(test) })) });
    return { role: ROLE, mime: 'application/json', bytes: Buffer.from(JSON.stringify(results)) };
  });
}

export interface StoredResults {
  tests: TestResult[];
  hasRedactedNames: boolean;
}

export async function storedResults(store: Store, { artifacts }: RunRecord): Promise<StoredResults | undefined> {
  const parts = await Promise.all(
    artifacts.filter(({ role }) => role === ROLE).map((ref) => store.artifacts.bytes(ref)),
  );
  // A salt may follow the first line.
  const texts = parts.map((bytes) => bytes?.toString().split('\n', 1)[0] ?? '');
  const shape = schema();
  const tests = texts.map((text) => shape.safeParse(jsonIfAny(text)).data?.tests);
  if (tests.length === 0 || !tests.every(isPresent)) return undefined;
  const hasRedactedNames = [REDACTED, '[repo]', '[home]'].some((mark) => texts.some((text) => text.includes(mark)));
  return { tests: tests.flat(), hasRedactedNames };
}
