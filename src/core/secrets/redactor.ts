import type { Details } from '../model/records.js';
import { unique } from '../util/collections.js';
import { findSecrets, occurrences, secretValuesOf } from './find.js';
import { Pieces } from './pieces.js';

export const REDACTED = '[redacted]';

interface Replacement {
  start: number;
  end: number;
  mark: string;
}

/** Bytes are scanned as UTF-16 and as Latin-1. This is how a text looks in the first, and its UTF-8 in the second. */
const byteForms = (text: string): string[] => unique([text, Buffer.from(text).toString('latin1')]);

/** The four ways to read bytes as UTF-16, each with the offset of its first character's low byte. */
function utf16Readings(bytes: Buffer): { text: string; first: number }[] {
  return [0, 1].flatMap((offset) => {
    const pairs = bytes.subarray(offset, bytes.length - ((bytes.length - offset) % 2));
    const bigEndian = { text: Buffer.from(pairs).swap16().toString('utf16le'), first: offset + 1 };
    return [{ text: pairs.toString('utf16le'), first: offset }, bigEndian];
  });
}

function replaced(bytes: Buffer, found: Replacement[], from = 0, to = bytes.length): Buffer {
  const pieces: Buffer[] = [];
  let at = from;
  for (const { start, end, mark } of found.sort((a, b) => a.start - b.start || b.end - a.end)) {
    if (end <= at || start >= to) continue;
    if (start >= at || pieces.length === 0) pieces.push(bytes.subarray(at, start), Buffer.from(mark));
    at = end;
  }
  return Buffer.concat([...pieces, bytes.subarray(at, to)]);
}

/** Replaces secrets, and the paths of this machine, in whatever is about to be stored. */
export class Redactor {
  private readonly values: string[];
  private readonly pieces: Pieces;
  private readonly paths: [path: string, mark: string][];

  constructor(
    private readonly env: Record<string, string | undefined>,
    private readonly places: { home: string; checkouts: readonly string[] },
    private readonly secrets: readonly string[] = [],
  ) {
    this.values = secretValuesOf(env, secrets).flatMap(byteForms);
    this.pieces = new Pieces(this.values);
    const marked = [...places.checkouts.map((path) => [path, '[repo]'] as const), [places.home, '[home]'] as const];
    this.paths = marked
      .filter(([path]) => path.length > 3)
      .flatMap(([path, mark]) => {
        const spellings = [path, JSON.stringify(path).slice(1, -1), encodeURI(path), path.replaceAll('\\', '/')];
        return unique(spellings.flatMap(byteForms)).map((spelling): [string, string] => [spelling, mark]);
      });
  }

  withCheckout(path: string): Redactor {
    return new Redactor(this.env, { ...this.places, checkouts: [path, ...this.places.checkouts] }, this.secrets);
  }

  withSecrets(values: readonly string[]): Redactor {
    return new Redactor(this.env, this.places, [...this.secrets, ...values]);
  }

  async text(text: string): Promise<string> {
    const bytes = Buffer.from(text);
    return replaced(bytes, await this.find(bytes.toString('latin1'))).toString();
  }

  async findsSecretIn(text: string): Promise<boolean> {
    return (await findSecrets(Buffer.from(text).toString('latin1'), this.values, this.pieces)).length > 0;
  }

  async details(details: Details): Promise<Details> {
    const redact = async (value: unknown): Promise<unknown> => {
      if (typeof value === 'string') return this.text(value);
      if (value === undefined) return value;
      // Many short texts, such as a plan's criteria, take one scan.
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

  /**
   * The redacted form of `bytes[from..to]`, in which all else stays byte for byte. The bytes around that range are
   * scanned too, so that a secret which was cut in two is still found.
   */
  async bytes(bytes: Buffer, from = 0, to = bytes.length): Promise<Buffer> {
    let found = await this.find(bytes.toString('latin1'));
    // Output can mix encodings, so none is assumed.
    for (const { text, first } of bytes.includes(0) ? utf16Readings(bytes) : []) {
      const wide = (await this.find(text)).map(({ start, end, mark }) => ({
        start: first + 2 * start,
        end: first + 2 * end - 1,
        mark: [...mark].join('\0'),
      }));
      found = found.concat(wide);
    }
    return replaced(bytes, found, from, to);
  }

  private async find(text: string): Promise<Replacement[]> {
    const isWholePath = ([start, end]: readonly [number, number]): boolean =>
      !/[\w.]/.test(text[start - 1] ?? '') && !/[\w-]/.test(text[end] ?? '');
    return [
      ...(await findSecrets(text, this.values, this.pieces)).map(([start, end]) => ({ start, end, mark: REDACTED })),
      ...this.paths.flatMap(([path, mark]) =>
        occurrences(text, path)
          .filter(isWholePath)
          .map(([start, end]) => ({ start, end, mark })),
      ),
    ];
  }
}
