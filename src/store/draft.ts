import { randomBytes } from 'node:crypto';
import { FableError } from '../core/model/errors.js';
import type { ArtifactRef, Details, FableRecord, Stored } from '../core/model/records.js';
import { sha256 } from '../core/util/digest.js';
import { LIMITS } from '../core/util/limits.js';
import { byteSize } from '../core/util/phrases.js';
import { encodeDetails, encodeRecord } from './encode.js';
import { artifactPath, recordPaths } from './layout.js';

export interface NewArtifact {
  role: string;
  bytes: Buffer;
  mime: string;
  cutBytes?: number | undefined;
  line?: string | undefined;
  /** It comes out of the store, so it needs no second scan. */
  isRedacted?: boolean | undefined;
  /** What its maker called it. It goes into the details. */
  name?: string | undefined;
}

/** A record that is ready to be appended, with its files by path. */
export interface Draft<R extends FableRecord = FableRecord> extends Stored<R> {
  files: Map<string, Buffer>;
}

export function stamp(): { nonce: string; at: string } {
  return { nonce: randomBytes(16).toString('hex'), at: new Date().toISOString() };
}

export function draft<R extends FableRecord>(
  fields: Omit<R, 'artifacts'>,
  details: Details | undefined,
  attached: readonly NewArtifact[] = [],
): Draft<R> {
  const files = new Map<string, Buffer>();
  const all: NewArtifact[] = [
    ...(details ? [{ role: 'details', bytes: encodeDetails(details), mime: 'application/json' }] : []),
    ...attached,
  ];
  const artifacts = all.map(({ role, bytes, mime, cutBytes, line }): ArtifactRef => {
    const ref = {
      role,
      sha256: sha256(bytes),
      size: bytes.length,
      mime,
      ...(cutBytes && { cutBytes }),
      ...(line && { line }),
    };
    files.set(artifactPath(ref.sha256), bytes);
    return ref;
  });
  const record = { ...fields, artifacts } as R;
  const bytes = encodeRecord(record);
  if (bytes.length > LIMITS.recordBytes)
    throw new FableError(
      'too-large',
      `The record is larger than the limit of ${byteSize(LIMITS.recordBytes)}.`,
      'split the run into smaller ones',
    );
  const name = sha256(bytes);
  for (const path of recordPaths(name, record)) files.set(path, bytes);
  return { name, record, details: details ?? {}, artifactProblems: [], files };
}
