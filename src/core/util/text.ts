import { isUtf8 } from 'node:buffer';

type Encoding = 'utf-8' | 'utf-16le' | 'utf-16be';

function encodingOf(bytes: Uint8Array): Encoding {
  const [first, second] = bytes;
  if ((first === 0xff && second === 0xfe) || (first && second === 0)) return 'utf-16le';
  if ((first === 0xfe && second === 0xff) || (first === 0 && second)) return 'utf-16be';
  return 'utf-8';
}

/** Text as editors and PowerShell save it: UTF-8 or UTF-16, with or without a BOM. Undefined for anything else. */
export function decodeText(bytes: Uint8Array): string | undefined {
  try {
    const encoding = encodingOf(bytes);
    // Starting a strict decoder takes longer than reading a plan.
    const text = (
      encoding === 'utf-8' && isUtf8(bytes) ? new TextDecoder() : new TextDecoder(encoding, { fatal: true })
    ).decode(bytes);
    return text.includes('\0') ? undefined : text;
  } catch {
    return undefined;
  }
}

/** The same for text that programs wrote: bytes that do not decode become U+FFFD. */
export function decodeLoosely(bytes: Uint8Array): string {
  return new TextDecoder(encodingOf(bytes)).decode(bytes);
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
