import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, sep } from 'node:path';
import { expect, test } from 'vitest';

const LAYERS = [
  ['cli', 'index.ts'],
  ['mcp'],
  ['workflows'],
  ['ci', 'consult'],
  ['run', 'sync', 'hooks'],
  ['change'],
  ['store'],
  ['git', 'process'],
  ['guards', 'sources', 'agents'],
  ['render', 'detect', 'secrets'],
  ['gate'],
  ['reports'],
  ['plan'],
  ['model'],
];
const PURE = ['sources', 'agents', 'guards', 'render', 'secrets', 'detect', 'gate', 'reports', 'plan', 'model'];

const files = readdirSync('src', { recursive: true })
  .filter((path) => path.endsWith('.ts'))
  .map((path) => {
    const text = readFileSync(join('src', path), 'utf8');
    return {
      path,
      text,
      folder: path.split(sep)[0],
      imports: [...text.matchAll(/(?:from |import\()'([^']+)'/g)].map((match) => match[1]),
    };
  });
const depthOf = (folder) => LAYERS.findIndex((layer) => layer.includes(folder));
const pathsOf = (matches) => files.filter(matches).map(({ path }) => path);

test('imports point down only', () => {
  expect(pathsOf(({ folder }) => depthOf(folder) < 0)).toEqual([]);
  const upward = files.flatMap(({ path, folder, imports }) =>
    imports
      .filter((name) => name.startsWith('.'))
      .filter((name) => {
        const other = join(dirname(path), name).split(sep)[0];
        return other !== folder && depthOf(other) <= depthOf(folder);
      })
      .map((name) => `${path}: ${name}`),
  );
  expect(upward).toEqual([]);
});

test('the pure layers use no file system, clock or environment', () => {
  const isImpure = ({ text, imports }) =>
    imports.some((name) => /^node:(?!crypto$|buffer$)/.test(name)) ||
    /\bprocess\.\w|Date\.now|new Date|Math\.random|randomBytes/.test(text);
  expect(pathsOf((file) => PURE.includes(file.folder) && isImpure(file))).toEqual([]);
});

test('only git/ and process/ start programs', () => {
  const starters = files.filter(({ imports }) =>
    imports.some((name) => ['node:child_process', 'execa'].includes(name)),
  );
  expect([...new Set(starters.map(({ folder }) => folder))].sort()).toEqual(['git', 'process']);
});
