import { OUT_DIR } from '../../model/paths.js';
import { isPresent, unique } from '../../util/collections.js';
import { fromEntry, leadOf, type OwnSuite, ownSuites, recipeEntries, withoutOptions } from '../entries/own-suites.js';
import { callsInPipelines } from '../entries/workflows.js';
import { type Found, type FoundCheck, hasFile, NOTHING, type Project } from '../project.js';
import { matcherOf } from '../selection.js';
import { NOT_OURS, together } from '../subfolders.js';
import type { Runner } from '../toolchain.js';
import { type Environment, environmentOf } from './environment.js';
import { noxEntry } from './nox.js';
import { django, listedPaths, pytest, pytestSettings, RUNNERS, unittest } from './runners.js';
import { toxEntry } from './tox.js';

export const TEST_FILE = /(?:^|\/)(?:test_[^/]*|[^/]*_test|tests)\.py$/;

const MACHINE_NOTE =
  'The tests will use the Python packages of this machine. To install them for each run, add a "setup" command (git fable help config).';

const requirementsOf = ({ files, read }: Project): string =>
  [...files].flatMap((file) => (/^[\w.-]*requirements.*\.txt$/.test(file) ? [read(file)] : [])).join('\n');

/** Python's own options, such as `-W error`, in the words that start a runner. */
const optionsOfPython = (start: string): string => /python[\d.]*((?: -[WX] ?\S+| -[bBO]+)*)/.exec(start)?.[1] ?? '';

const LAUNCHER =
  /(?<!\S)(?:\S*\/)?(?:uv|poetry|pdm|pipenv|hatch|python[\d.]*|coverage|py\.?test|django-admin|manage\.py)(?!\S).*/s;

/** What starts Python in turn, such as `dotenv run` or `xvfb-run`, stays in front of it. Tests may also call the package's own programs. */
function withPrograms(project: Project, suite: OwnSuite, { prefix }: Environment): OwnSuite {
  const wrapper = LAUNCHER.test(suite.start) ? suite.start.replace(LAUNCHER, '') : '';
  const hasPrograms = /^\[project\.scripts\]|^scripts\.|console_scripts/m.test(
    ['pyproject.toml', 'setup.cfg', 'setup.py'].map(project.read).join('\n'),
  );
  const start = wrapper || (hasPrograms && prefix('').startsWith('PATH=')) ? prefix(suite.up) : '';
  return { ...suite, lead: suite.lead + start + wrapper };
}

/** A pipeline that runs the doctests shows that they are a part of the suite. */
function withDoctests(project: Project, args: string[]): string[] {
  const calls = callsInPipelines(project, pytest);
  const isOn = [...args, pytestSettings(project)].some((text) => text.includes('--doctest-modules'));
  if (isOn || !calls.some((call) => call.args.includes('--doctest-modules'))) return args;
  const isPath = (word: string): boolean => !word.startsWith('-') && [...project.files].some(matcherOf(word));
  const pathsIn = (words: string[]): string[] => words.filter(isPath);
  const paths = calls.map((call) => pathsIn(call.args));
  const isPlaced =
    pathsIn(args).length > 0 || listedPaths(project, 'testpaths').length > 0 || paths.some((each) => each.length === 0);
  return [...args, '--doctest-modules', ...(isPlaced ? [] : unique(paths.flat()))];
}

function pytestCheck(
  project: Project,
  { python }: Environment,
  { lead, start, args, up }: OwnSuite,
  name: string,
): FoundCheck {
  const report = `${OUT_DIR}/${name}.xml`;
  const program = python ? `${python(up)}${optionsOfPython(start)} -m pytest` : 'pytest';
  // Without this a package that is not installed would not be found.
  const paths = [...(hasFile(project, /^src\/.*\.py$/) ? ['src'] : []), ...(!python || up ? ['.'] : [])];
  // The option replaces the project's own setting, so it repeats that.
  const own = listedPaths(project, 'pythonpath');
  const added = paths.filter((path) => !own.some((each) => each.replace(/^\.\/|\/$/g, '') === path));
  const kept = withoutOptions(
    args.filter((arg, at) => args[at - 1] !== '--cov' || arg.startsWith('-')),
    /^(?:-[vqx]+|-r\w+|--(?:verbose|quiet|exitfirst|cov(?:=.*|-branch|-append)?|no-cov\S*|lf|ff|pdb))$/,
    /^--(?:cov-\w+(?:-under)?|junit-?xml|basetemp|maxfail|color|tb|durations|html)(?:=|$)/,
  );
  const words = [
    program,
    ...withDoctests(
      project,
      kept.filter((arg) => !/^--cov-(?:branch|append)$/.test(arg)),
    ),
    ...(added.length > 0 ? [`-o "pythonpath=${[...own, ...added].join(' ')}"`] : []),
    `--continue-on-collection-errors --junitxml=${up}${report}`,
  ];
  return {
    name,
    type: 'test',
    runner: 'pytest',
    command: lead + words.join(' '),
    reports: [report],
    what: 'pytest, read as JUnit',
  };
}

/** Both print their results on standard error, and only the verbose form names each test. */
function printingCheck(
  project: Project,
  environment: Environment,
  { runner, lead, start, args, up }: OwnSuite,
): FoundCheck {
  const python = (environment.python?.(up) ?? 'python3') + optionsOfPython(start);
  const kept = args.filter(
    (arg, at) =>
      !/^(?:-[vqbf]\d?|--(?:verbos\S*|quiet|buffer|failfast|keepdb|no-?input))$/.test(arg) &&
      !/^(?:-v|--verbosity) \d$/.test(`${args[at - 1]} ${arg}`),
  );
  const hasOldDjango = /^django\s*(?:[=~]=\s*(?:[12]\.|3\.0)|\S*<\s*(?:2|3(?:\.[01])?)(?![.\d]*[1-9]))/im.test(
    requirementsOf(project),
  );
  const script = /\S*manage\.py(?= test)/.exec(start)?.[0] ?? '-m django';
  const words =
    runner === django
      ? [python, script, 'test', ...kept, '--noinput', ...(hasOldDjango ? [] : ['--buffer']), '-v 2']
      : [python, '-m unittest', ...kept, '--buffer -v'];
  const what = `${runner === django ? "Django's runner" : 'unittest'}, read from its output`;
  return { name: runner.name, type: 'test', runner: runner.name, command: `${lead}${words.join(' ')} 2>&1`, what };
}

/** The suite of a project that has no entry of its own. */
async function usualSuite(project: Project, tests: readonly string[], isPytestMentioned: boolean): Promise<OwnSuite> {
  const suite = (runner: Runner, start = '', args: string[] = []): OwnSuite => ({
    runner,
    lead: '',
    start,
    args,
    up: '',
  });
  if (isPytestMentioned || hasFile(project, /(?:^|\/)conftest\.py$/)) return suite(pytest);
  if (/django/i.test(project.read('manage.py'))) return suite(django, 'manage.py test');
  const texts = tests.slice(0, 200).map(project.read);
  // pytest would not run the tests that such a function adds.
  const addsTests = [...texts, project.read('tests/__init__.py')].some((text) => /^def load_tests\(/m.test(text));
  const usesUnittest = texts.every((text) => /\bunittest\b/.test(text));
  const isChosen = callsInPipelines(project, unittest).length > 0 && callsInPipelines(project, pytest).length === 0;
  if (!addsTests && !isChosen && (!usesUnittest || (await environmentOf(project, ['pytest'])).python))
    return suite(pytest);
  const folder = ['tests', 'test'].find(
    (name) => hasFile(project, new RegExp(`^${name}/test[^/]*\\.py$`)) && !project.files.has(`${name}/__init__.py`),
  );
  return suite(unittest, '', ['discover', ...(folder ? ['-s', folder] : [])]);
}

function migrationsCheck(project: Project, { python }: Environment, { lead, args, up }: OwnSuite): FoundCheck[] {
  if (!/django/i.test(project.read('manage.py')) || !hasFile(project, /(?:^|\/)migrations\/\d\w*\.py$/)) return [];
  const settings = /--(?:settings|ds)[= ](\S+)|^\s*DJANGO_SETTINGS_MODULE\s*=\s*"?([\w.]+)/m.exec(
    `${args.join(' ')}\n${pytestSettings(project)}`,
  );
  const command = `${up ? '' : lead}${python?.('') ?? 'python3'} manage.py makemigrations --check --dry-run${settings ? ` --settings=${settings[1] ?? settings[2]}` : ''}`;
  return [{ name: 'migrations', type: 'lint', command, what: "Django's check for missing migrations" }];
}

export async function detectPython(project: Project): Promise<Found> {
  const tests = [...project.files].filter((file) => TEST_FILE.test(file) && !NOT_OURS.test(file));
  const isPytestMentioned =
    /\bpytest\b/.test(pytestSettings(project) + requirementsOf(project)) ||
    hasFile(project, /^\.?pytest\.(?:ini|toml)$/);
  const entries = [await toxEntry(project), noxEntry(project), ...recipeEntries(project)].filter(isPresent);
  const first = ownSuites(entries, RUNNERS);
  if (tests.length === 0 && !isPytestMentioned && first.suites.length === 0) return NOTHING;

  const suites =
    first.suites.length > 0
      ? first.suites
      : [{ ...(await usualSuite(project, tests, isPytestMentioned)), lead: leadOf(first) }];
  const modules = unique(suites.flatMap(({ runner }) => (runner === unittest ? [] : [runner.name])));
  const environment = await environmentOf(project, modules, first.entry);
  const own = ownSuites(entries, RUNNERS, ([program = '', ...args], up) =>
    /^(?:\S*\/)?python[\d.]*$/.test(program)
      ? [environment.python?.(up) ?? 'python3', ...args].join(' ')
      : (/^(?:tox|nox|uv|poetry)$/.test(program) ? '' : environment.prefix(up)) +
        [program.replace(/^\.?venv\/bin\//, ''), ...args].join(' '),
  );
  const checks = (own.suites.length > 0 ? own.suites : suites)
    .map((suite) => withPrograms(project, suite, environment))
    .map((suite, at) =>
      suite.runner === pytest
        ? pytestCheck(project, environment, suite, at === 0 ? 'pytest' : `pytest-${at + 1}`)
        : printingCheck(project, environment, suite),
    );
  const [{ reports = [] }, whole] = [checks[0] as FoundCheck, own.checks[0]];
  const ofTests =
    own.wholeOf === pytest && whole && reports[0]
      ? [
          {
            name: 'pytest',
            type: 'test' as const,
            reports,
            command: `PYTEST_ADDOPTS="--junitxml=$PWD/${reports[0]}" ${whole.command}`,
            what: fromEntry('pytest, read as JUnit', own),
          },
        ]
      : [
          ...checks.map((check) => (own.suites.length > 0 ? { ...check, what: fromEntry(check.what, own) } : check)),
          ...own.checks,
        ];
  const { setup, versionFile } = environment;
  return together([
    {
      setup,
      keep: versionFile ? [`**/${versionFile}`] : [],
      checks: [...ofTests, ...migrationsCheck(project, environment, (own.suites[0] ?? suites[0]) as OwnSuite)],
      notes: [...own.notes, ...(setup ? [] : [MACHINE_NOTE])],
    },
  ]);
}
