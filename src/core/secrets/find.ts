import { listedBytesIn } from './byte-lists.js';
import { isPublic, isPublicAt, isSecretName, SECRET_WORD } from './names.js';
import { Pieces, type Range } from './pieces.js';

/** What secretlint's preset leaves out. The first group that matches is the secret. */
const OWN_RULES = [
  new RegExp(`${SECRET_WORD}\\\\?["']?[ \\t]{0,3}[:=][ \\t]{0,3}\\\\?["']([^"'\\\\\\s]{8,500})`, 'gid'),
  new RegExp(`${SECRET_WORD}: \\x1b\\[\\d{1,2}m["']([^"'\\s]{8,500})`, 'gid'),
  /(?:TOKEN|SECRET|PASSWORD|API_KEY|SSHPASS|_PASS|_PWD)=(?:"(?!\$)([^"\n]{6,500})|'([^'\n]{6,500})|([^\s"'$\\<]{6,500}))/dg,
  / (?:-u|--user) [^\s:]{1,100}:([^\s$"']{6,500})/dg,
  /\bsshpass -p ?["']?([^\s$"']{4,500})/dg,
  // Unquoted, it needs a digit and no call: `token = readToken()` is code.
  new RegExp(
    `(?:${SECRET_WORD}[ \\t]{0,3}[:=][ \\t]{0,3}|--${SECRET_WORD} )(?=[^\\s"'&]{0,500}\\d)([\\w+/=.~!@#%^*-]{8,500})(?![\\w(])`,
    'gid',
  ),
  /\b(?:Authorization["']?: ?["']?(?:Basic|token)|Bearer) ([\w+/=.~-]{12,4000})/dgi,
  /\b(eyJ[\w-]{8,2000}\.eyJ[\w-]{8,4000}\.[\w-]{8,2000})/dg,
  /\b([rs]k_live_\w{16,200}|glpat-[\w-]{20,200}|AIza[\w-]{35})/dg,
  /:\/\/[^\s/:@]{0,200}:([^\s/@]{3,500})@/dg,
  // Also a key that is cut off, or has something in front of each line, as in a diff.
  /(-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----(?:(?!-----END )[\w+/=\s\\:,"'#>|.-]){0,20000}(?:-----END [A-Z ]{0,40}-----)?)/dg,
];

/** A variable with such a name can still be a switch, a count, or where the secret is kept. */
function isPlainValue(name: string, value: string): boolean {
  if (value.length < 6 || /^(?:disabled|enabled|default)$/i.test(value) || name.startsWith('GIT_CONFIG_')) return true;
  if (/^\d{1,7}$/.test(value)) return !/pass|pwd|secret/i.test(name);
  return (
    /^(?:~?\/|\w:\\)/.test(value) && (/_(?:FILE|PATH|DIR|CREDENTIALS|SIGNING_KEY)$/i.test(name) || value.includes('.'))
  );
}

/** The part of a value's base64 that is the same whatever stands around it, at each of the three offsets. */
function base64Cores(value: string): string[] {
  const cores = [0, 1, 2].map((skip) => {
    const bytes = Buffer.from(value).subarray(skip);
    return bytes.subarray(0, bytes.length - (bytes.length % 3)).toString('base64');
  });
  return cores.filter((core) => core.length >= 8);
}

const XML_ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;', "'": '&apos;' };

/** The values of secret-looking variables and some others, in the spellings that output and reports give them. */
export function secretValuesOf(env: Record<string, string | undefined>, others: readonly string[] = []): string[] {
  const values = Object.entries(env).flatMap(([name, value = '']) =>
    isSecretName(name) && !isPublic(name, value) && !isPlainValue(name, value) ? [value] : [],
  );
  const spellings = [...values, ...others].flatMap((value) => [
    value,
    JSON.stringify(value).slice(1, -1),
    encodeURIComponent(Buffer.from(value).toString()),
    value.replace(/[\\#]/g, '\\$&'),
    ...[/[&<]/g, /[&<>]/g, /[&<"]/g, /[&<>"]/g, /[&<>"']/g].map((special) =>
      value.replace(special, (character) => XML_ENTITIES[character] ?? ''),
    ),
    Buffer.from(value).toString('base64').replace(/=+$/, ''),
    ...base64Cores(value),
    ...value.split(/\r?\n/).filter((line) => line.length >= 16),
  ]);
  return [...new Set(spellings)];
}

/** What secretlint's preset finds, and by which of its rules. */
export async function presetSecrets(content: string): Promise<{ range: Range; rule: string }[]> {
  // Every rule of the preset needs a long word or a URL, and loading it takes longer than a short run does.
  if (!/[\w+/-]{16}|:\/\//.test(content)) return [];
  const [{ lintSource }, { rules }] = await Promise.all([
    import('@secretlint/core'),
    import('@secretlint/secretlint-rule-preset-recommend'),
  ]);
  // Without the preset's filter: output must not be able to switch the scan off with a comment.
  const scanners = rules
    .filter(({ meta }) => meta.type === 'scanner')
    .map((rule) => ({ id: rule.meta.id, rule, options: { enableIDScanRule: true } }));
  const { messages } = await lintSource({
    source: { content, filePath: 'output.txt', ext: '.txt', contentType: 'text' },
    options: {
      config: { rules: scanners } as Parameters<typeof lintSource>[0]['options']['config'],
      maskSecrets: true,
      noPhysicFilePath: true,
    },
  });
  // Some rules' ranges stop short of the secret's end.
  return messages.map(({ range: [start, end], ruleId }) => ({
    range: [start, end + (/^[\w+/=-]*/.exec(content.slice(end, end + 500))?.[0].length ?? 0)],
    rule: ruleId,
  }));
}

export function occurrences(text: string, needle: string): Range[] {
  const ranges: Range[] = [];
  for (let at = text.indexOf(needle); at >= 0; at = text.indexOf(needle, at + needle.length))
    ranges.push([at, at + needle.length]);
  return ranges;
}

/** Where the secrets in a text are. The ranges may overlap. */
export async function findSecrets(text: string, values: readonly string[], pieces = new Pieces([])): Promise<Range[]> {
  // The rules want a word boundary before a key, and a letter of another script must count as one.
  const masked = text.replace(/[\x80-\uffff]/g, '\x80');
  const own = OWN_RULES.flatMap((rule) =>
    Array.from(masked.matchAll(rule), (match) => match.indices?.slice(1).find(Boolean) ?? ([0, 0] as const)),
  );
  const preset = (await presetSecrets(masked)).map(({ range }) => range);
  const found = [...own, ...preset].filter(([start, end]) => !isPublicAt(masked, start, end));
  // What a rule finds whole in one place may be abbreviated in another.
  const tokens = found.map(([start, end]) => text.slice(start, end)).filter((token) => /^[\w+/=.-]{20,}$/.test(token));
  return [
    ...found,
    ...values.flatMap((value) => occurrences(text, value)),
    ...pieces.in(text),
    ...listedBytesIn(text, pieces),
    ...new Pieces(tokens).in(text),
  ];
}
