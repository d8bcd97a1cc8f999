// The names and outcomes of all of a run's tests. They let a later `verify` map them to other lines, and run nothing.
import * as z from 'zod/mini';
import type { RunRecord } from '../../core/model/records.js';
import { REDACTED } from '../../core/secrets/redactor.js';
import type { TestResult } from '../../core/test-reports/report.js';
import { jsonIfAny } from '../../core/util/text.js';
import { type NewArtifact, stamp } from '../../store/draft.js';
import type { Store } from '../../store/store.js';
import { keyOf } from './line-tests.js';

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

export function resultsArtifact(tests: readonly TestResult[]): NewArtifact {
  // With the nonce, purging one run's results leaves those of the next run whole.
  const results = { nonce: stamp().nonce, tests: tests.map((test) => ({ ...test, key: keyOf(test) })) };
  return { role: ROLE, mime: 'application/json', bytes: Buffer.from(JSON.stringify(schema().parse(results))) };
}

export interface StoredResults {
  tests: TestResult[];
  hasRedactedNames: boolean;
}

export async function storedResults(store: Store, { artifacts }: RunRecord): Promise<StoredResults | undefined> {
  const ref = artifacts.find(({ role }) => role === ROLE);
  const text = (ref && (await store.artifacts.bytes(ref)))?.toString() ?? '';
  const tests = schema().safeParse(jsonIfAny(text)).data?.tests;
  return tests && { tests, hasRedactedNames: [REDACTED, '[repo]', '[home]'].some((mark) => text.includes(mark)) };
}
