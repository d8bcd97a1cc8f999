import { readdirSync, readFileSync } from 'node:fs';
import { posix } from 'node:path';
import { expect, test } from 'vitest';

/** A folder may import only from the rows below its own. */
const LAYERS = [
  ['cli', 'index.ts'],
  ['mcp'],
  ['workflows'],
  ['ci', 'consult'],
  ['run', 'sync', 'hooks'],
  ['change'],
  ['store'],
  ['git'],
  ['process'],
  ['core/guards', 'core/experiments', 'core/specs', 'core/agents'],
  ['core/analysis'],
  ['core/render', 'core/toolchains', 'core/secrets', 'core/sharing'],
  ['core/gate'],
  ['core/test-reports'],
  ['core/plan', 'core/config'],
  ['core/model'],
  ['core/util'],
];
const GATE_ENTRY = 'core/gate/index.ts';

const files = readdirSync('src', { recursive: true })
  .map((path) => path.replaceAll('\\', '/'))
  .filter((path) => path.endsWith('.ts'))
  .map((path) => {
    const text = readFileSync(`src/${path}`, 'utf8');
    const names = [...text.matchAll(/(?:from |import\()'([^']+)'/g)].map((match) => match[1]);
    return {
      path,
      text,
      packages: names.filter((name) => !name.startsWith('.')),
      imports: names
        .filter((name) => name.startsWith('.'))
        .map((name) => posix.join(posix.dirname(path), name).replace(/\.js$/, '.ts')),
    };
  });
const folderOf = (path) => /^(?:core\/)?[^/]+/.exec(path)[0];
const depthOf = (path) => LAYERS.findIndex((layer) => layer.includes(folderOf(path)));
const pathsWhere = (matches) => files.filter(matches).map(({ path }) => path);
const importsWhere = (matches) =>
  files.flatMap(({ path, imports }) => imports.filter((to) => matches(path, to)).map((to) => `${path} imports ${to}`));

test('imports point down only', () => {
  expect(pathsWhere(({ path }) => depthOf(path) < 0)).toEqual([]);
  expect(importsWhere((from, to) => folderOf(from) !== folderOf(to) && depthOf(to) <= depthOf(from))).toEqual([]);
});

test('nothing imports past the entry point of the gate', () => {
  expect(importsWhere((_, to) => to === GATE_ENTRY)).not.toEqual([]);
  expect(
    importsWhere((from, to) => folderOf(from) !== 'core/gate' && folderOf(to) === 'core/gate' && to !== GATE_ENTRY),
  ).toEqual([]);
});

test('there is no import cycle, not even one of types', () => {
  const importsOf = new Map(files.map(({ path, imports }) => [path, imports]));
  const [done, cycles] = [new Set(), []];
  const visit = (path, trail) => {
    if (trail.includes(path)) cycles.push([...trail.slice(trail.indexOf(path)), path].join(' > '));
    else if (!done.has(path)) {
      for (const next of importsOf.get(path)) visit(next, [...trail, path]);
      done.add(path);
    }
  };
  for (const { path } of files) visit(path, []);
  expect(cycles).toEqual([]);
});

test('core/ uses no file system, clock or environment', () => {
  const isImpure = ({ text, packages }) =>
    packages.some((name) => /^node:(?!crypto$|buffer$|util$)/.test(name)) ||
    /\bprocess\.\w|Date\.now|new Date\(\)|performance\.now|Math\.random|randomBytes|randomUUID/.test(text);
  expect(pathsWhere((file) => file.path.startsWith('core/') && isImpure(file))).toEqual([]);
});

test('only git/ and process/ start programs', () => {
  const starters = pathsWhere(({ packages }) =>
    packages.some((name) => ['node:child_process', 'execa'].includes(name)),
  );
  expect([...new Set(starters.map(folderOf))].sort()).toEqual(['git', 'process']);
});

test('only the runner starts a check', () => {
  expect(pathsWhere(({ text }) => /\bexecute(?:Check|Capture)\(/.test(text) && !/function execute/.test(text))).toEqual(
    ['run/jobs.ts'],
  );
  expect(pathsWhere(({ text }) => /\.execute\(/.test(text))).toEqual(['run/needs/builds.ts']);
  expect(pathsWhere(({ text }) => text.includes('new Builds('))).toEqual(['run/runner.ts']);
});

test('every file of workflows/ is in a group of --help, and is a command that an entry point calls', () => {
  const program = readFileSync('src/cli/program.ts', 'utf8');
  const groups = [...program.matchAll(/commandsGroup\('(\w+):'\)/g)].map(([, name]) => name.toLowerCase());
  expect(readdirSync('src/workflows').sort()).toEqual(groups.sort());
  const called = files.filter(({ path }) => depthOf(path) < 2).flatMap(({ imports }) => imports);
  expect(pathsWhere(({ path }) => folderOf(path) === 'workflows' && !called.includes(path))).toEqual([]);
});
