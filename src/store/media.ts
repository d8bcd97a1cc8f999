import { extname } from 'node:path';
import { decodeText } from '../core/util/text.js';
import type { NewArtifact } from './draft.js';

const ascii = (bytes: Buffer, start: number, end?: number): string => bytes.toString('latin1', start, end);

/** image-size trusts a signature. These look on, for what a text file with the same first bytes would not have. */
const IMAGES: Record<string, { mime: string; isWhole(bytes: Buffer): boolean }> = {
  png: { mime: 'image/png', isWhole: (bytes) => bytes.includes('IDAT') && bytes.includes('IEND') },
  jpg: { mime: 'image/jpeg', isWhole: (bytes) => bytes.includes(Buffer.from([0xff, 0xda])) },
  gif: {
    mime: 'image/gif',
    isWhole: (bytes) => bytes.includes(0x2c, 13) && bytes.includes(Buffer.from([0, 0x3b]), 13),
  },
  webp: { mime: 'image/webp', isWhole: (bytes) => bytes.readUInt32LE(4) + 8 <= bytes.length },
  bmp: {
    mime: 'image/bmp',
    isWhole: (bytes) =>
      [12, 40, 52, 56, 64, 108, 124].includes(bytes.readUInt32LE(14)) && bytes.readUInt32LE(10) < bytes.length,
  },
  tiff: { mime: 'image/tiff', isWhole: () => true },
  avif: { mime: 'image/avif', isWhole: (bytes) => ascii(bytes, 4, 8) === 'ftyp' },
  heic: { mime: 'image/heic', isWhole: (bytes) => ascii(bytes, 4, 8) === 'ftyp' },
};

/** An SVG document has `svg` as its root and closes it. It needs no size, which image-size asks for. */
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

/** The MIME type of an image, from its bytes alone. */
export async function imageMime(bytes: Buffer): Promise<string | undefined> {
  if (isSvg(bytes)) return 'image/svg+xml';
  const { imageSize } = await import('image-size');
  try {
    const { type = '', width, height } = imageSize(bytes);
    const image = IMAGES[type];
    return width > 0 && height > 0 && image?.isWhole(bytes) ? image.mime : undefined;
  } catch {
    return undefined;
  }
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
const BINARY_MIMES: Record<string, string> = {
  '.pdf': 'application/pdf',
  '.zip': 'application/zip',
  '.gz': 'application/gzip',
  '.mp4': 'video/mp4',
  '.webm': 'video/webm',
};

/** The MIME type of what is not an image. */
export function plainMime(bytes: Buffer, fileName = ''): string {
  const extension = extname(fileName).toLowerCase();
  if (decodeText(bytes) === undefined || extension === '.pdf')
    return BINARY_MIMES[extension] ?? 'application/octet-stream';
  return TEXT_MIMES[extension] ?? 'text/plain';
}

/** A file that a run made, as an artifact. Its type is read from its bytes. */
export async function mediaArtifact(name: string, bytes: Buffer): Promise<NewArtifact> {
  const mime = (await imageMime(bytes)) ?? plainMime(bytes, name);
  return { role: mime.startsWith('video/') ? 'video' : 'file', name, bytes, mime };
}
