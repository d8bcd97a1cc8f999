import { isUtf8 } from 'node:buffer';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';

/** The WHATWG standard's decoding: a BOM decides, and without one it is `encoding`. Invalid bytes become U+FFFD. */
export function decodeLoosely(bytes: Uint8Array, encoding = 'utf-8'): string {
  return legacyHookDecode(bytes as Uint8Array<ArrayBuffer>, encoding);
}

/** The same for a file that must not be misread. Undefined if it is binary, or has invalid bytes. */
export function decodeText(bytes: Uint8Array): string | undefined {
  const text = decodeLoosely(bytes);
  return text.includes('\0') || (text.includes('\uFFFD') && !isUtf8(bytes)) ? undefined : text;
}

/** Undefined for text that is not JSON. */
export function jsonIfAny(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export const escapeRegExp = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');

export type ExactEncoding = 'utf8' | 'latin1';

/** An encoding in which some files become text and bytes again with no loss. Latin-1 has a character for every byte. */
export const exactEncoding = (...files: (Uint8Array | undefined)[]): ExactEncoding =>
  files.every((bytes) => !bytes || isUtf8(bytes)) ? 'utf8' : 'latin1';
