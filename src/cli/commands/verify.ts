import { renderCriteria } from '../../core/render/criteria.js';
import { oneLine } from '../../core/render/plain-text.js';
import type { MapOptions } from '../../workflows/prove/map.js';
import type { VerifyOptions } from '../../workflows/prove/verify.js';
import { define, type FableCommand } from '../command.js';
import { interruptibly } from '../interrupts.js';
import { repeatable, wholeNumber, withScope, withSigning } from '../options.js';
import { progressWatcher } from '../progress.js';
import { EXIT, type JsonFlag, nextLine, present } from '../terminal.js';
import { presentVerdict } from '../verdict.js';

export function addVerifyCommands(program: FableCommand): void {
  define(program, 'verify', [withScope, withSigning])
    .description(
      'Run the configured checks in a clean workspace, show each new test red on the base, record it all, and judge.',
    )
    .examples('git fable verify', 'git fable verify --check unit --repeat 10')
    .option(
      '--refactor',
      "claim that the behaviour is unchanged; tests must execute the changed code, and the base's must pass",
    )
    .option('--mutants', 'also put small faults into the changed code, and show those that the tests miss')
    .option('--check <name>', 'run only this check or capture (repeatable)', repeatable)
    .option('--rerun', 'run what is proven already too, from a fresh setup')
    .option('--repeat <n>', 'run each check this many times, to find flakes', wholeNumber)
    .option('--jobs <n>', 'run up to this many checks at once, test checks too', wholeNumber)
    .option('--verbose', 'show each command, and its output as it runs')
    .action(async (flags: VerifyOptions & JsonFlag & { check?: string[]; verbose?: boolean }) => {
      const { verify } = await import('../../workflows/prove/verify.js');
      await interruptibly(async (signal) => {
        presentVerdict(
          flags,
          await verify({ ...flags, checks: flags.check, ...progressWatcher(flags.verbose === true), signal }),
        );
      });
    });

  define(program, 'map <criterion>')
    .description("Name a test for a criterion, where the test's name does not carry the id.")
    .examples('git fable map AC-1 --test "redirects once" --file test/login.js')
    .option('--test <name>', "a test's, or an enclosing group's, whole name")
    .option('--file <file>', 'the file that the test is in')
    .option(
      '--code <path>',
      'code that the criterion uses, so that reports point out changes to it (repeatable)',
      repeatable,
    )
    .option('--remove', 'take these out of the map')
    .action(async (line: string, flags: Omit<MapOptions, 'line'> & JsonFlag) => {
      const result = await (await import('../../workflows/prove/map.js')).mapLine({ ...flags, line });
      present(flags, result, (style) => [
        `${oneLine(result.path)} ${result.changed ? 'now has' : 'already has'} for ${oneLine(result.line)}:${result.tests.length + result.code.length === 0 ? ' nothing' : ''}`,
        ...result.tests.map(({ name, file }) => oneLine(`  test "${name}"${file ? ` in ${file}` : ''}`)),
        ...result.code.map((path) => oneLine(`  code ${path}`)),
        result.near_names.length > 0 &&
          oneLine(
            `No test that ran has that name. The nearest are: ${result.near_names.map((name) => `"${name}"`).join(', ')}`,
          ),
        nextLine(style, 'git fable verify'),
      ]);
    });

  define(program, 'criteria')
    .description('Map the tests of reports to criteria. Records nothing, and needs no repository.')
    .examples('git fable criteria --report junit.xml --plan plan.md')
    .requiredOption('--report <file...>', 'reports, or globs of them')
    .option('--plan <file>', "default: the change's open criteria, else the ids that the tests carry")
    .option('--require-test-files', 'a report must show each test file of the map and, with --plan, of its Test Plan')
    .action(async (flags: JsonFlag & { report: string[] }) => {
      const result = await (await import('../../workflows/prove/criteria.js')).criteria({
        ...flags,
        reports: flags.report,
      });
      present(flags, result, (style) => renderCriteria(result, style));
      process.exitCode = result.passed ? EXIT.pass : EXIT.notVerified;
    });
}
