// Runners abbreviate long values, as in 'Zk39fLq0Xw7T...s2Lm5Nd1Vy6', and mark where two values differ.
export type Range = readonly [start: number, end: number];

const SHORTEST = 8;
/** A shorter piece that reads like a word, such as "localhost", is all over a run's output. */
const SHORTEST_WORDS = 16;
const WORDS = /^(?:[^A-Za-z\d]|[A-Z]?[a-z]+(?![A-Za-z\d])|[A-Z]+(?![A-Za-z\d])|\d{1,5}(?![A-Za-z\d]))*$/;
/** A piece never holds these, so that a report stays well formed without it. */
const QUOTING = /["'\\\r\n]/;
/** Nor does it hold brackets if its secret is a document, whose syntax a report may share. */
const SYNTAX = /["'\\<>{}[\]\r\n]/;
const DOCUMENT = /":|<\//;

const BUCKETS = 1 << 20;
/** The last eight characters decide it, so it rolls along a text. */
const rolled = (hash: number, code: number): number => (hash << 4) ^ code;
const bucketOf = (hash: number): number => Math.imul(hash, 0x9e3779b1) >>> 12;

/** Finds the long pieces of some secrets in a text, in time that follows the text's length alone. */
export class Pieces {
  private readonly windows = new Set<string>();
  private readonly buckets: Uint8Array;

  constructor(secrets: readonly string[]) {
    const stretches = secrets
      .flatMap((secret) => secret.split(DOCUMENT.test(secret) ? SYNTAX : QUOTING))
      .filter(({ length }) => length >= SHORTEST);
    this.buckets = new Uint8Array(stretches.length > 0 ? BUCKETS : 0);
    for (const stretch of stretches) {
      for (let [at, hash] = [0, 0]; at < stretch.length; at++) {
        hash = rolled(hash, stretch.charCodeAt(at) & 0xf);
        if (at + 1 < SHORTEST) continue;
        this.buckets[bucketOf(hash)] = 1;
        this.windows.add(stretch.slice(at + 1 - SHORTEST, at + 1));
      }
    }
  }

  get isEmpty(): boolean {
    return this.windows.size === 0;
  }

  in(text: string): Range[] {
    const runs: [number, number][] = [];
    for (let at = 0, hash = 0; at < text.length && !this.isEmpty; at++) {
      hash = rolled(hash, text.charCodeAt(at) & 0xf);
      const start = at + 1 - SHORTEST;
      if (start < 0 || !this.buckets[bucketOf(hash)] || !this.windows.has(text.slice(start, at + 1))) continue;
      const last = runs.at(-1);
      if (last?.[1] === at) last[1]++;
      else runs.push([start, at + 1]);
    }
    return runs.filter(([start, end]) => {
      const isCutOff =
        /(?:\.\.\.|…|\xe2\x80\xa6)$/.test(text.slice(Math.max(0, start - 3), start)) ||
        /^(?:\.\.\.|…|\xe2\x80\xa6)/.test(text.slice(end, end + 3));
      return end - start >= SHORTEST_WORDS || isCutOff || !WORDS.test(text.slice(start, end));
    });
  }
}
