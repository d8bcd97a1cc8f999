// JSON, TOML and YAML files as lists of values, so that two versions can be compared whatever their layout.
import { parseToml, tableOf, withoutNumbers } from '../toolchains/common/tables.js';
import { versionsIn } from '../toolchains/table.js';
import { fileNameOf } from '../util/source-text.js';

export const DATA_FILE = /\.(?:jsonc?|toml|ya?ml)$/;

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

export const WORKFLOW =
  /^(?:\.(?:github|gitea|forgejo)\/workflows\/[^/]+|\.gitlab-ci|\.gitlab\/ci\/.+|\.circleci\/config|\.buildkite\/.+|(?:azure|bitbucket)-pipelines|\.travis)\.ya?ml$|^Jenkinsfile$/;

export const isPipelineFile = (path: string): boolean => WORKFLOW.test(path) || path.startsWith('.github/actions/');

/** An action without the version that it is pinned to. */
export const actionOf = (uses: string): string => uses.replace(/^([\w.-]+\/[\w./-]+)@[\w.-]+$/, '$1');

function withoutVersion(path: string, key: string, value: string): string {
  if (isPipelineFile(path)) return key.endsWith('/uses') ? actionOf(value) : value;
  if (/^\.pre-commit-config\.ya?ml$/.test(path)) return /^repos\/\d+\/rev$/.test(key) ? '' : value;
  return versionsIn(path)?.keys?.test(key) ? withoutNumbers(value) : value;
}

/** The fields that only describe a package to people, each after its manifest's name. */
const DESCRIPTIVE =
  /^(?:(?:package|composer)\.json |pyproject\.toml (?:project|tool\/poetry)\/|Cargo\.toml (?:workspace\/)?package\/)(?:description|keywords|categories|classifiers|authors?|contributors|maintainers|license|homepage|repository|documentation|bugs|funding|urls)(?:\/|$)/;

/** One value, table or list of a file, with the path of its key. */
type Entry = [key: string, value: string, ...notes: unknown[]];

/** Their tools allow comments. In any other JSON file, one is an error. */
const TAKES_COMMENTS = /\.jsonc$|(?:^|\/)[jt]sconfig[^/]*\.json$/;

async function jsonEntries(path: string, text: string): Promise<Entry[] | undefined> {
  const entries: Entry[] = [];
  let isValid = true;
  const isLoose = TAKES_COMMENTS.test(path);
  const add = (keys: unknown[], value: string, kind: string): void =>
    void entries.push([keys.join('/'), value, kind, keys.length]);
  (await import('jsonc-parser')).visit(
    text.replace(/^\uFEFF/, ' '),
    {
      onObjectBegin: (_at, _length, _line, _column, pathOf) => add(pathOf(), '', 'table'),
      onArrayBegin: (_at, _length, _line, _column, pathOf) => add(pathOf(), '', 'list'),
      // A number stays as it is written, so that 1.0 is not 1.
      onLiteralValue(value, at, length, _line, _column, pathOf) {
        add(pathOf(), typeof value === 'string' ? value : text.slice(at, at + length), typeof value);
      },
      onError() {
        isValid = false;
      },
    },
    { disallowComments: !isLoose, allowTrailingComma: isLoose },
  );
  // JSON.parse refuses a byte order mark.
  return isValid ? [['', String(text.startsWith('\uFEFF'))], ...entries] : undefined;
}

async function tomlValues(path: string, text: string): Promise<Entry[] | undefined> {
  const entriesOf = (key: string, value: unknown): Entry[] =>
    typeof value === 'object' && !(value instanceof Date)
      ? [
          [key, '', Array.isArray(value)],
          ...Object.entries(tableOf(value)).flatMap(([name, inner]) => entriesOf(key ? `${key}/${name}` : name, inner)),
        ]
      : [[key, typeof value === 'string' ? value : JSON.stringify(value), typeof value]];
  const data = await dataOf(path, text);
  // Reading loses the digits of a long number, the difference of 1 and 1.0, and which number is not finite.
  const words =
    text.match(/"(?:[^"\\\n]|\\.)*"|'[^'\n]*'|#.*|[\d.]{16,}|\d\.0+\b|\d[eE][-+]?\d+|-?\b(?:inf|nan)\b/g) ?? [];
  return data ? [...entriesOf('', data), ['', words.filter((word) => !/^["'#]/.test(word)).join()]] : undefined;
}

/** A template engine or cloud-init reads such a file as text, comments and all. */
const READ_AS_TEXT = /(?<!\$)\{\{|\{%|<%|#@|^#(?:cloud-config|!)/m;

async function yamlEntries(text: string): Promise<Entry[] | undefined> {
  if (READ_AS_TEXT.test(text)) return [['', text]];
  const { parseAllDocuments, isAlias, isMap, isScalar, isSeq } = await import('yaml');
  const entriesOf = (key: string, node: unknown): Entry[] => {
    const below = (name: unknown): string => (key ? `${key}/${name}` : String(name));
    if (isAlias(node)) return [[key, node.source, 'alias']];
    // Quotes matter only on what could be read as something other than text.
    if (isScalar(node)) {
      const value = String(node.value);
      const isText = /^[a-z_/][\w./@ -]*$/i.test(value) && !/^(?:y|n|yes|no|on|off|true|false|null)$/i.test(value);
      return [[key, value, node.tag, node.anchor, !isText && node.type === 'PLAIN']];
    }
    if (!isMap(node) && !isSeq(node)) return [[key, '', null]];
    const inner = isMap(node)
      ? node.items.flatMap((pair) => [...entriesOf('', pair.key), ...entriesOf(below(pair.key), pair.value)])
      : node.items.flatMap((item, at) => entriesOf(below(at), item));
    return [[key, '', isMap(node), node.items.length, node.tag, node.anchor], ...inner];
  };
  const documents = parseAllDocuments(text, { schema: 'failsafe', logLevel: 'silent', prettyErrors: false });
  if (documents.some(({ errors }) => errors.length > 0)) return undefined;
  return documents.flatMap(({ contents, directives }) => [['', directives.toString()], ...entriesOf('', contents)]);
}

/** Its keys and values in their order, without a package's description and the versions of it, its dependencies and its actions. */
export async function dataWithoutVersions(path: string, text: string): Promise<string | undefined> {
  const entries = await (path.endsWith('.toml')
    ? tomlValues(path, text)
    : /\.ya?ml$/.test(path)
      ? yamlEntries(text)
      : jsonEntries(path, text));
  const kept = entries?.filter(([key]) => !DESCRIPTIVE.test(`${fileNameOf(path)} ${key}`));
  return kept && JSON.stringify(kept.map(([key, value, ...notes]) => [key, withoutVersion(path, key, value), notes]));
}
