// A program that was written against a release must keep working. tests/fixtures/releases/ has what each release offered.
// Never edit those files. For a new release, FABLE_RECORD_RELEASE=<version> writes a new one.
import { mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { beforeAll, describe, expect, test, vi } from 'vitest';
import * as library from '../../dist/index.js';
import { createProgram } from '../../src/cli/program.js';
import { commandsOf, configKeys, jsonFields, mcpTools } from '../support/public-surface.js';
import { Sandbox } from '../support/sandbox.js';

const FOLDER = 'tests/fixtures/releases';
let today = {};

beforeAll(async () => {
  vi.stubGlobal('PACKAGE_VERSION', '0');
  const { bin, exports } = JSON.parse(readFileSync('package.json', 'utf8'));
  today = {
    commands: commandsOf(createProgram()),
    config: configKeys(),
    mcp: await mcpTools(),
    json: await jsonFields(),
    package: [...Object.keys(bin), ...Object.keys(exports)],
    exports: Object.entries(library).map(([name, value]) => `${name}: ${typeof value}`),
  };
  const version = process.env.FABLE_RECORD_RELEASE;
  if (version)
    writeFileSync(`${FOLDER}/${version}.json`, `${JSON.stringify({ ...today, types: exportedTypes() }, null, 1)}\n`, {
      flag: 'wx',
    });
});

function exportedTypes() {
  const index = readFileSync('src/index.ts', 'utf8');
  const whole = [...index.matchAll(/export type \* from '\.(.*)\.js'/g)].map(([, file]) =>
    readFileSync(`src${file}.ts`, 'utf8'),
  );
  return [
    ...[...index.matchAll(/export type \{(.*?)\}/gs)].flatMap(([, names]) => names.match(/\w+/g)),
    ...index.match(/(?<=[{,]\s+type )\w+/g),
    ...whole.flatMap((text) => text.match(/(?<=^export (?:type|interface) )\w+/gm)),
  ].sort();
}

describe.each(readdirSync(FOLDER))('all that %s lists is still there', (file) => {
  const { types, ...released } = JSON.parse(readFileSync(`${FOLDER}/${file}`, 'utf8'));

  test.each(Object.keys(released))('%s', (part) => {
    // An argument may become optional, or take several values.
    const narrower = (row) =>
      / argument \d/.test(row) ? row.replace(/(?<=argument \d).*/, ' <>') : row.replace(/: \w+$/, '');
    const present = new Set(today[part].flatMap((row) => [row, narrower(row)]));
    expect(released[part].filter((row) => !present.has(row))).toEqual([]);
  });

  test('types', () => {
    const user = new Sandbox().write({ 'use.mts': `export type { ${types} } from 'git-fable';` });
    mkdirSync(user.path('node_modules'));
    symlinkSync(resolve('.'), user.path('node_modules/git-fable'));
    const flags = [
      '--noEmit',
      '--module',
      'nodenext',
      '--types',
      'node',
      '--typeRoots',
      resolve('node_modules/@types'),
    ];
    const tsc = user.run(process.execPath, [resolve('node_modules/typescript/bin/tsc'), ...flags, 'use.mts']);
    expect(tsc).toMatchObject({ code: 0, all: '' });
  });
});
