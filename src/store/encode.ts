import { Encoder } from 'cbor-x/encode';
import type { Details, FableRecord } from '../core/model/records.js';
import { canonical, canonicalJson } from '../core/util/digest.js';

// cbor-x's defaults write an extension of its own. With these, and sorted keys, it writes plain CBOR.
const PLAIN = { useRecords: false, variableMapSize: true, tagUint8Array: false };

export function encodeRecord(record: FableRecord): Buffer {
  return Buffer.from(new Encoder(PLAIN).encode(canonical(record)));
}

export function encodeDetails(details: Details): Buffer {
  return Buffer.from(`${canonicalJson(details)}\n`);
}
