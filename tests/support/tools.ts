import { spawnSync } from 'node:child_process';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';

/** Whether a real tool is missing, so that its tests are skipped. With FABLE_REQUIRE_TOOLS they run, and fail. */
export function lacks(command) {
  return !process.env.FABLE_REQUIRE_TOOLS && spawnSync(command, { shell: true }).status !== 0;
}

/** The packages that only the toolchain tests need. `npm run test:toolchains` installs them. */
export const PACKAGES = resolve('tests/toolchains/packages/node_modules');

const links = (folder, names) =>
  names.map((name) => `ln -s "${folder}/${name}" node_modules && ln -s "${folder}/.bin/${name}" node_modules/.bin`);

/** A setup in place of an install, which would need a registry. */
export const LINK_PACKAGES = [
  'mkdir -p node_modules/.bin',
  ...links(resolve('node_modules'), ['vitest', 'tape']),
  ...links(PACKAGES, ['jest', 'mocha']),
].join(' && ');

export const GO_ENV = { GOCACHE: join(tmpdir(), 'fable-test-go-cache'), GOTOOLCHAIN: 'local', GOFLAGS: '-vet=off' };
