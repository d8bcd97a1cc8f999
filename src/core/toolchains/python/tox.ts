import { OUT_DIR } from '../../model/paths.js';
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
  for (const line of logicalLines(text).map((each) => each.replace(/(?:^\s*[#;]| #).*/, ''))) {
    const [, key, value = ''] = /^([\w.-]+)\s*[=:]\s*(.*)/.exec(line) ?? [];
    if (line.startsWith('[')) section = line.trim().slice(1, -1).replace('tox:tox', 'tox');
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

/** The factors of the newest environment that tests under CPython. Each list in braces ends with its newest. */
function factorsOf(settings: Settings): Set<string> {
  const names = settings('tox', 'env_list')
    .join(',')
    .replace(/\{([^{}]*)\}/g, (_, list: string) => {
      const all = list.split(',').map((each) => each.trim());
      return all.includes('')
        ? ''
        : (all.findLast((each) => !/main|master|dev|py\d*$|^py/.test(each)) ?? all.at(-1) ?? '');
    })
    .split(/[\s,]+/)
    .filter((name) => /^(?:py)?3[\d.]*(?:-|$)|^py(?:-|$)/.test(name) && !/main|master|dev|lint|min|low/.test(name));
  return new Set(['py', ...(names.at(-1)?.split('-') ?? [])]);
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
  const factors = factorsOf(settings);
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
    if (kind === 'env') return own.get(first) ?? (rest.length > 0 ? rest.join(':') : `$${first}`);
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
  const lines = [...linesOf('commands_pre'), ...linesOf('commands')].flatMap((line) =>
    line.startsWith('-') ? [] : [enter + line],
  );
  const extras = linesOf('extras').flatMap((line) => line.split(/[\s,]+/));
  const installs = [
    ...linesOf('deps').map((line) => line.replace('$PWD/', '').replace(/^-([rce])\s*/, '-$1 ')),
    ...(extras.length > 0 ? [`-e .[${extras.join(',')}]`] : []),
    ...linesOf('dependency_groups').map((name) => `--group ${name}`),
  ];
  const variables = [...own].flatMap(([name, value]) =>
    name.startsWith('COVERAGE_') ? [] : [assignment(name, value)],
  );
  return { source, whole: 'tox -e py', lines, isExact, variables, installs };
}
