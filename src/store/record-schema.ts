import * as z from 'zod/mini';
import { CHALLENGE_OUTCOMES, CHALLENGES, MUTANT_KINDS, NOTICES, REACTIONS } from '../core/model/challenges.js';
import { EVIDENCE_TYPES } from '../core/model/evidence-types.js';
import { GUARDS } from '../core/model/guards.js';
import { PART_CHANGES } from '../core/model/parts.js';
import { RISKS } from '../core/model/plan.js';
import {
  ASPECTS,
  type Details,
  type FableRecord,
  OUTCOMES,
  PROVENANCES,
  REVIEW_VERDICTS,
} from '../core/model/records.js';
import { memoised } from '../core/util/collections.js';

const text = z.string();
const texts = z.array(text);
const maybeText = z.optional(text);
const digest = z.string().check(z.regex(/^[0-9a-f]{64}$/));
const oid = z.string().check(z.regex(/^(?:[0-9a-f]{40}|[0-9a-f]{64})$/));
const criterionId = z.string().check(z.regex(/^AC-\d{1,9}$/));
const testKey = z.string().check(z.regex(/^[0-9a-f]{12}$/));
const slug = z.string().check(z.minLength(1));
const count = z.number();
const flag = z.optional(z.boolean());
const textsByKey = z.optional(z.record(text, text));

const artifacts = z.array(
  z.object({ role: text, sha256: digest, size: count, mime: text, cutBytes: z.optional(count), line: maybeText }),
);
const criterion = { id: criterionId, hash: digest, textHash: text };

const stamped = <K extends string, F extends z.core.$ZodShape>(kind: K, fields: F) =>
  z.object({ kind: z.literal(kind), nonce: text, at: text, artifacts, ...fields });
const subjectOf = <T extends string, F extends z.core.$ZodShape>(type: T, fields: F) =>
  z.object({ type: z.literal(type), label: text, ...fields });

const head = z.object({
  commit: oid,
  tree: oid,
  content: oid,
  otherFiles: z.optional(z.string()),
  uncommitted: z.optional(z.object({ headTree: oid, headParents: z.array(oid) })),
});

const maybeTexts = z.optional(texts);
const since = { base: z.optional(oid), baseCommit: z.optional(oid), files: maybeTexts };

const criterionTests = () => {
  const lines = z.optional(z.array(count));
  const flags = { doubted: flag, ambiguous: flag, expected: flag, loadFailure: flag, missingName: flag };
  return z.object({
    mapping: text,
    passed: texts,
    failed: texts,
    flaky: texts,
    skipped: count,
    rowsRun: lines,
    rowsSkipped: lines,
    ...flags,
  });
};

const subject = () =>
  z.discriminatedUnion('type', [
    subjectOf('promise', { plan: slug, changes: texts }),
    subjectOf('replan', { plan: slug, changes: texts }),
    subjectOf('line', { plan: slug, hash: digest, codes: texts, head, testFiles: maybeText }),
    subjectOf('attempt', { record: digest, supersedes: texts, content: oid, plans: z.array(slug) }),
    subjectOf('unchanged', { plan: slug, hash: digest }),
    subjectOf('finding', { key: digest, plans: z.array(slug), expires: maybeText, ...since }),
    subjectOf('edits', { keys: z.array(digest), ...since }),
    subjectOf('review', { plan: slug, reviews: texts }),
    subjectOf('test', { key: testKey, expires: text }),
    subjectOf('policy', { change: digest }),
  ]);

// Built on first use: most checks meet two of the kinds, and building a schema costs start-up time.
const BUILDERS: { [K in FableRecord['kind']]: () => z.ZodMiniType<Extract<FableRecord, { kind: K }>> } = {
  run: () => {
    const tests = criterionTests();
    return stamped('run', {
      head,
      type: z.enum(EVIDENCE_TYPES),
      provenance: z.enum(PROVENANCES),
      outcome: z.enum(OUTCOMES),
      lines: z.array(z.object({ plan: slug, ...criterion, tests: z.optional(tests) })),
      check: z.optional(
        z.object({
          digest,
          cause: z.optional(z.enum(['tests', 'report', 'ending'])),
          failed: z.optional(texts),
          onlyTestsFailed: flag,
          blindFormat: maybeText,
          landed: z.optional(z.array(z.object({ hash: digest, id: maybeText, tests }))),
          settled: z.optional(z.object({ digest, marks: text })),
        }),
      ),
      against: z.optional(z.object({ base: oid, testFiles: text })),
      red: flag,
      capture: maybeText,
      command: maybeText,
      exitCode: z.optional(count),
      durationMs: z.optional(count),
      reusedFrom: z.optional(digest),
      inputs: z.optional(digest),
      ignored: z.optional(z.object({ key: digest, after: z.array(digest) })),
      replaces: z.optional(z.array(digest)),
      testParts: flag,
      diffFrom: z.optional(oid),
      rules: z.optional(count),
      batch: maybeText,
    });
  },
  plan: () =>
    z.object({
      kind: z.literal('plan'),
      plan: slug,
      aliases: z.array(slug),
      goalHash: text,
      planId: maybeText,
      branchHash: maybeText,
      commit: oid,
      promised: z.boolean(),
      risk: z.optional(z.enum(RISKS)),
      lines: z.array(z.object({ ...criterion, types: texts, unchanged: z.boolean() })),
      artifacts,
    }),
  blocker: () => stamped('blocker', { plan: slug, planId: maybeText, branchHash: maybeText }),
  resolution: () => stamped('resolution', { plan: slug, blocker: digest }),
  note: () =>
    stamped('note', { plan: slug, line: z.optional(criterionId), head: z.optional(head), branchHash: maybeText }),
  signature: () => z.object({ kind: z.literal('signature'), record: digest, signature: text, artifacts }),
  withheld: () => z.object({ kind: z.literal('withheld'), record: digest, artifacts }),
  purge: () =>
    stamped('purge', {
      purged: z.array(digest),
      byAge: z.boolean(),
      details: z.optional(z.array(digest)),
      archive: z.optional(z.string().check(z.regex(/^[0-9a-f]{32}$/))),
    }),
  guard: () =>
    stamped('guard', {
      head,
      plans: z.array(slug),
      guards: z.array(z.enum(GUARDS)),
      inputs: digest,
      scanned: texts,
      findings: z.array(z.object({ key: digest, guard: z.enum(GUARDS), rule: text, line: count, past: flag })),
    }),
  survey: () =>
    stamped('survey', {
      head,
      base: oid,
      inputs: digest,
      behaviour: count,
      batch: maybeText,
      hasTestEdits: z.boolean(),
      reverts: z.optional(z.object({ commits: z.array(oid), lines: texts })),
      claimsRefactor: flag,
      claim: z.optional(digest),
      parts: z.optional(
        z.array(
          z.object({
            key: digest,
            kind: z.enum(['function', 'outside', 'file']),
            change: z.enum(PART_CHANGES),
            isCode: z.boolean(),
            rows: z.array(count),
            rule: z.optional(z.enum(['required', 'optional'])),
            isAside: flag,
            isStillNamed: flag,
          }),
        ),
      ),
      lines: z.array(
        z.object({
          plan: slug,
          ...criterion,
          run: digest,
          passed: texts,
          origin: z.enum(['new', 'edited', 'affected']),
        }),
      ),
      failures: z.array(z.object({ key: text, atBase: z.boolean(), passedHere: z.boolean() })),
    }),
  challenge: () =>
    stamped('challenge', {
      head,
      base: oid,
      challenge: z.enum([...CHALLENGES, 'base', 'set-up', 'flaky', 'repeats', 'refactor']),
      run: z.optional(digest),
      check: digest,
      outcome: z.enum(CHALLENGE_OUTCOMES),
      failed: texts,
      probes: z.array(
        z.object({
          key: text,
          kind: z.enum(['function', 'statement', 'file']),
          rows: z.array(count),
          ran: z.boolean(),
          by: z.optional(z.array(count)),
          ranInSuite: flag,
        }),
      ),
      lines: z.optional(
        z.array(
          z.object({ subject: digest, hash: maybeText, namesAdded: flag, emptied: z.optional(z.enum(REACTIONS)) }),
        ),
      ),
      parts: z.optional(
        z.array(
          z.object({
            key: digest,
            ran: flag,
            undone: z.optional(z.enum(NOTICES)),
            wrongValue: z.optional(z.enum(NOTICES)),
            isExcused: flag,
            inputs: z.optional(count),
            isAlike: flag,
            tests: texts,
          }),
        ),
      ),
      scopes: z.optional(z.array(digest)),
      signature: maybeText,
      flaky: maybeTexts,
      isPartial: flag,
      broken: z.optional(
        z.array(
          z.object({
            key: text,
            digest,
            row: z.optional(count),
            successors: texts,
            isGuess: z.boolean(),
            isDeleted: flag,
          }),
        ),
      ),
      mutants: z.optional(
        z.array(
          z.object({
            key: text,
            row: count,
            state: z.enum(['killed', 'survived', 'unviable']),
            span: z.optional(z.tuple([count, count])),
            kind: z.optional(z.enum(MUTANT_KINDS)),
          }),
        ),
      ),
      untried: z.optional(count),
      differences: z.optional(z.array(z.object({ key: digest, part: digest, isPlausible: z.boolean() }))),
      batch: maybeText,
    }),
  set: () =>
    stamped('set', { head, lines: z.array(z.object({ hash: digest, repository: text, commit: text, state: text })) }),
  verification: () =>
    stamped('verification', { head, plans: z.array(slug), passed: z.boolean(), sequence: count, codes: texts }),
  review: () =>
    stamped('review', {
      head,
      plan: slug,
      line: z.optional(z.object({ plan: slug, ...criterion })),
      evidence: z.optional(digest),
      aspect: z.optional(z.enum(ASPECTS)),
      verdict: z.enum([...REVIEW_VERDICTS, 'withdrawn']),
      reviewer: text,
      replaces: texts,
    }),
  approval: () => stamped('approval', { subject: subject(), head: z.optional(head) }),
};

export function isKnownKind(kind: string): kind is FableRecord['kind'] {
  return Object.hasOwn(BUILDERS, kind);
}

const details = (): z.ZodMiniType<Details> =>
  z.object({
    command: maybeText,
    directory: maybeText,
    fileName: maybeText,
    text: maybeText,
    explanation: maybeText,
    by: maybeText,
    lines: textsByKey,
    check: maybeText,
    tests: textsByKey,
    doubt: maybeText,
    files: textsByKey,
    messages: textsByKey,
    before: textsByKey,
    now: textsByKey,
    fixes: textsByKey,
    unmentioned: textsByKey,
    variables: maybeText,
    addedVariables: maybeText,
    advice: maybeText,
    names: textsByKey,
    limits: textsByKey,
    behaviour: textsByKey,
    takenBack: textsByKey,
    unread: textsByKey,
    ignored: textsByKey,
  });

type Shape = FableRecord['kind'] | 'details';
type Validator = (value: unknown) => boolean;

const schemaOf = memoised((shape: Shape): z.ZodMiniType => (shape === 'details' ? details() : BUILDERS[shape]()));
let compiled: ((shape: Shape) => Validator) | undefined;

export function hasShape(shape: Shape, value: unknown): boolean {
  return compiled ? compiled(shape)(value) : z.validate(schemaOf(shape), value);
}

/** Compiling costs more than it saves on a few records, and much less on thousands of criteria. */
export async function compileSchemas(): Promise<void> {
  const { compileValidator } = await import('./schema-compiler.js');
  compiled ??= memoised((shape) => compileValidator(schemaOf(shape)));
}
