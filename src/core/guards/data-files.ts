// JSON, TOML and YAML files as rows of data, so that two versions can be compared whatever their layout.
import { parseToml, tableOf, withoutNumbers } from '../toolchains/common/tables.js';
import { ecosystemOf } from '../toolchains/table.js';
import { WORKFLOW } from './pipelines.js';

export const DATA_FILE = /\.(?:json|toml|ya?ml)$/;

/** Undefined for a file that does not parse. */
export async function dataOf(path: string, text: string): Promise<unknown> {
  try {
    if (path.endsWith('.json')) return JSON.parse(text);
    if (path.endsWith('.toml')) return await parseToml(text);
    // Every value stays text, so that 1.10 is not 1.1.
    return (await import('yaml')).parse(text, { schema: 'failsafe', logLevel: 'error', prettyErrors: false });
  } catch {
    return undefined;
  }
}

export const isPipelineFile = (path: string): boolean => WORKFLOW.test(path) || path.startsWith('.github/actions/');

/** An action without the version that it is pinned to. */
export const actionOf = (uses: string): string => uses.replace(/^([\w.-]+\/[\w./-]+)@[\w.-]+$/, '$1');

function withoutVersion(path: string, key: string, value: string): string {
  if (isPipelineFile(path)) return key.endsWith('/uses') ? actionOf(value) : value;
  if (/^\.pre-commit-config\.ya?ml$/.test(path)) return /^repos\/\d+\/rev$/.test(key) ? '' : value;
  const isVersion =
    ecosystemOf(path)?.versionKeys?.test(key) || (path === 'pnpm-workspace.yaml' && /^catalogs?\//.test(key));
  return isVersion || (key === 'version' && /(?:^|\/)(?:jsr|deno|lerna|composer)\.json$/.test(path))
    ? withoutNumbers(value)
    : value;
}

/** What reading loses: whether a YAML value is text, the digits of a long number, and the difference of 1 and 1.0. */
async function lostInReading(path: string, text: string): Promise<unknown> {
  if (/\.(?:json|toml)$/.test(path))
    return (
      text.match(/"(?:[^"\\\n]|\\.)*"|'[^'\n]*'|#.*|[\d.]{16,}|\d\.0+\b/g)?.filter((word) => /^[\d.]/.test(word)) ?? []
    );
  const typed = (await import('yaml')).parse(text, { version: '1.1', logLevel: 'silent' });
  return JSON.stringify(typed, (_, value) => (typeof value === 'object' ? value : typeof value));
}

/** Its keys and values in their order, without the versions of the project, its dependencies and its actions. */
export async function dataWithoutVersions(path: string, text: string): Promise<string | undefined> {
  const rows = (key: string, value: unknown): unknown => {
    if (typeof value === 'string') return withoutVersion(path, key, value);
    if (typeof value !== 'object' || value === null || value instanceof Date) return value;
    const entries = Object.entries(tableOf(value)).map(([name, inner]) => [
      name,
      rows(key ? `${key}/${name}` : name, inner),
    ]);
    return { isList: Array.isArray(value), entries };
  };
  const data = await dataOf(path, text);
  try {
    return data === undefined ? undefined : JSON.stringify([rows('', data), await lostInReading(path, text)]);
  } catch (error) {
    // Anchors can make a value that holds itself, or one that is too large.
    if (error instanceof RangeError || error instanceof TypeError || error instanceof ReferenceError) return undefined;
    throw error;
  }
}
