import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import * as z from 'zod/mini';
import { parseJsonFile } from '../core/config/json-file.js';
import { badInput } from '../core/model/errors.js';
import { acceptanceSchema } from '../core/specs/acceptance.js';
import { sha256 } from '../core/util/digest.js';
import { LIMITS } from '../core/util/limits.js';
import { byteSize } from '../core/util/phrases.js';
import { decodeLoosely } from '../core/util/text.js';
import { isInside } from '../process/paths.js';
import { readUserFile } from '../process/user-file.js';

const FOLDERS = ['.agent-audits', '.fable-verify'];
const text = z.nullish(z.string());
const list = <T extends z.ZodMiniType>(item: T) => z._default(z.array(item), []);

const ledgerSchema = z.object({
  goal: text,
  work_log: list(
    z.union([z.string(), z.object({ timestamp: text, action: text, criteria: z.optional(z.array(z.string())) })]),
  ),
  blockers: list(
    z.union([z.string(), z.object({ id: text, description: text, resolved: z.optional(z.nullable(z.boolean())) })]),
  ),
});
const evidenceSchema = z.object({
  id: z.string(),
  criterion_id: z.string(),
  type: z.string(),
  command: text,
  exit_code: z.optional(z.nullable(z.number())),
  summary: text,
  created_at: text,
  artifact_path: text,
  artifact_sha256: text,
});
const reviewSchema = z.object({
  id: text,
  criterion_id: z.string(),
  evidence_id: text,
  verdict: z.string(),
  notes: text,
  reviewed_at: text,
  reviewer_kind: text,
  reviewer_name: text,
});

export type OldEvidence = z.infer<typeof evidenceSchema>;

/** A workspace of fable-verify or agent-audits. It is only ever read. */
export interface OldWorkspace
  extends Omit<z.infer<typeof ledgerSchema>, 'goal'>,
    z.infer<ReturnType<typeof acceptanceSchema>> {
  /** The project's folder, from which its paths start. */
  root: string;
  goal: string;
  evidence: OldEvidence[];
  reviews: z.infer<typeof reviewSchema>[];
}

export function readOldWorkspace(directory: string): OldWorkspace {
  if (FOLDERS.every((name) => existsSync(join(directory, name, 'acceptance.json'))))
    throw badInput(`${directory} has two workspaces.`, `name one at a time: git fable import ${FOLDERS[0]}`);
  const folder = [...FOLDERS.map((name) => join(directory, name)), directory].find((path) =>
    existsSync(join(path, 'acceptance.json')),
  );
  if (!folder)
    throw badInput(
      `There is no ${FOLDERS.join(' or ')} workspace in ${directory}.`,
      'git fable import <the folder that has one>',
    );
  const bytesOf = (name: string): Buffer | undefined =>
    existsSync(join(folder, name))
      ? readUserFile({}, join(folder, name), { mostBytes: LIMITS.jsonFileBytes })
      : undefined;
  const read = <T>(name: string, schema: z.ZodMiniType<T>): T =>
    parseJsonFile(join(basename(folder), name), bytesOf(name) ?? Buffer.from('{}'), schema, 'specs');
  const { goal, ...ledger } = read('ledger.json', ledgerSchema);
  return {
    root: realpathSync.native(dirname(folder)),
    goal: goal?.trim() || decodeLoosely(bytesOf('goal.md') ?? Buffer.alloc(0)),
    ...ledger,
    ...read('acceptance.json', acceptanceSchema()),
    ...read('evidence/index.json', z.object({ evidence: list(evidenceSchema) })),
    ...read('reviews.json', z.object({ reviews: list(reviewSchema) })),
  };
}

/** An entry's artifact, or what is wrong with it. Undefined where it has none. */
export function oldArtifact(
  { root }: OldWorkspace,
  { artifact_path: name, artifact_sha256: hash }: OldEvidence,
  mostBytes: number,
): Buffer | string | undefined {
  if (!name) return undefined;
  const path = resolve(root, name.replaceAll('\\', '/'));
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile()) return 'is missing';
  if (!isInside(root, realpathSync.native(path))) return 'is outside the project';
  if (stats.size > mostBytes) return `is larger than the limit of ${byteSize(mostBytes)}`;
  const bytes = readFileSync(path);
  return !hash
    ? 'has no recorded hash'
    : sha256(bytes) === hash.toLowerCase()
      ? bytes
      : 'does not match its recorded hash';
}
