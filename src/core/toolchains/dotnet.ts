import { OUT_DIR } from '../model/paths.js';
import { shellWord } from '../util/phrases.js';
import { program } from './common/command.js';
import { hasOption, plainNames } from './common/filters.js';
import { namedBy } from './common/tables.js';
import { NOTHING, oneSuite, type Project } from './project.js';
import type { Toolchain } from './toolchain.js';

const RESULTS = `${OUT_DIR}/trx`;
const PROJECT = /\.[cf]sproj$/;

const isTestProject = (path: string, { read }: Project): boolean =>
  PROJECT.test(path) && /xunit|[nt]unit|MSTest|Microsoft\.NET\.Test\.Sdk|IsTestProject>true/i.test(read(path));

export const dotnet: Toolchain = {
  name: 'dotnet',
  languages: [
    {
      files: /\.cs$/,
      parsing: {
        grammars: { 'c-sharp': /./ },
        comments: ['comment'],
        literals: ['string_literal', 'verbatim_string_literal', 'raw_string_literal', 'character_literal'],
        tests: `((method_declaration (attribute_list (attribute name: (_) @mark)) name: (_) @name) @test
          (#match? @mark "^(Fact|Theory|Test|TestCase|TestMethod)$"))`,
      },
      skips: /\bSkip(?= ?= ?")|\[(?:Ignore|Explicit)\b|\bAssert\.(?:Ignore|Inconclusive|Skip)(?=\()/g,
      assertions: /\b\w*Assert\.\w+(?:<[^()\n]{0,200}>)?\(|\.Should\w*\(/g,
    },
  ],
  projectFile: /\.slnx?$|\.[cf]sproj$/,
  runnerFinds: (path) => /Tests?\.[cf]s$/.test(path),
  detect(project) {
    const files = [...project.files];
    const own = files.filter((file) => !file.includes('/'));
    const solution = files.some((file) => isTestProject(file, project))
      ? own.find((file) => /\.slnx?$/.test(file))
      : undefined;
    const target = solution ?? own.find((file) => isTestProject(file, project));
    // xUnit has a report of its own on that platform, and every other framework has Microsoft's.
    const usesXunit = files.some((file) => PROJECT.test(file) && /xunit/i.test(project.read(file)));
    const args = /"runner"\s*:\s*"Microsoft\.Testing\.Platform"/i.test(project.read('global.json'))
      ? `--${solution ? 'solution' : 'project'} ${shellWord(target ?? '')} --report-${usesXunit ? 'xunit-' : ''}trx`
      : `${shellWord(target ?? '')} --logger trx`;
    const command = `dotnet test ${args} --results-directory ${RESULTS}`;
    return target ? oneSuite('dotnet', command, 'dotnet test, read as TRX', `${RESULTS}/*.trx`) : NOTHING;
  },
  isSeparate: (outer) => ![...outer.files].some((file) => /^[^/]+\.slnx?$/.test(file)),
  stopsAtSeparate: true,
  runners: [
    {
      name: 'dotnet',
      exitCodeFor: () => undefined,
      call: program('dotnet test'),
      takesNoFiles: true,
      select({ tests, args }) {
        const names = hasOption(args, '--filter', '--report-xunit-trx')
          ? undefined
          : plainNames(tests.map(({ name }) => name.replace(/\(.*/s, '')));
        return names && ['--filter', `"${names.map((name) => `FullyQualifiedName~${name}`).join('|')}"`, ...args];
      },
    },
  ],
  packages: {
    manifest: PROJECT,
    read: (_, text) => namedBy(text, /<PackageReference\s+Include="([^"]+)"/g),
    lockfile: /^packages\.lock\.json$/,
  },
  versions: [
    {
      file: /\.[cf]sproj$|(?:^|\/)Directory\.(?:Packages|Build)\.props$/,
      without: (text) =>
        text.replace(
          /(\bVersion(?:Override)?="|<\w*Version(?:Prefix)?>|<TargetFramework>net|\bSdk="[\w.]+\/)[[(]?\d[\w.,*+-]*[\])]?/g,
          '$1',
        ),
    },
    { file: /(?:^|\/)(?:global|dotnet-tools)\.json$/, keys: /^(?:sdk|tools\/[^/]+)\/version$|^msbuild-sdks\// },
  ],
};
