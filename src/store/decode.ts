import { Decoder } from 'cbor-x/decode-no-eval';
import { NewerStoreError } from '../core/model/errors.js';
import type { Details, FableRecord } from '../core/model/records.js';
import { clip } from '../core/util/phrases.js';
import { jsonIfAny } from '../core/util/text.js';
import { hasShape, isKnownKind } from './record-schema.js';

const decoder = new Decoder({ useRecords: false, mapsAsObjects: true });

function decodeMap(bytes: Buffer): { kind: string } | undefined {
  try {
    const value: unknown = decoder.decode(bytes);
    const isRecord = typeof value === 'object' && value !== null && 'kind' in value && typeof value.kind === 'string';
    // 0.1.0 stored some records with this in front of their kind.
    if (isRecord) value.kind = String(value.kind).replace(/^extended-(?=(?:run|approval|review)$)/, '');
    return isRecord ? (value as { kind: string }) : undefined;
  } catch {
    return undefined;
  }
}

/** Whether the bytes are a record, of this version or a later one. */
export function isWellFormed(bytes: Buffer): boolean {
  const value = decodeMap(bytes);
  return value !== undefined && (!isKnownKind(value.kind) || hasShape(value.kind, value));
}

/** Undefined for bytes that are no record. An unknown kind is refused: it may be one that forbids a pass. */
export function decodeRecord(bytes: Buffer): FableRecord | undefined {
  const value = decodeMap(bytes);
  if (!value) return undefined;
  if (isKnownKind(value.kind)) return hasShape(value.kind, value) ? (value as FableRecord) : undefined;
  throw new NewerStoreError(`The store has a "${clip(value.kind, 40)}" record, which a newer git fable wrote.`);
}

export function decodeDetails(bytes: Buffer): Details | undefined {
  const value = jsonIfAny(bytes.toString());
  return hasShape('details', value) ? (value as Details) : undefined;
}
