// Every test file gets a HOME, a git config and a PATH of its own, in this process and in all that it starts.

import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import { afterAll, inject } from 'vitest';

const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'fable-test-')));
const home = join(scratch, 'home');
mkdirSync(join(home, 'bin'), { recursive: true });
// Without git's sample hooks, which every repository would get a copy of.
mkdirSync(join(home, 'template/hooks'), { recursive: true });
mkdirSync(join(home, 'template/info'));
writeFileSync(join(home, 'template/info/exclude'), '');
// The test files share their bytecode, so that each does not compile the program again.
mkdirSync(join(home, '.cache/git-fable'), { recursive: true });
symlinkSync(inject('bytecodeFolder'), join(home, '.cache/git-fable/bytecode'));
symlinkSync(resolve('bin/git-fable.cjs'), join(home, 'bin/git-fable'));
writeFileSync(
  join(home, '.gitconfig'),
  '[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n[protocol "file"]\nallow = always\n[maintenance]\nauto = false\n',
);

const outside = { ...process.env };
const inherited =
  /^(GIT_|GITHUB_|GITLAB_|GH_|CI_|CARGO_|CONDA_|VIRTUAL_ENV$|BROWSER$|XDG_|npm_|NODE_EXTRA_CA_CERTS$|NODE_OPTIONS$|NO_COLOR$|FORCE_COLOR$|CI$)/;
for (const name of Object.keys(process.env)) if (inherited.test(name)) delete process.env[name];
Object.assign(process.env, {
  // rustup would look for its compilers in the new HOME.
  RUSTUP_HOME: process.env.RUSTUP_HOME ?? join(homedir(), '.rustup'),
  FABLE_TEST_SCRATCH: scratch,
  HOME: home,
  PATH: join(home, 'bin') + delimiter + process.env.PATH,
  GIT_CONFIG_NOSYSTEM: '1',
  GIT_DEFAULT_REF_FORMAT: process.env.FABLE_REF_FORMAT ?? 'files',
  GIT_TEMPLATE_DIR: join(home, 'template'),
  // The plugins that this machine happens to have would double the time that pytest takes to start.
  PYTEST_DISABLE_PLUGIN_AUTOLOAD: '1',
  no_proxy: '127.0.0.1',
  GIT_CEILING_DIRECTORIES: scratch,
});

afterAll(() => {
  // The next test file runs in the same process.
  for (const name of Object.keys(process.env)) delete process.env[name];
  Object.assign(process.env, outside);
  rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
});
