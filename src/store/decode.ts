import { Decoder } from 'cbor-x/decode-no-eval';
import { FableError } from '../model/errors.js';
import { clip } from '../model/phrases.js';
import type { Details, FableRecord } from '../model/records.js';
import { detailsSchema, schemaOfKind } from './record-schema.js';

export const UPGRADE = 'npm install -g git-fable@latest';

const decoder = new Decoder({ useRecords: false, mapsAsObjects: true });

function decodeMap(bytes: Uint8Array): { kind: string } | undefined {
  try {
    const value: unknown = decoder.decode(bytes);
    const isRecord = typeof value === 'object' && value !== null && 'kind' in value && typeof value.kind === 'string';
    return isRecord ? (value as { kind: string }) : undefined;
  } catch {
    return undefined;
  }
}

/** Whether the bytes are a record, of this version or a later one. */
export function isWellFormed(bytes: Uint8Array): boolean {
  const value = decodeMap(bytes);
  return value !== undefined && (schemaOfKind(value.kind)?.safeParse(value).success ?? true);
}

/** Undefined for bytes that are no record. An unknown kind is refused: it may be one that forbids a pass. */
export function decodeRecord(bytes: Uint8Array): FableRecord | undefined {
  const value = decodeMap(bytes);
  if (!value) return undefined;
  const schema = schemaOfKind(value.kind);
  if (schema) return schema.safeParse(value).data;
  throw new FableError(
    'store',
    `The store has a "${clip(value.kind, 40)}" record, which a newer git fable wrote.`,
    UPGRADE,
  );
}

export function decodeDetails(bytes: Buffer): Details | undefined {
  try {
    return detailsSchema.safeParse(JSON.parse(bytes.toString())).data;
  } catch {
    return undefined;
  }
}
