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
