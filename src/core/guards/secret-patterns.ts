import { presetSecrets } from '../secrets/find.js';
import { isPublicAt } from '../secrets/names.js';

export interface Candidate {
  start: number;
  value: string;
  /** What it is, as in "a GitHub token". */
  kind: string;
  /** Only its name and its randomness say that it is a secret. */
  isGuess: boolean;
}

/** Formats that the library misses in part or altogether. Group 1 is the secret. */
const FORMATS: [string, RegExp][] = [
  ['an AWS access key id', /\b((?:AKIA|ASIA)[A-Z0-9]{16})\b/dg],
  ['a GitHub token', /\b(gh[pousr]_[A-Za-z0-9]{30,255}|github_pat_\w{22,255})/dg],
  ['a GitLab token', /\b(glpat-[\w-]{20,200})/dg],
  ['a Slack token', /\b(xox[abeprs]-[\w-]{10,200})/dg],
  ['a Stripe key', /\b([rs]k_live_\w{16,200})/dg],
  ['a Google API key', /\b(AIza[\w-]{35})/dg],
  ['an API key', /\b(sk-(?:ant|proj)-[\w-]{32,300})/dg],
  // The header by itself is only the name of a format, unless it has a line to itself as in a key file.
  [
    'a private key',
    /(-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----(?:(?:[\s"'+,]|\\[rn]|[\w-]+: .*\n){1,200}[A-Za-z0-9+/]{16,}|(?<=^[ \t]*-----BEGIN[A-Z ]+-----)(?=\r?$)))/dgm,
  ],
];

const NAME =
  '(?:secret|(?<!(?:page|next|continuation|csrf|cursor|sync)_?)token|passw(?:or)?d|_pass|sshpass|passphrase|credentials?|(?:api|access|private|signing|secret|encryption|auth)[_-]?key)';
const QUOTED = String.raw`["'\x60]([^"'\x60\s]{16,500})["'\x60]`;
const BARE = String.raw`([\w+/=~!@#%^*-]{16,500})(?![\w.(])`;
const guess = (kind: string, pattern: string): [string, RegExp] => [kind, new RegExp(pattern, 'dgim')];

const GUESSES = [
  // An assignment, perhaps with a type, wrapped, or as the default of a variable of the environment.
  guess(
    'a credential',
    String.raw`${NAME}["']?\]?(?:: ?(?:&?str|string)| string)?[ \t]{0,3}(?::=|=>|[:=]|\|\||\?\?)\s{0,20}${QUOTED}`,
  ),
  guess('a credential', String.raw`(?:getenv|environ\.get)\(["']\w{0,60}${NAME}["'], ?${QUOTED}`),
  guess('a credential', String.raw`(?:${NAME}(?:=|: |>)|^ENV \w{0,60}${NAME} |\bBearer )${BARE}`),
  guess('a password in a URL', String.raw`:\/\/[^\s/:@]{1,200}:([^\s/@]{8,500})@(?!localhost|127\.|[\w.-]*example\.)`),
];

/** In bits per character. */
function entropyOf(value: string): number {
  const counts = new Map<string, number>();
  for (const character of value) counts.set(character, (counts.get(character) ?? 0) + 1);
  return [...counts.values()].reduce((sum, count) => sum - (count / value.length) * Math.log2(count / value.length), 0);
}

/** Words, paths, references and names of variables are not random, however many different letters they have. */
function looksRandom(value: string): boolean {
  if (/^(?:\$|%|<|\{\{|\.{0,2}\/[a-z]+\/|\w+:\/\/|arn:|sha\d+-)|\$\{|\{\w*\}|\(.*\)$/.test(value)) return false;
  // Nearly all of a name is in words of three letters or more. In a random value few letters fall that way.
  const inWords = (value.match(/[A-Z]?[a-z]{3,}|(?<![A-Za-z\d])[A-Z]{2,}(?![A-Za-z\d])|[_./:@-]/g) ?? []).join(
    '',
  ).length;
  const isWords =
    inWords >= value.length * 0.8 &&
    (/[_./:@-]|[a-z][A-Z]/.test(value) || !/\d/.test(value)) &&
    (value.match(/\d/g)?.length ?? 0) < 3;
  return !isWords && entropyOf(value) >= (value.length < 16 ? 2.8 : 3);
}

/** Whether a value says that it is not real. */
export function isPlaceholder(value: string): boolean {
  return /example|placeholder|changeme|redacted|your[_-]|[_-]here\b|x{8}|\*{4}|\.{3}/i.test(value);
}

/** A looser form of the same, for documentation, whose keys are usually made up. */
export function looksMadeUp(value: string): boolean {
  const body = value.replace(/^-----.*?-----/, '');
  return /12345|abcde|00000|fake|dummy|sample/i.test(body) || entropyOf(body) < 3;
}

export async function candidatesIn(text: string): Promise<Candidate[]> {
  const matches = (patterns: [string, RegExp][], isGuess: boolean): Candidate[] =>
    patterns.flatMap(([kind, pattern]) =>
      Array.from(text.matchAll(pattern), ({ 1: value = '', indices }) => ({
        start: indices?.[1]?.[0] ?? 0,
        value,
        kind,
        isGuess,
      })),
    );
  // Its rules for URLs take any password for a real one, and its rule for keys any block between two headers.
  const fromPreset = (await presetSecrets(text))
    .filter(({ rule }) => !/basicauth|database|privatekey/.test(rule))
    .map(({ range: [start, end], rule }) => ({
      start,
      value: text.slice(start, end),
      kind: `a secret (${rule.replace(/.*rule-/, '')})`,
      isGuess: false,
    }));
  return [
    ...matches(FORMATS, false),
    ...fromPreset,
    ...matches(GUESSES, true).filter(({ value }) => looksRandom(value)),
  ].filter(({ start, value }) => !isPublicAt(text, start, start + value.length));
}
