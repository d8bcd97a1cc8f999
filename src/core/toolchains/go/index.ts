import { unique } from '../../util/collections.js';
import { program } from '../common/command.js';
import { hasOption, plainNames, titlePattern } from '../common/filters.js';
import { hasFile, NOTHING, oneSuite } from '../project.js';
import { within } from '../subfolders.js';
import type { Dependency, Manifest, Selection, Toolchain } from '../toolchain.js';
import { language } from './language.js';

function goModule(text: string): Manifest {
  const dependencies: Dependency[] = [];
  let block = '';
  for (const line of text.split('\n')) {
    const [, verb = block, rest = ''] =
      /^\s*(?:(require|replace|exclude|retract|tool|module|go|toolchain)\b)?\s*(.*)/.exec(line) ?? [];
    const [name = '', ...words] = rest
      .replace(/\/\/.*/, '')
      .replaceAll('"', '')
      .trim()
      .split(/\s+/);
    const source = words[words.indexOf('=>') + 1] ?? '';
    if (name === '(' || name === ')') block = name === '(' ? verb : '';
    else if (name && verb === 'require')
      dependencies.push({ name, spec: words[0] ?? '', isIndirect: /\/\/\s*indirect/.test(line) });
    else if (name && verb === 'replace' && source !== name)
      dependencies.push({
        name,
        spec: /^\.{0,2}\//.test(source) ? `file:${source}` : `https://${source}`,
        isIndirect: true,
      });
  }
  return { own: /^module\s+"?([^\s"]+)/m.exec(text)?.[1], dependencies };
}

/** A test's first group is its package. A pattern is split at each slash, so one that has none matches one level. */
function select({ tests, args }: Selection): string[] | undefined {
  const packages = plainNames(tests.map(({ groups }) => groups[0] ?? ''));
  if (!packages || hasOption(args, '-run', '--run', '-args')) return undefined;
  const patterns = tests.map(({ groups, name }) =>
    [...groups.slice(1), name].map((part) => `^${titlePattern(part)}$`).join('/'),
  );
  const options = args.filter(
    (arg, at) => !/^\.(?:\/|$)|\.{3}$/.test(arg) || /^--?(?:coverpkg|C|\w*profile)$/.test(args[at - 1] ?? ''),
  );
  return [...options, '-run', `"${unique(patterns).join('|')}"`, ...packages];
}

export const go: Toolchain = {
  name: 'go',
  languages: [language],
  projectFile: /^go\.mod$/,
  packageFile: /^go\.mod$/,
  runnerFinds: (path) => path.endsWith('_test.go'),
  detect: (project) =>
    project.files.has('go.mod') ? oneSuite('go', 'go test -json -count=1 ./...', 'go test, read as JSON') : NOTHING,
  isSeparate: (outer, folder) => hasFile(within(outer, folder), /_test\.go$/),
  stopsAtSeparate: true,
  runners: [
    {
      name: 'go',
      call: program('go test'),
      select,
      takesNoFiles: true,
      outermost: ({ groups, name, file }) => ({ name: groups[1] ?? name, groups: groups.slice(0, 1), file }),
    },
  ],
  packages: {
    manifest: /(?:^|\/)go\.mod$/,
    read: (_, text) => goModule(text),
    // The indirect requirements are what a lockfile holds elsewhere.
    withoutVersions: (_, text) =>
      text
        .replace(/^(?!.*=>).*\/\/ indirect\r?$|^require \(\r?$|^\)\r?$/gm, '')
        .replace(/ v\d\S*/g, '')
        .replace(/\s+/g, ' '),
    lockfile: /^go\.sum$/,
    alsoRead: /(?:^|\/)go\.work$/,
  },
};
