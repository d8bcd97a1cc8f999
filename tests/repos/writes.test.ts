import { readdirSync, statSync, symlinkSync } from 'node:fs';
import { dirname } from 'node:path';
import { describe, expect, test } from 'vitest';
import { BIN, Sandbox } from '../support/sandbox.js';
import { provable, verify } from '../support/suites.js';

function linked(box, path, target) {
  if (box.has(path)) box.remove(path);
  box.in(dirname(path));
  symlinkSync(target, box.path(path));
  return box;
}

describe('a link in the checkout', () => {
  test.each([
    ['.fable/out/proof.html', 'file', ['report', '--format', 'html']],
    ['.fable/out/.gitignore', 'file', ['report']],
    ['.fable/out', '.', ['report']],
    ['dist', '.', ['report', '-o', 'dist/report.md']],
    ['.fable/.gitignore', 'absent', ['init']],
    ['.fable/config.json', 'file', ['init', '--force']],
    ['.fable/out/config.before-init.json', 'file', ['init', '--force']],
    ['.fable/map.json', 'absent', ['map', 'AC-1', '--test', 'x']],
    ['AGENTS.md', 'file', ['agent', 'install', 'generic']],
    ['.githooks', '.', ['hooks', 'install']],
    ['page.html', 'file', ['ci', '--page', 'page.html']],
    ['runs.bundle', 'absent', ['ci', '--save', 'runs.bundle']],
  ])('%s to an outside %s is not followed by %j', (path, target, args) => {
    const outside = new Sandbox().write({ file: '{}' });
    const box = provable();
    box.git('config', 'core.hooksPath', '.githooks');
    const { code, stderr } = linked(box, path, outside.path(target)).fable(...args);
    expect([code, readdirSync(outside.dir), outside.read('file')]).toEqual([2, ['file'], '{}']);
    expect(stderr).toContain(path);
  });

  test('does not lead an artifact into a source file, nor instructions into .git', () => {
    const box = Sandbox.change();
    const id = box.prove();
    expect(linked(box, 'out.txt', 'app.txt').fable('show', id, '-o', 'out.txt').stderr).toContain('out.txt is a link');
    expect(linked(box, 'AGENTS.md', '.git/config').fable('agent', 'install', 'generic').code).toBe(2);
    expect(box.git('status', '--porcelain', '-uno')).toBe('');
  });

  test('to another file of the project is kept, as is the mode of that file', () => {
    const box = linked(Sandbox.adopted({ files: { 'docs/rules.md': '#!rules\n' } }), 'AGENTS.md', 'docs/rules.md');
    box.ok('agent', 'install', 'generic');
    expect(box.read('docs/rules.md')).toMatch(/^#!rules\n.*git fable/s);
    expect(statSync(box.path('docs/rules.md')).mode & 0o777).toBe(0o755);
  });

  test.each([
    ['.fable/out/r.tap', '.fable/out/r.tap', 'r.tap'],
    ['results/r.tap', 'results', '.'],
  ])('does not lead the report %s out of the workspace', (report, link, target) => {
    const outside = new Sandbox().write({ 'r.tap': 'precious' });
    const command = `mkdir -p results; ./run-tests > ${report}`;
    const box = provable({ config: { checks: { unit: { type: 'test', command, reports: [report] } } } });
    linked(box, link, outside.path(target)).git('add', '-f', link);
    box.commit();
    if (link.startsWith('.fable/')) box.ok('approve', 'policy', '--reason', 'The link is meant');
    expect([verify(box).allowed, outside.read('r.tap')]).toEqual([true, 'precious']);
  });

  test('that is committed makes no folder outside the workspace', () => {
    const outside = new Sandbox();
    const box = linked(provable(), '.fable/out', outside.path('made')).commit();
    expect([box.fable('verify').code, readdirSync(outside.dir)]).toEqual([2, []]);
  });
});

test('a write that fails leaves the file as it was', () => {
  const rules = 'A rule of this project.\n'.repeat(200);
  const box = Sandbox.adopted({ files: { 'AGENTS.md': rules } });
  const limited = ['-c', 'trap "" XFSZ; ulimit -f 1; exec "$@"', 'sh', process.execPath, BIN];
  expect(box.run('sh', [...limited, 'agent', 'install', 'generic']).code).toBe(2);
  expect([box.read('AGENTS.md'), box.git('status', '--porcelain')]).toEqual([rules, '']);
});

describe.runIf(process.platform === 'linux')('on Linux', () => {
  test.each(['verify', 'check --json', 'report -o -', '--help'])('%s exits with 2 if its output is lost', (words) => {
    const box = provable();
    if (words !== 'verify') verify(box);
    const { code, stderr } = box.run('sh', ['-c', `git-fable ${words} >/dev/full`]);
    expect([code, box.check().allowed]).toEqual([2, true]);
    expect(stderr).toContain('free some disk space');
  });

  test('a run is recorded although its progress cannot be shown', () => {
    expect(provable().run('sh', ['-c', 'git-fable verify --verbose 2>/dev/full']).code).toBe(0);
  });

  test('a folder that cannot be made is no cause to hang', () => {
    const box = provable();
    box.env = { GIT_FABLE_CACHE: '/proc/none/cache' };
    expect([verify(box).allowed, box.fable('report', '-o', '/proc/none/report.md').code]).toEqual([true, 2]);
  });
});

test.each(['tag', 'branch'])('a %s with the name of the store is not the store', (kind) => {
  const box = provable();
  box.git(kind, 'refs/fable/evidence');
  expect(box.json('fsck')).toMatchObject({ ok: true, records: 0 });
  expect(verify(box).allowed).toBe(true);
});
