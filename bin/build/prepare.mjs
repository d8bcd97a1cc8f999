// `npm install -g <git URL>` runs this without the dev dependencies that the build needs.
import { execSync } from 'node:child_process';
import { existsSync } from 'node:fs';

if (!existsSync('node_modules/esbuild')) {
  // With npm's settings for the global install passed on, this one would go there too.
  const env = Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^npm_config_(global|prefix|location)$/i.test(name)),
  );
  execSync('npm ci --include=dev --ignore-scripts --no-audit --no-fund', { env, stdio: ['ignore', 2, 2] });
}
await import('./build.mjs');
