import { OUT_DIR } from '../../model/paths.js';
import { unique } from '../../util/collections.js';
import { shellWord } from '../../util/phrases.js';
import { at, entriesAt, parseToml, textAt } from '../common/tables.js';
import { assignment, type Entry } from '../entries/entry.js';
import { logicalLines } from '../entries/recipes.js';
import { hasFile, type Project } from '../project.js';

/** The lines of a key's value, in a section. */
type Settings = (section: string, key: string) => string[];

const MOST_DEPTH = 10;
const plainKey = (key: string): string => key.replaceAll('_', '');

function iniSettings(text: string): Settings {
  const values = new Map<string, string[]>();
  let [section, lines]: [string, string[]] = ['', []];
  for (const line of logicalLines(text.replace(/^[ \t]*[#;].*\r?\n?/gm, '').replace(/ #.*/g, ''))) {
    const [, key, value = ''] = /^([\w.-]+)\s*[=:]\s*(.*)/.exec(line) ?? [];
    if (line.startsWith('[')) section = line.slice(1, line.indexOf(']')).replace('tox:tox', 'tox');
    else if (key) {
      lines = [value];
      values.set(`${section} ${plainKey(key)}`, lines);
    } else lines.push(line);
  }
  return (name, key) => (values.get(`${name} ${plainKey(key)}`) ?? []).map((line) => line.trim()).filter(Boolean);
}

/** The same from TOML, where a command is a list of words. */
function tomlSettings(root: unknown): Settings {
  const wordOf = (word: unknown): string => {
    if (typeof word === 'string') return word.includes('{') ? word : shellWord(word);
    return textAt(word, 'replace') === 'posargs'
      ? [at(word, 'default') ?? []].flat().map(wordOf).join(' ')
      : '{unknown}';
  };
  return (section, key) => {
    const path = `${section === 'testenv' ? 'env_run_base/' : ''}${key}`;
    if (key === 'set_env')
      return entriesAt(root, path).map(([name, value]) => `${name}=${typeof value === 'string' ? value : '{unknown}'}`);
    const items: unknown[] = [at(root, path) ?? []].flat();
    return items.map((item) =>
      Array.isArray(item) ? item.map(wordOf).join(' ') : typeof item === 'string' ? item : '{unknown}',
    );
  };
}

async function settingsOf({ read }: Project): Promise<[source: string, Settings][]> {
  const [own, table] = await Promise.all(
    ['tox.toml', 'pyproject.toml'].map((name) => parseToml(read(name)).catch(() => ({}))),
  );
  return [
    ['tox.ini', iniSettings(read('tox.ini'))],
    ['setup.cfg', iniSettings(read('setup.cfg'))],
    ['pyproject.toml', iniSettings(textAt(table, 'tool/tox/legacy_tox_ini') ?? '')],
    ['pyproject.toml', tomlSettings(at(table, 'tool/tox'))],
    ['tox.toml', tomlSettings(own)],
  ];
}

const MOST_ENVIRONMENTS = 500;

function withoutBraces(name: string): string[] {
  const [braces, list = ''] = /\{([^{}]*)\}/.exec(name) ?? [];
  if (!braces) return [name];
  return list
    .split(',')
    .slice(-6)
    .flatMap((each) => withoutBraces(name.replace(braces, each.trim())))
    .slice(-MOST_ENVIRONMENTS);
}

/** The factors of each environment that tests with the newest versions, under CPython. A list ends with its newest. */
function environmentsOf(settings: Settings): Set<string>[] {
  const all = (
    settings('tox', 'env_list')
      .join(',')
      .match(/(?:[^\s,{}]|\{[^{}]*\}){1,100}/g) ?? []
  )
    .flatMap((name) => (name.split('{').length > 6 ? [] : withoutBraces(name)))
    .filter((name) => /^(?:py)?3[\d.]*(?:-|$)|^py(?:-|$)/.test(name) && !/main|master|dev|lint|min|low/.test(name))
    .map((name) => name.split('-'));
  const versionsOf = (factors: string[] = []): string => factors.filter((factor) => /\d/.test(factor)).join();
  const newest = all.filter((factors) => versionsOf(factors) === versionsOf(all.at(-1)));
  return (newest.length > 0 ? newest : [[]]).map((factors) => new Set(['py', ...factors]));
}

function holds(condition: string, factors: ReadonlySet<string>): boolean {
  const braces = /\{([^{}]*)\}/.exec(condition);
  if (braces) return (braces[1] ?? '').split(',').some((each) => holds(condition.replace(braces[0], each), factors));
  const isMet = (factor: string): boolean => factors.has(factor.replace('!', '')) !== factor.startsWith('!');
  return condition.split(',').some((each) => each.trim().split('-').every(isMet));
}

const PLACES: [RegExp, string][] = [
  [/^(?:toxinidir|toxroot)$/, '$PWD'],
  [/^(?:envpython|basepython)$/, 'python'],
  [/^(?:env(?:tmp|log)?dir|(?:tox)?workdir|tempdir)$/, `$PWD/${OUT_DIR}`],
  [/^envname$/, 'py'],
  [/^\/$/, '/'],
];

export async function toxEntry(project: Project): Promise<Entry | undefined> {
  const [source, settings] =
    (await settingsOf(project)).find(([, each]) => each('testenv', 'commands').length > 0) ?? [];
  if (!source || !settings) return undefined;
  const entries = environmentsOf(settings).map((factors) => entryOf(project, settings, factors));
  const all = (key: 'lines' | 'installs' | 'variables'): string[] =>
    unique(entries.flatMap((entry) => entry[key] ?? []));
  const isExact = entries.every((entry) => entry.isExact && entry.variables.length === all('variables').length);
  const variables = entries.at(-1)?.variables ?? [];
  return { source, whole: 'tox -e py', lines: all('lines'), isExact, variables, installs: all('installs') };
}

function entryOf(project: Project, settings: Settings, factors: ReadonlySet<string>): Omit<Entry, 'source' | 'whole'> {
  const own = new Map<string, string>();
  let isExact = true;
  const valueOfHole = (hole: string, depth: number): string => {
    const [kind = '', first = '', ...rest] = hole.split(':');
    const [, section, key = ''] = /^\[(.+)\](.+)/.exec(hole) ?? [];
    if (section && depth < MOST_DEPTH) return linesOf(key, section, depth + 1).join('\n');
    if (kind === 'posargs') return [first, ...rest].join(':');
    // The installed package stands for its source.
    if (plainKey(hole) === 'envsitepackagesdir') return hasFile(project, /^src\/.*\.py$/) ? '$PWD/src' : '$PWD';
    if (kind === 'tty') return rest.join(':');
    // These are the shell's braces, which the next round must leave alone.
    if (kind === 'env')
      return own.get(first)?.replace(/[{}]/g, (sign) => (sign === '{' ? '«' : '»')) ?? `$«${first}:-${rest.join(':')}»`;
    const place = hole === ':' ? hole : PLACES.find(([name]) => name.test(plainKey(hole)))?.[1];
    isExact &&= place !== undefined;
    return place ?? '';
  };
  const linesOf = (key: string, section = 'testenv', depth = 0): string[] =>
    settings(section, key).flatMap((written) => {
      const [, condition, rest] = /^(!?\w[\w.!{},-]*):\s+(.*)/.exec(written) ?? [];
      if (condition && !holds(condition, factors)) return [];
      let line = (rest ?? written).replace(/\{env_?bin_?dir\}\//g, '').replace(/ \[\]$/, '');
      for (let round = 0; round < MOST_DEPTH && /\{[^{}]*\}/.test(line); round++)
        line = line.replace(/\{([^{}]*)\}/g, (_, hole: string) => valueOfHole(hole, depth));
      if (depth === 0) line = line.replace(/«|»/g, (sign) => (sign === '«' ? '{' : '}'));
      return line.split('\n').filter((each) => each.trim() !== '');
    });

  for (const line of linesOf('set_env')) {
    const [, name, value = ''] = /^(\w+)\s*=\s*(.*)/.exec(line) ?? [];
    if (name) own.set(name, value);
    else isExact = false;
  }
  // A folder that the project lacks only keeps its source off Python's path.
  const enter = linesOf('change_dir')
    .map((folder) => folder.replace(/^\$PWD\/?|\/$/g, ''))
    .flatMap((folder) =>
      [...project.files].some((file) => file.startsWith(`${folder}/`)) ? [`cd ${folder} && `] : [],
    );
  const lines = ['commands_pre', 'commands', 'commands_post']
    .flatMap((key) => linesOf(key))
    .flatMap((line) => (line.startsWith('-') ? [] : [enter + line]));
  const extras = linesOf('extras').flatMap((line) => line.split(/[\s,]+/));
  const installs = [
    ...linesOf('deps').map((line) => line.replace('$PWD/', '').replace(/^-([rce])\s*/, '-$1 ')),
    ...(extras.length > 0 ? [`-e .[${extras.join(',')}]`] : []),
    ...linesOf('dependency_groups').map((name) => `--group ${name}`),
  ];
  const variables = [...own].flatMap(([name, value]) =>
    name.startsWith('COVERAGE_') ? [] : [assignment(name, value)],
  );
  return { lines, isExact, variables, installs };
}
