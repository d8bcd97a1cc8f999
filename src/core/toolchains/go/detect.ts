import { groupBy, unique } from '../../util/collections.js';
import { fromEntry, leadOf, ownSuites, recipeEntries, withoutOptions } from '../entries/own-suites.js';
import { callsInPipelines } from '../entries/workflows.js';
import { type Found, type FoundCheck, hasFile, NOTHING, type Project } from '../project.js';
import { together } from '../subfolders.js';
import type { Runner } from '../toolchain.js';

const WHAT = 'go test, read as JSON';

export const isPackageList = (arg: string, previous = ''): boolean =>
  /^\.(?:\/|$)|\.{3}$|^\$\(go list /.test(arg) && !/^--?(?:coverpkg|C|\w*profile)$/.test(previous);

const withoutReporting = (args: readonly string[]): string[] =>
  withoutOptions(
    args,
    /^--?(?:v|json|cover|failfast)(?:=true)?$/,
    /^--?(?:count|cover(?:mode|pkg|profile)|outputdir)(?:=|$)/,
  );

export function detectGo(project: Project, runner: Runner): Found {
  if (!project.files.has('go.mod')) return NOTHING;
  const own = ownSuites(recipeEntries(project), [runner]);
  const [whole] = own.checks;
  if (own.wholeOf && whole)
    return {
      checks: [
        { name: 'go', type: 'test', command: `GOFLAGS="-json -count=1" ${whole.command}`, what: fromEntry(WHAT, own) },
      ],
      notes: [],
    };
  // Some packages of npm have Go files in them.
  const all = hasFile(project, /(?:^|\/)package\.json$/) ? '$(go list -e ./... | grep -v /node_modules/)' : './...';
  const calls = (own.suites.length > 0 ? own.suites : [{ lead: leadOf(own), start: '', args: ['./...'] }]).map(
    ({ lead, start, args: written }) => {
      const args = withoutReporting(written);
      const packages = args
        .filter((arg, at) => isPackageList(arg, args[at - 1]))
        .map((arg) => (arg === './...' ? all : arg));
      return {
        lead: lead + start.replace(/\S*go test$/, ''),
        packages: packages.length > 0 ? packages : ['.'],
        flags: args.filter((arg, at) => !isPackageList(arg, args[at - 1])),
      };
    },
  );
  const races = [...calls.map(({ flags }) => flags), ...callsInPipelines(project, runner).map(({ args }) => args)].some(
    (args) => args.includes('-race'),
  );
  // Calls that differ only in their packages, or in `-race`, are one suite.
  const suites = groupBy(calls, ({ lead, flags }) => {
    const race = races && !lead.includes('CGO_ENABLED=0') ? ['-race'] : [];
    return `${lead}${['go test -json -count=1', ...race, ...flags.filter((flag) => flag !== '-race')].join(' ')}`;
  });
  const checks = Array.from(suites, ([start, same]): FoundCheck => {
    const packages = unique(same.flatMap((call) => call.packages));
    const command = [start, ...(packages.includes(all) ? [all] : packages)].join(' ');
    return {
      name: 'go',
      type: 'test',
      runner: 'go',
      command,
      what: own.suites.length > 0 ? fromEntry(WHAT, own) : WHAT,
    };
  });
  return together([{ checks: [...checks, ...own.checks], notes: own.notes }]);
}
