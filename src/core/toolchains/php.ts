import { OUT_DIR } from '../model/paths.js';
import { program } from './common/command.js';
import { anyOf, hasOption, titlePattern } from './common/filters.js';
import { entriesAt, textAt } from './common/tables.js';
import { hasFile, NOTHING, oneSuite } from './project.js';
import type { Toolchain } from './toolchain.js';

const REPORT = `${OUT_DIR}/phpunit.xml`;
const SETTINGS = /^phpunit(?:\.dist)?\.xml(?:\.dist)?$/;

export const php: Toolchain = {
  name: 'php',
  languages: [
    {
      files: /\.php$/,
      parsing: {
        grammars: { php: /./ },
        comments: ['comment'],
        literals: ['string', 'encapsed_string', 'heredoc', 'nowdoc'],
        tests: `
          ((method_declaration name: (_) @name) @test (#match? @name "^test"))
          ((method_declaration attributes: (_) @marks name: (_) @name) @test (#match? @marks "Test]"))`,
      },
      skips: /\bmarkTest(?:Skipped|Incomplete)(?=\()/g,
      assertions: /(?<=->|::)(?:assert[A-Z]\w*|expectException\w*)\(/g,
    },
  ],
  projectFile: /^composer\.json$/,
  runnerFinds: (path) => path.endsWith('Test.php'),
  detect(project) {
    const isRequired = project.read('composer.json').includes('"phpunit/phpunit"');
    const hasSettings = hasFile(project, SETTINGS);
    if (!isRequired && !hasSettings) return NOTHING;
    const command = `${isRequired ? 'vendor/bin/' : ''}phpunit --log-junit ${REPORT}${hasSettings ? '' : ' tests'}`;
    const setup = project.files.has('composer.json') ? 'composer install --no-interaction' : undefined;
    return { ...oneSuite('phpunit', command, 'PHPUnit, read as JUnit', REPORT), setup };
  },
  isSeparate: (outer, folder) =>
    outer.files.has(`${folder}/phpunit.xml`) || outer.files.has(`${folder}/phpunit.xml.dist`),
  runners: [
    {
      name: 'phpunit',
      call: program('phpunit'),
      select: ({ tests, args }) =>
        hasOption(args, '--filter')
          ? undefined
          : [
              '--filter',
              `"/::${anyOf(tests.map(({ name }) => titlePattern(name.replace(/ with data set.*/s, ''))))}/"`,
              ...args,
            ],
    },
  ],
  settings: [
    {
      name: 'phpunit',
      command: /\bphpunit\b/,
      files: SETTINGS,
      keys: '',
      freeForm: [SETTINGS, /<(testsuites|groups)>[\s\S]*?<\/\1>/g],
    },
  ],
  packages: {
    manifest: /(?:^|\/)composer\.json$/,
    read(_, text) {
      const root: unknown = JSON.parse(text);
      // A name with no slash is PHP itself, or one of its extensions.
      const entries = ['require', 'require-dev']
        .flatMap((key) => entriesAt(root, key))
        .filter(([name]) => name.includes('/'));
      return { own: textAt(root, 'name'), dependencies: entries.map(([name, spec]) => ({ name, spec: String(spec) })) };
    },
    lockfile: /^composer\.lock$/,
  },
  versions: [{ file: /(?:^|\/)composer\.json$/, keys: /^version$|^(?:require(?:-dev)?|config\/platform)\// }],
};
