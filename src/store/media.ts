import { extname } from 'node:path';
import { decodeText } from '../core/util/text.js';
import type { NewArtifact } from './draft.js';

/** The image types that count as a screenshot. A signature is not enough: the file must not be cut off. */
const IS_COMPLETE: Record<string, (bytes: Buffer) => boolean> = {
  'image/png': (bytes) => bytes.includes('IDAT') && bytes.includes('IEND'),
  'image/jpeg': (bytes) => bytes.includes(Buffer.from([0xff, 0xda])),
  'image/gif': (bytes) => bytes.includes(0x2c, 13) && bytes.includes(Buffer.from([0, 0x3b]), 13),
  'image/webp': (bytes) => bytes.readUInt32LE(4) + 8 <= bytes.length,
  'image/bmp': (bytes) => bytes.length > 26 && bytes.readUInt32LE(10) < bytes.length,
  'image/tiff': () => true,
  'image/avif': () => true,
  'image/heic': () => true,
};
const OTHER_MEDIA = /^(?:video\/(?:mp4|webm)|application\/(?:pdf|g?zip))$/;

/** An SVG document has `svg` as its root and closes it. */
function isSvg(bytes: Buffer): boolean {
  let text = (decodeText(bytes) ?? '').trim();
  for (let before = ''; before !== text; ) {
    before = text;
    text = text.replace(/^(?:<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^[>]*(?:\[.*?\])?\s*>)\s*/s, '');
  }
  if (text.endsWith('-->')) text = text.slice(0, text.lastIndexOf('<!--')).trimEnd();
  return (
    /^<(?:\w+:)?svg[\s>/]/.test(text) && (/<\/(?:\w+:)?svg\s*>$/.test(text.slice(-100)) || /^<[^<]*\/>$/.test(text))
  );
}

const TEXT_MIMES: Record<string, string> = {
  '.json': 'application/json',
  '.xml': 'application/xml',
  '.html': 'text/html',
  '.md': 'text/markdown',
  '.csv': 'text/csv',
  '.diff': 'text/x-diff',
  '.patch': 'text/x-diff',
};

/** The MIME type of a program's output or report. */
export function plainMime(bytes: Buffer, fileName = ''): string {
  if (decodeText(bytes) === undefined) return 'application/octet-stream';
  return TEXT_MIMES[extname(fileName).toLowerCase()] ?? 'text/plain';
}

/** The MIME type of any file. Its name only tells one kind of text from another. */
export async function mimeOf(bytes: Buffer, fileName: string): Promise<string> {
  if (isSvg(bytes)) return 'image/svg+xml';
  const { fileTypeFromBuffer } = await import('file-type');
  const mime = (await fileTypeFromBuffer(bytes).catch(() => undefined))?.mime.replace('/apng', '/png') ?? '';
  return OTHER_MEDIA.test(mime) || IS_COMPLETE[mime]?.(bytes) ? mime : plainMime(bytes, fileName);
}

/** A file that a run made, as an artifact. Its type is read from its bytes. */
export async function mediaArtifact(name: string, bytes: Buffer): Promise<NewArtifact> {
  const mime = await mimeOf(bytes, name);
  return { role: mime.startsWith('video/') ? 'video' : 'file', name, bytes, mime };
}
