import { unique } from '../../util/collections.js';
import { shellWord } from '../../util/phrases.js';
import { fileNameOf } from '../../util/source-text.js';
import { program } from '../common/command.js';
import { hasOption, plainNames, titlePattern } from '../common/filters.js';
import { withoutVersionNumbers } from '../common/tables.js';
import { hasFile } from '../project.js';
import { within } from '../subfolders.js';
import type { Dependency, Manifest, Runner, Selection, Toolchain } from '../toolchain.js';
import { detectGo, isPackageList } from './detect.js';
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
  const options = args.filter((arg, at) => !isPackageList(arg, args[at - 1]));
  return [...options, '-run', `"${unique(patterns).join('|')}"`, ...packages];
}

/** Linking is most of a run. Each program is named for its package, so the packages must be known to have different names. */
function linkingTo(args: readonly string[], folder: string): string[] {
  const after = args.indexOf('-run') + 2;
  const packages = after > 1 ? args.slice(after).filter((arg) => !arg.startsWith('-')) : [];
  const names = packages.map((path) => fileNameOf(path.replace(/\/v\d+$/, '')));
  const isKnown = names.length > 0 && unique(names).length === names.length && !names.includes('...');
  // Go leaves out what a debugger needs only from the programs that it throws away.
  const stripped = hasOption(args, '-ldflags') ? [] : ['-ldflags=-s'];
  return isKnown && !hasOption(args, '-o', '-c') ? ['-o', shellWord(`${folder}/`), ...stripped, ...args] : [...args];
}

const runner: Runner = {
  name: 'go',
  call: program('go test'),
  select,
  takesNoFiles: true,
  // Altered code need not satisfy vet, which costs as much as the build. Go's cache of results cannot see a switch.
  forExperiments: (args) => [
    ...(hasOption(args, '-vet') ? [] : ['-vet=off']),
    ...(hasOption(args, '-count') ? [] : ['-count=1']),
    ...args,
  ],
  linkingTo,
  stopsEarly: ['-failfast'],
  outermost: ({ groups, name, file }) => ({ name: groups[1] ?? name, groups: groups.slice(0, 1), file }),
};

export const go: Toolchain = {
  name: 'go',
  languages: [language],
  projectFile: /^go\.mod$/,
  packageFile: /^go\.mod$/,
  runnerFinds: (path) => path.endsWith('_test.go'),
  detect: (project) => detectGo(project, runner),
  isSeparate: (outer, folder) => hasFile(within(outer, folder), /_test\.go$/),
  stopsAtSeparate: true,
  runners: [runner],
  readsItsSources: true,
  packages: {
    manifest: /(?:^|\/)go\.mod$/,
    read: (_, text) => goModule(text),
    lockfile: /^go(?:\.work)?\.sum$/,
    alsoRead: /(?:^|\/)go\.work$/,
  },
  versions: [
    {
      file: /(?:^|\/)go\.(?:mod|work)$/,
      // The indirect requirements are what a lockfile holds elsewhere.
      without: (text) =>
        text
          .replace(/^(?!.*=>).*\/\/ indirect\r?$|^require \(\r?$|^\)\r?$|^(?:go |toolchain go)\d\S*/gm, '')
          .replace(/ v\d\S*/g, '')
          .replace(/\s+/g, ' '),
    },
    { file: /(?:^|\/)\.go-version$/, without: withoutVersionNumbers },
  ],
};
