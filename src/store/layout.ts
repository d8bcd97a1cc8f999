import { isSlugOfTests } from '../core/model/change-kinds.js';
import type { FableRecord, Subject } from '../core/model/records.js';
import { unique } from '../core/util/collections.js';

export const EVIDENCE_REF = 'refs/fable/evidence';
/** Each ref below it is a commit with nothing but artifacts that a purge by age took out of the store. */
export const ARCHIVES = 'refs/fable/archive/';
export const PURGES = 'purges';
export const WITHHELD = 'withheld';
export const FORMAT_PATH = 'format';
export const FORMAT_VERSION = 1;
export const FORMAT_BYTES = Buffer.from(`${FORMAT_VERSION}\n`);

export function trackingRef(remote: string): string {
  return `refs/fable/remotes/${remote}/evidence`;
}

export function isTrackingRef(name: string): boolean {
  return /^refs\/fable\/remotes\/.+\/evidence$/.test(name);
}

/** Plan files can have any name; store paths are plain ASCII that no file system or git check objects to. */
function encodeSlug(slug: string): string {
  const percent = (character: string): string => Buffer.from(character).toString('hex').replace(/../g, '%$&');
  return slug.replace(/[^a-z0-9_-]/gu, percent);
}

export function decodeSlug(name: string): string {
  return Buffer.from(
    name.replace(/%([0-9a-f]{2})/g, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16))),
    'latin1',
  ).toString();
}

const fanned = (id: string): string => `${id.slice(0, 2)}/${id.slice(2)}`;

export const FOLDERS = {
  /** Runs at a commit, in one folder per criterion hash. */
  commit: (commit: string): string => `commits/${fanned(commit)}`,
  /** Runs on a content, and the approvals of those that failed. */
  content: (content: string): string => `contents/${fanned(content)}`,
  /** The runs of checks with `paths`, by the files there. Reused ones are left out, so that it does not grow with each commit. */
  inputs: (key: string): string => `inputs/${fanned(key)}`,
  /** What belongs to a plan whatever the commit. */
  plan: (slug: string): string =>
    isSlugOfTests(slug) ? `tested/${fanned(encodeSlug(slug.slice(1)))}` : `plans/${encodeSlug(slug)}`,
  /** Every run of a plan. */
  ledger: (slug: string): string => `ledger/${encodeSlug(slug)}`,
  /** The failed ones among them. */
  failures: (slug: string): string => `failures/${encodeSlug(slug)}`,
  policy: (change: string): string => `policies/${fanned(change)}`,
  /** The approvals of known failures. */
  knownFailures: 'known/tests',
  /** The approvals of a guard's finding, a part or an old test, and the claims of a refactor, by what they are about. */
  finding: (key: string): string => `findings/${fanned(key)}`,
  /** The tests that failed in the course of a change. */
  flakes: (scope: string): string => `flakes/${fanned(scope)}`,
  verifications: (slug: string): string => `verifications/${encodeSlug(slug)}`,
  signatures: (name: string): string => `signatures/${fanned(name)}`,
  /** The mark of a record whose artifacts were withheld. */
  withheld: (name: string): string => `${WITHHELD}/${fanned(name)}`,
  /** Every record, by the start of its name. */
  byName: (name: string): string => `records/${name.slice(0, 2)}`,
};

export function artifactPath(sha256: string): string {
  return `artifacts/${sha256.slice(0, 2)}/${sha256}`;
}

function approvalFolders(subject: Subject): string[] {
  switch (subject.type) {
    case 'policy':
      return [FOLDERS.policy(subject.change)];
    case 'test':
      return [FOLDERS.knownFailures];
    case 'finding':
      return [FOLDERS.finding(subject.key), ...subject.plans.map(FOLDERS.plan)];
    case 'edits':
      return subject.keys.map(FOLDERS.finding);
    case 'attempt':
      return [FOLDERS.content(subject.content), ...subject.plans.map(FOLDERS.plan)];
    case 'promise':
    case 'replan':
    case 'line':
    case 'unchanged':
    case 'review':
      return [FOLDERS.plan(subject.plan)];
  }
}

function foldersOf(name: string, record: FableRecord): string[] {
  switch (record.kind) {
    case 'run': {
      const plans = unique(record.lines.map((criterion) => criterion.plan));
      // The criteria that come from tests have no history beyond their base.
      const ledgers = plans
        .filter((plan) => !isSlugOfTests(plan))
        .map((plan) => `${FOLDERS.ledger(plan)}/${name.slice(0, 2)}`);
      if (record.red) return [...plans.map(FOLDERS.plan), ...ledgers];
      const atCommit = FOLDERS.commit(record.head.commit);
      return [
        ...record.lines.map((criterion) => `${atCommit}/${criterion.hash}`),
        FOLDERS.content(record.head.content),
        ...(record.inputs && !record.reusedFrom ? [FOLDERS.inputs(record.inputs)] : []),
        ...ledgers,
        ...(record.outcome === 'failed' ? plans.map(FOLDERS.failures) : []),
        ...(record.outcome === 'reproduced' ? plans.map(FOLDERS.plan) : []),
      ];
    }
    case 'guard':
      return [
        FOLDERS.content(record.head.content),
        ...record.plans.map((plan) => `${FOLDERS.ledger(plan)}/${name.slice(0, 2)}`),
      ];
    case 'challenge':
      return [
        FOLDERS.content(record.challenge === 'base' ? record.base : record.head.content),
        ...(record.scopes ?? []).map(FOLDERS.flakes),
      ];
    case 'survey':
      return [FOLDERS.content(record.head.content), ...(record.claim ? [FOLDERS.finding(record.claim)] : [])];
    case 'set':
      return [FOLDERS.content(record.head.content)];
    case 'verification':
      return record.plans.map(FOLDERS.verifications);
    case 'plan':
      return [record.plan, ...record.aliases].map(FOLDERS.plan);
    case 'signature':
      return [FOLDERS.signatures(record.record)];
    case 'withheld':
      return [FOLDERS.withheld(record.record)];
    case 'purge':
      return [`${PURGES}/${name.slice(0, 2)}`];
    case 'approval':
      return approvalFolders(record.subject);
    case 'blocker':
    case 'resolution':
    case 'note':
    case 'review':
      return [FOLDERS.plan(record.plan)];
  }
}

/** Every path that a record is filed under. They follow from the record alone, so a reader can check them. */
export function recordPaths(name: string, record: FableRecord): string[] {
  return unique([FOLDERS.byName(name), ...foldersOf(name, record)]).map((folder) => `${folder}/${name}.cbor`);
}

// Any top folder may hold records, so that this version carries along what a later one files in a new place.
const RECORD_PATH = /^(?!artifacts\/|format\/)[a-z]+(?:\/[a-z0-9_%-]+){1,4}\/([0-9a-f]{64})\.cbor$/;
const ARTIFACT_PATH = /^artifacts\/([0-9a-f]{2})\/(\1[0-9a-f]{62})$/;

export interface StoreFile {
  kind: 'record' | 'artifact';
  sha256: string;
}

/** The SHA-256 that the blob at a path must have. Undefined for a path that has no place in a store. */
export function parseStorePath(path: string): StoreFile | undefined {
  const record = RECORD_PATH.exec(path)?.[1];
  if (record) return { kind: 'record', sha256: record };
  const artifact = ARTIFACT_PATH.exec(path)?.[2];
  return artifact ? { kind: 'artifact', sha256: artifact } : undefined;
}

export function criterionHashIn(path: string): string | undefined {
  return path.startsWith('commits/') ? path.split('/')[3] : undefined;
}
