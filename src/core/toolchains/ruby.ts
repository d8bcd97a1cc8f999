import { OUT_DIR } from '../model/paths.js';
import { program } from './common/command.js';
import { fileArguments } from './common/filters.js';
import { namedBy, withoutVersionNumbers } from './common/tables.js';
import { hasFile, NOTHING, oneSuite } from './project.js';
import type { Toolchain } from './toolchain.js';

const REPORT = `${OUT_DIR}/rspec.json`;

export const ruby: Toolchain = {
  name: 'ruby',
  languages: [
    {
      files: /\.rb$/,
      parsing: {
        grammars: { ruby: /./ },
        comments: ['comment'],
        literals: ['string', 'regex', 'heredoc_body'],
        tests: `
          ((call method: (_) @word arguments: (argument_list . (string) @name)) @test
            (#match? @word "^[xf]?(it|specify|describe|context|test)$"))
          ((method name: (_) @name) @test (#match? @name "^test_"))`,
      },
      skips:
        /(?<=^[ \t]*)(?:[xf](?:it|specify|describe|context)(?=[ (])|(?:skip|pending)(?=[ \t]*(?:\r?$|[("]|if\b|unless\b)))/gm,
      assertions: /\bexpect(?:\(| ?\{)|\bis_expected\b|\.should\b|(?<![\w.])(?:assert|refute)\w*\(?/g,
      importsOf: (code) =>
        Array.from(
          code.matchAll(/\brequire(_relative)?[ (]+["']([^"'\n]+)/g),
          ([, isRelative, name]) => `${isRelative ? './' : ''}${name}`,
        ),
      conditionalSkip: /^(?:skip|pending).* (?:if|unless) (?!true\b|false\b)/,
    },
  ],
  projectFile: /^(?:Gemfile|\.rspec)$/,
  runnerFinds: (path) => /_(?:spec|test)\.rb$/.test(path),
  detect(project) {
    if (!hasFile(project, /^spec\/.*_spec\.rb$/)) return NOTHING;
    const isBundled = project.files.has('Gemfile');
    const command = `${isBundled ? 'bundle exec ' : ''}rspec --format progress --format json --out ${REPORT}`;
    return {
      ...oneSuite('rspec', command, 'RSpec, read as JSON', REPORT),
      setup: isBundled ? 'bundle install' : undefined,
    };
  },
  isSeparate: (outer, folder) => outer.files.has(`${folder}/Gemfile`),
  runners: [
    {
      name: 'rspec',
      call: program('rspec'),
      select: ({ tests, options }) => fileArguments(tests)?.concat(options),
      searches: () => ['spec/**/*_spec.rb'],
    },
  ],
  settings: [
    {
      name: 'rspec',
      command: /\brspec\b/,
      files: /^\.rspec$/,
      keys: '',
      freeForm: [/^\.rspec$/, /(?:--(?:tag|(?:exclude-)?pattern|example|dry-run|failure-exit-code))\b.*/g],
    },
  ],
  packages: {
    manifest: /(?:^|\/)Gemfile$|\.gemspec$/,
    read: (_, text) => namedBy(text, /^[ \t]*(?:gem|\w+\.add_\w*dependency)[ (]+["']([\w.-]+)/gm),
    lockfile: /^Gemfile\.lock$/,
  },
  versions: [
    {
      file: /(?:^|\/)Gemfile$|\.gemspec$/,
      without: (text) =>
        text.replace(/^[ \t]*(?:gem|ruby|\w+\.(?:add_\w*dependency|\w*version))\b.*/gm, (line) =>
          line.replace(/,? *(["'])[~<>=! ]*\d[\w.]*\1/g, ''),
        ),
    },
    { file: /(?:^|\/)\.ruby-version$/, without: withoutVersionNumbers },
  ],
};
