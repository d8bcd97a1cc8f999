import { cpSync, readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { Sandbox, scratchFolder } from './sandbox.js';

export const blocksOf = (page) =>
  Array.from(readFileSync(page, 'utf8').matchAll(/^```(\w*)\n(.*?)^```$/gms), ([, kind, text]) => ({ kind, text }));

const withoutIds = (text) => text.replace(/\b[0-9a-f]{7}\b/g, 'xxxxxxx');

/** Does what a page's example shows. A command must succeed, or print what the page says that it prints. */
export function follow(box, { kind, text }) {
  if (kind === 'js') {
    const [, path, code] = /^\/\/ (\S+)\n(.*)/s.exec(text);
    box.write({ [path]: code });
  } else if (kind === 'diff') box.must('git', ['apply', '--unidiff-zero'], { input: text });
  else if (kind === 'sh') for (const line of text.trim().split('\n')) box.must('sh', ['-c', line]);
  else if (kind === 'console')
    for (const [, command, shown] of text.matchAll(/^\$ (.*)\n((?:(?!\$ ).*\n)*)/gm))
      expect(withoutIds(box.run('sh', ['-c', command]).stdout)).toBe(withoutIds(shown));
  else throw new Error(`No test runs an example of the kind "${kind}".`);
}

/** The guide's shop, before it has git fable. */
export function shop() {
  const box = new Sandbox().write({ 'package.json': '{"type": "module", "scripts": {"test": "node --test"}}' });
  box.git('init', '-q');
  for (const block of blocksOf('docs/guide.md').filter(({ kind }) => kind === 'js')) follow(box, block);
  return { box, remote: box.commit().addRemote() };
}

/** Runs the README's first command, with a prefix of its own. */
export function installAsTheReadmeSays() {
  const prefix = new Sandbox(scratchFolder('prefix'));
  const PATH = `${prefix.path('bin')}:${process.env.PATH}`;
  // The copy's scripts do nothing, because a build would replace dist/ under the other tests.
  const copy = new Sandbox(scratchFolder('package'));
  const manifest = JSON.parse(readFileSync('package.json', 'utf8'));
  for (const name of Object.keys(manifest.scripts)) manifest.scripts[name] = 'true';
  for (const entry of [
    'bin',
    'dist',
    'docs',
    'hooks',
    'README.md',
    'CHANGELOG.md',
    'LICENSE',
    'node_modules/koffi',
    'node_modules/@koromix',
  ])
    cpSync(entry, copy.path(entry), { recursive: true });
  copy.write({ 'package.json': JSON.stringify(manifest) });
  copy.env = { PATH, npm_config_prefix: prefix.dir, npm_config_offline: 'true', npm_config_engine_strict: 'true' };
  return { prefix, PATH, output: copy.must('sh', ['-c', blocksOf('README.md')[0].text]).all };
}
