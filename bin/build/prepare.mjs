// npm runs this before it packs the project and after it installs in a clone, perhaps without the dev dependencies that the build needs.
// It is not the script `prepare`, because npm would then tell everyone who installs the tarball to allow it.
import { execSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';

const jsonAt = (path) => (existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')) : {});
const locked = jsonAt('package-lock.json').packages;
const isInstalled = (name) =>
  jsonAt(`node_modules/${name}/package.json`).version === locked[`node_modules/${name}`]?.version;

if (!Object.keys({ ...locked[''].dependencies, ...locked[''].devDependencies }).every(isInstalled)) {
  // With npm's settings for the outer command passed on, this one would be global or a dry run too.
  const env = Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^npm_config_(global|prefix|location|dry_run)$/i.test(name)),
  );
  // Only the test runner asks for a newer Node than the product does.
  const flags = '--include=dev --include=optional --engine-strict=false --ignore-scripts --no-audit --no-fund';
  execSync(`npm ci ${flags}`, { env, stdio: ['ignore', 2, 2] });
}
await import('./build.mjs');
