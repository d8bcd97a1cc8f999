import type { Details } from '../model/records.js';
import { findSecrets, occurrences, secretValuesOf } from './find.js';

const REDACTED = '[redacted]';

interface Replacement {
  start: number;
  end: number;
  mark: string;
}

const asLatin1 = (text: string): string => Buffer.from(text).toString('latin1');

/** Replaces secrets, and the paths of this machine, in whatever is about to be stored. */
export class Redactor {
  private readonly values: string[];
  private readonly paths: [path: string, mark: string][];

  constructor(
    private readonly env: Record<string, string | undefined>,
    private readonly places: { home: string; checkouts: readonly string[] },
  ) {
    this.values = secretValuesOf(env).map(asLatin1);
    const marked = [...places.checkouts.map((path) => [path, '[repo]'] as const), [places.home, '[home]'] as const];
    this.paths = marked
      .filter(([path]) => path.length > 3)
      .flatMap(([path, mark]) => {
        const spellings = [path, JSON.stringify(path).slice(1, -1), encodeURI(path), path.replaceAll('\\', '/')];
        return [...new Set(spellings)].map((spelling): [string, string] => [asLatin1(spelling), mark]);
      });
  }

  withCheckout(path: string): Redactor {
    return new Redactor(this.env, { ...this.places, checkouts: [path, ...this.places.checkouts] });
  }

  async text(text: string): Promise<string> {
    return (await this.part(Buffer.from(text), 0)).toString();
  }

  async details(details: Details): Promise<Details> {
    const redact = async (value: unknown): Promise<unknown> => {
      if (typeof value === 'string') return this.text(value);
      if (value === undefined) return value;
      // Many short texts, such as a plan's lines, take one scan.
      const entries = Object.entries(value as Record<string, string>);
      const texts = (await this.text(entries.map(([, text]) => text.replaceAll('\0', ' ')).join('\n\0'))).split('\n\0');
      const isAligned = texts.length === entries.length;
      return Object.fromEntries(
        await Promise.all(
          entries.map(async ([key, text], index) => [key, isAligned ? texts[index] : await this.text(text)]),
        ),
      );
    };
    return Object.fromEntries(
      await Promise.all(Object.entries(details).map(async ([key, value]) => [key, await redact(value)])),
    );
  }

  /** A copy of plain data with every string redacted. */
  async data<T>(value: T): Promise<T> {
    const strings = new Set<string>();
    const json = JSON.stringify(value, (_, item: unknown) => {
      if (typeof item === 'string') strings.add(item);
      return item;
    });
    const { lines = {} } = await this.details({ lines: Object.fromEntries([...strings].entries()) });
    const safe = new Map([...strings].map((text, index) => [text, lines[index]]));
    return JSON.parse(json, (_, item: unknown) => (typeof item === 'string' ? safe.get(item) : item));
  }

  /** Bytes in any encoding. All but what is replaced stays byte for byte. */
  async bytes(bytes: Buffer): Promise<Buffer> {
    const isUtf16 = bytes.length % 2 === 0 && ['fffe', 'feff'].includes(bytes.toString('hex', 0, 2));
    if (!isUtf16) return this.part(bytes, 0);
    const swapped = (buffer: Buffer): Buffer => (bytes[0] === 0xfe ? Buffer.from(buffer).swap16() : buffer);
    const text = swapped(bytes).toString('utf16le');
    const redacted = await this.text(text);
    return redacted === Buffer.from(text).toString() ? bytes : swapped(Buffer.from(redacted, 'utf16le'));
  }

  /** The redacted form of `bytes[from..to]`. What lies around it is scanned too, so that a secret cut in two is still found. */
  async part(bytes: Buffer, from: number, to = bytes.length): Promise<Buffer> {
    const text = bytes.toString('latin1');
    const isWhole = ([start, end]: readonly [number, number]): boolean =>
      !/[\w.]/.test(text[start - 1] ?? '') && !/[\w-]/.test(text[end] ?? '');
    const found: Replacement[] = [
      ...(await findSecrets(text, this.values)).map(([start, end]) => ({ start, end, mark: REDACTED })),
      ...this.paths.flatMap(([path, mark]) =>
        occurrences(text, path)
          .filter(isWhole)
          .map(([start, end]) => ({ start, end, mark })),
      ),
    ];
    const pieces: string[] = [];
    let at = from;
    for (const { start, end, mark } of found.sort((a, b) => a.start - b.start || b.end - a.end)) {
      if (end <= at || start >= to) continue;
      if (start >= at || pieces.length === 0) pieces.push(text.slice(at, Math.max(at, start)), mark);
      at = end;
    }
    return pieces.length === 0
      ? bytes.subarray(from, to)
      : Buffer.from(pieces.join('') + text.slice(at, Math.max(at, to)), 'latin1');
  }
}
