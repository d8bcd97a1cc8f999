import { existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { installAsTheReadmeSays } from '../support/manual.js';
import { keepRefsInFiles, Sandbox } from '../support/sandbox.js';

keepRefsInFiles();

const { prefix, PATH, output } = installAsTheReadmeSays();
const installed = prefix.path('lib/node_modules/git-fable');

test('the install gives no advice about scripts, and ends with the first steps', () => {
  expect(output).not.toMatch(/script/i);
  expect(output).toContain('Usage: git fable');
});

test('the tarball has the manual and the man page', () => {
  const box = Object.assign(new Sandbox(), { env: { PATH } });
  expect(box.must('git', ['fable', 'help', 'plans']).stdout).toContain('# Write a plan');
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
