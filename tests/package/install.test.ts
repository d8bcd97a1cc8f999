import { cpSync, existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { keepRefsInFiles, Sandbox, scratchFolder } from '../support/sandbox.js';

keepRefsInFiles();

const prefix = new Sandbox(scratchFolder('prefix'));
const installed = prefix.path('lib/node_modules/git-fable');

beforeAll(() => {
  // Packed from a copy without scripts: `prepare` would rebuild dist/ under the other tests.
  const copy = new Sandbox(scratchFolder('package'));
  const { scripts: _, ...manifest } = JSON.parse(readFileSync('package.json', 'utf8'));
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
  const tarball = copy
    .write({ 'package.json': JSON.stringify(manifest) })
    .must('npm', ['pack', '--silent'])
    .stdout.trim();
  prefix.must('npm', [
    'install',
    '--global',
    '--offline',
    '--engine-strict',
    '--prefix',
    prefix.dir,
    copy.path(tarball),
  ]);
}, 120_000);

test("the README's commands work from the packed tarball", () => {
  const box = new Sandbox().write({
    'package.json': '{"scripts": {"test": "node --test"}}',
    'login.js': 'module.exports = 2;',
  });
  box.git('init', '-q');
  const remote = box.commit().addRemote();
  box.env = { PATH: `${prefix.path('bin')}:${process.env.PATH}` };
  const work = `echo 'module.exports = 1;' > login.js
    echo "require('node:test')('logs in', () => require('assert').equal(require('./login.js'), 1));" > login.test.js`;
  const script = /```sh\n(.*?)```/s.exec(readFileSync('README.md', 'utf8'))[1].replace(/^# fix the bug.*/m, work);
  expect(box.must('sh', ['-ec', `command -v git-fable\n${script}`]).stdout).toMatch(
    new RegExp(`^${prefix.dir}.*\nPASS\n`, 's'),
  );
  expect(remote.check('--commit', 'main')).toMatchObject({ verdict: 'PASS', change_kind: 'tested' });
  expect(box.must('git', ['fable', 'help', 'plans']).stdout).toContain('# Plans');
  expect(readFileSync(join(installed, 'dist/man/git-fable.1'), 'utf8')).toContain('add\\-evidence');
});

test('the library runs, reads without git, and has types', () => {
  const box = Sandbox.change();
  const user = new Sandbox();
  symlinkSync(prefix.path('lib/node_modules'), user.path('node_modules'));
  user.write({
    'use.mjs': `import { addEvidence, check, FableError, show } from 'git-fable';
      const cwd = process.argv[2];
      const { id } = await addEvidence({ cwd, criteria: ['AC-1'], type: 'test', command: ['cat', 'app.txt'] });
      console.log((await check({ cwd })).verdict, await check({ cwd, commit: 'nope' }).catch((error) => error instanceof FableError));
      process.env.PATH = '';
      console.log(String((await show({ cwd, id, reader: 'isomorphic-git' })).artifact.bytes));`,
    'use.mts': `import { check, type Verdict } from 'git-fable';
      export const verdict: Verdict = await check({ staged: true });
      // @ts-expect-error
      await check({ staged: 'yes' });`,
  });
  expect(user.must(process.execPath, ['use.mjs', box.dir]).stdout).toBe('PASS true\nfixed\n\n');
  const flags = [
    '--noEmit',
    '--strict',
    '--module',
    'nodenext',
    '--types',
    'node',
    '--typeRoots',
    resolve('node_modules/@types'),
  ];
  expect(user.run(process.execPath, [resolve('node_modules/typescript/bin/tsc'), ...flags, 'use.mts'])).toMatchObject({
    code: 0,
    all: '',
  });
});

test('every link in the manual leads somewhere', () => {
  const anchorsOf = (file) =>
    readFileSync(file, 'utf8')
      .match(/(?<=^#+ ).*/gm)
      .map((title) =>
        title
          .toLowerCase()
          .replace(/[^\w -]/g, '')
          .replaceAll(' ', '-'),
      );
  const pages = [
    'README.md',
    'CHANGELOG.md',
    ...readdirSync('docs')
      .filter((name) => name.endsWith('.md'))
      .map((name) => `docs/${name}`),
  ];
  const broken = pages.flatMap((page) =>
    [...readFileSync(page, 'utf8').matchAll(/\]\((?!https:)([^)#]*)#?([^)]*)\)/g)].flatMap(([link, file, anchor]) => {
      const target = file ? join(dirname(page), file) : page;
      return existsSync(target) && (!anchor || anchorsOf(target).includes(anchor)) ? [] : [`${page}: ${link}`];
    }),
  );
  expect(broken).toEqual([]);
});

test("secretlint's profiler, whose cost grows with the square of the scans, is not in the package", () => {
  expect(readFileSync(join(installed, 'dist/lazy/@secretlint/core.cjs'), 'utf8')).not.toContain('PerformanceObserver');
});
