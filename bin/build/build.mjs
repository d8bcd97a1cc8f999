// Builds dist/. With --docs, also rewrites the pages of docs/ that are generated from the program.
import { spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import commandParts from '../launcher/command-bundles.cjs';
import { licenceNotices } from './licence-notices.mjs';

process.chdir(fileURLToPath(new URL('../..', import.meta.url)));
const require = createRequire(import.meta.url);
const { version } = JSON.parse(readFileSync('package.json', 'utf8'));

// Each of these is a file of its own, so that a command that does not need it does not even parse it.
const LAZY = [
  'execa',
  'file-type',
  'isomorphic-git',
  'isomorphic-git/http/web',
  'tinyglobby',
  'smol-toml',
  'yaml',
  'jsonc-parser',
  'lowlight',
  'web-tree-sitter',
  '@cucumber/gherkin',
  '@secretlint/core',
  '@secretlint/secretlint-rule-preset-recommend',
];

const lazyLibraries = {
  name: 'lazy-libraries',
  setup(bundler) {
    bundler.onResolve({ filter: new RegExp(`^(${LAZY.join('|')})$`) }, ({ path }) => ({
      path: `./lazy/${path}.cjs`,
      external: true,
    }));
    // The gate matches globs synchronously, and seldom, so this one waits behind a function.
    bundler.onResolve({ filter: /^picomatch/ }, () => ({ path: 'picomatch', namespace: 'on-first-call' }));
    bundler.onResolve({ filter: /^\.\/lazy\// }, ({ path }) => ({ path, external: true }));
    bundler.onLoad({ filter: /./, namespace: 'on-first-call' }, () => ({
      contents: "export default (...args) => require('./lazy/picomatch.cjs')(...args);",
    }));
  },
};

// Parts of our own that few commands need.
const PARTS = {
  guards: 'src/core/guards/examine.ts',
  mcp: 'src/mcp/server.ts',
  'schema-compiler': 'src/store/schema-compiler.ts',
  specs: 'src/core/specs/read.ts',
  'agent-kit': 'src/change/agent-kit.ts',
};

const lazyParts = {
  name: 'lazy-parts',
  setup(bundler) {
    bundler.onResolve({ filter: /^\./ }, ({ path, resolveDir, kind }) => {
      const file = kind === 'dynamic-import' && resolve(resolveDir, path.replace(/\.js$/, '.ts'));
      const name = Object.keys(PARTS).find((part) => resolve(PARTS[part]) === file);
      return name && { path: `./${name}.cjs`, external: true };
    });
  },
};

const common = {
  absWorkingDir: process.cwd(),
  bundle: true,
  platform: 'node',
  target: 'node20',
  mainFields: ['module', 'main'],
  alias: { '@secretlint/profiler': './src/core/secrets/no-profiler.ts' },
  // It has native code.
  external: ['koffi'],
  metafile: true,
  legalComments: 'none',
  logLevel: 'warning',
  // import() becomes require(): Node's ES module loader alone takes a third of the time that Node needs to start.
  supported: { 'dynamic-import': false },
};
const commonJs = {
  ...common,
  format: 'cjs',
  define: { PACKAGE_VERSION: JSON.stringify(version), 'import.meta.url': 'importMeta.url' },
  banner: {
    js: "'use strict';const importMeta = { get url() { return require('node:url').pathToFileURL(__filename).href; } };",
  },
};

rmSync('dist', { recursive: true, force: true });
const results = await Promise.all([
  build({
    ...commonJs,
    entryPoints: ['src/cli/bare-check.ts'],
    outfile: 'dist/check.cjs',
    plugins: [lazyLibraries, lazyParts],
    minify: true,
  }),
  ...Object.entries(commandParts).map(([name, { adder }]) =>
    build({
      ...commonJs,
      stdin: {
        contents: `import { ${adder} } from './commands/${name}.ts'; import { runPart } from './parse.ts'; runPart(${adder});`,
        resolveDir: 'src/cli',
      },
      outfile: `dist/cli-${name}.cjs`,
      plugins: [lazyLibraries, lazyParts],
      minify: true,
    }),
  ),
  ...Object.entries(PARTS).map(([name, file]) =>
    build({
      ...commonJs,
      entryPoints: [file],
      outfile: `dist/${name}.cjs`,
      plugins: [lazyLibraries],
      minifyWhitespace: true,
    }),
  ),
  build({ ...commonJs, entryPoints: ['src/process/sandbox/supervisor.ts'], outfile: 'dist/supervisor.cjs' }),
  build({ ...commonJs, entryPoints: ['src/process/cache-folder.ts'], outfile: 'dist/cache-folder.cjs' }),
  build({ ...commonJs, entryPoints: [require.resolve('picomatch/posix.js')], outfile: 'dist/lazy/picomatch.cjs' }),
  build({
    ...commonJs,
    entryPoints: ['src/cli/main.ts'],
    outfile: 'dist/cli.cjs',
    plugins: [lazyLibraries, lazyParts],
    minifyWhitespace: true,
    minifySyntax: true,
  }),
  build({
    ...common,
    format: 'esm',
    entryPoints: ['src/index.ts'],
    outfile: 'dist/index.js',
    plugins: [lazyLibraries],
    banner: { js: "import { createRequire } from 'node:module';\nconst require = createRequire(import.meta.url);" },
  }),
  ...LAZY.map((name) =>
    build({
      ...commonJs,
      // The ES module of web-tree-sitter cannot be bundled as CommonJS.
      stdin: {
        contents: name === 'web-tree-sitter' ? `module.exports = require('${name}');` : `export * from '${name}';`,
        resolveDir: '.',
      },
      outfile: `dist/lazy/${name}.cjs`,
      minifyWhitespace: true,
    }),
  ),
  build({
    ...commonJs,
    entryPoints: ['bin/build/reference.ts'],
    outfile: 'dist/reference.cjs',
    plugins: [lazyLibraries, lazyParts],
  }),
]);

const reference = require('../../dist/reference.cjs');
rmSync('dist/reference.cjs');
mkdirSync('dist/man');
writeFileSync('dist/man/git-fable.1', reference.manPage());
const generated = {
  'docs/commands.md': reference.commandReference(),
  'docs/config.schema.json': reference.configJsonSchema(),
};
for (const [path, text] of Object.entries(generated)) {
  if (process.argv.includes('--docs')) writeFileSync(path, text);
  else if (process.argv.includes('--check-docs') && readFileSync(path, 'utf8') !== text) {
    console.error(`${path} is out of date. Next: npm run docs`);
    process.exit(1);
  }
}

const grammars = [
  ['runtime', 'node_modules/web-tree-sitter/web-tree-sitter.wasm'],
  ...reference.GRAMMARS.map((name) => [name, `node_modules/@vscode/tree-sitter-wasm/wasm/tree-sitter-${name}.wasm`]),
];
mkdirSync('dist/grammars');
for (const [name, file] of grammars) writeFileSync(`dist/grammars/${name}.wasm`, readFileSync(file));

const inputs = [
  ...results.flatMap(({ metafile }) => Object.keys(metafile.inputs)),
  ...grammars.map(([, file]) => file),
];
writeFileSync('dist/THIRD-PARTY-LICENSES.txt', licenceNotices(inputs));

// This checks the types as it writes the library's declarations. Before 20.10, Node cannot start bin/tsc, which has no extension.
process.exitCode =
  spawnSync(process.execPath, ['node_modules/typescript/lib/tsc.js'], { stdio: 'inherit' }).status ?? 1;
