import { GUARDS } from '../../core/model/guards.js';
import { CONFIG_PATH } from '../../core/model/paths.js';
import { EXIT_CODE } from '../../core/model/runners.js';
import { oneLine } from '../../core/render/plain-text.js';
import { groupBy, unique } from '../../core/util/collections.js';
import { plural } from '../../core/util/phrases.js';
import type { InitOptions, InitResult } from '../../workflows/plan/init.js';
import { define, type FableCommand } from '../command.js';
import { interruptibly } from '../interrupts.js';
import { progressWatcher } from '../progress.js';
import { type JsonFlag, nextLine, present } from '../terminal.js';

function suggestionLines({ suggested_check }: InitResult): string[] {
  if (!suggested_check) return [];
  return [
    `It found no test runner, so test evidence is recorded by hand. If there are tests, fill this in and add it to ${CONFIG_PATH}:`,
    `  ${suggested_check}`,
    `For a suite with no report, put "runner": "${EXIT_CODE}" in place of "reports". It must then pass, and it proves no criterion.`,
  ];
}

function serviceLines({ suggested_service: service }: InitResult): string[] {
  if (!service) return [];
  return [
    `${oneLine(service.source)} points to a database. If the tests use it, fill this in, add it to ${CONFIG_PATH}, and give their check "needs": ["db"]:`,
    `  ${oneLine(service.text)}`,
  ];
}

function trialLines({ tried }: InitResult): string[] {
  if (tried.length === 0) return [];
  const failed = tried.filter(({ passed }) => !passed);
  const sumOf = (key: 'tests' | 'skipped'): number => tried.reduce((sum, each) => sum + (each[key] ?? 0), 0);
  const skipped = sumOf('skipped') > 0 ? ` (${sumOf('skipped')} more skipped)` : '';
  const counted = tried.some(({ tests }) => tests !== null) ? `: ${plural(sumOf('tests'), 'test')} ran${skipped}` : '';
  const checks = tried.length === 1 ? 'the check' : `the ${tried.length} checks`;
  const ending =
    tried.length === 1
      ? `it ${failed.length === 0 ? 'passed' : 'did not pass'}`
      : failed.length === 0
        ? 'all passed'
        : `${failed.length} of the checks did not pass`;
  return [
    `It tried ${checks} on a copy of your files${counted}, and ${ending}.`,
    ...[...groupBy(failed, ({ explanation, advice }) => `${explanation}.\n    ${advice}.`)].flatMap(([said, same]) =>
      `  ${same.map(({ name }) => name).join(', ')} ${said}`.split('\n').map(oneLine),
    ),
  ];
}

function detectionLines(result: InitResult): string[] {
  const { setup, checks, notes } = result;
  const types = unique(checks.flatMap(({ type, runner }) => (runner === EXIT_CODE ? [] : [type]))).join(', ');
  return [
    'It configures these for git fable verify:',
    ...(setup ? [`  setup: ${oneLine(setup)}`] : []),
    ...checks.map(({ name, what, command, needs }) =>
      oneLine(`  ${name} (${what}${needs ? `, after ${needs.join(', ')}` : ''}): ${command}`),
    ),
    `  guards: ${GUARDS.join(', ')} (git fable help guards)`,
    ...(types ? [`Only these checks count as ${types} evidence.`] : []),
    ...suggestionLines(result),
    ...serviceLines(result),
    ...notes.map(oneLine),
    ...trialLines(result),
  ];
}

export function addInitCommand(program: FableCommand): void {
  define(program, 'init')
    .description('Set this repository up. Outside one, it runs git init itself.')
    .examples('git fable init')
    .option('--force', 'write a new config; plans and evidence are kept')
    .option('--no-detect', 'write an empty config')
    .option('--no-try', 'do not run the checks that it finds')
    .action(async (flags: InitOptions & JsonFlag) => {
      const { init } = await import('../../workflows/plan/init.js');
      const result = await interruptibly((signal) => init({ ...flags, ...progressWatcher(false), signal }));
      const root = oneLine(result.root);
      present(flags, result, (style) => [
        result.created_repository && 'This folder was not in a git repository, so git init was run.',
        result.initialized
          ? `Initialized git fable in ${root}: ${CONFIG_PATH}`
          : `git fable is already initialized in ${root}.`,
        result.backup && `The old config is in ${result.backup}.`,
        ...(result.initialized && flags.detect !== false ? detectionLines(result) : []),
        !result.initialized && 'To write a new config: git fable init --force',
        nextLine(
          style,
          result.tried.some(({ passed }) => !passed)
            ? 'make those checks pass, which git fable verify shows. Then: git fable hooks install'
            : result.checks.some(({ runner }) => runner && runner !== EXIT_CODE)
              ? 'git fable hooks install. Then make a change with its test, and run: git fable verify'
              : 'git fable hooks install, then: git fable plan "<goal>"',
        ),
      ]);
    });
}
