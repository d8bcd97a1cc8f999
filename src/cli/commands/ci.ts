import { randomUUID } from 'node:crypto';
import { oneLine } from '../../core/render/plain-text.js';
import type { Style } from '../../core/render/style.js';
import { renderCheck } from '../../core/render/verdict.js';
import { plural } from '../../core/util/phrases.js';
import type { CiOptions, CiResult } from '../../workflows/share/ci.js';
import { define, type FableCommand } from '../command.js';
import { interruptibly } from '../interrupts.js';
import { repeatable, wholeNumber, withSigning } from '../options.js';
import { progressWatcher } from '../progress.js';
import { EXIT, type JsonFlag, present, say, warnOnStandardOutput } from '../terminal.js';

function resultLines(
  { passed, verdict, partial, check_runs, posted, pushed_records, warnings }: CiResult,
  style: Style,
): (string | false)[] {
  if (!verdict) return ['A branch was deleted, so there is nothing to judge.'];
  const shape = check_runs.find(({ name }) => name === 'fable/shape')?.annotations ?? [];
  return [
    partial && `This job's runs ${passed ? 'passed' : 'did not pass'}. The verdict is left to a job with --from.`,
    !partial &&
      !passed &&
      verdict.allowed &&
      `${style.bold(style.red('FAIL'))}: the criteria are proven, but fable/shape is not met.`,
    !partial && (passed || !verdict.allowed) && renderCheck(verdict, style),
    ...shape.map(({ path, line, message }) => `${style.red('fable/shape')} ${oneLine(`${path}:${line}: ${message}`)}`),
    pushed_records !== null && `Pushed ${plural(pushed_records, 'record')}.`,
    ...posted.map(({ name, as }) => as !== 'none' && `Posted ${name} as a ${as.replace('-', ' ')}.`),
    ...warnings.map((warning) => style.yellow(`Warning: ${oneLine(warning)}`)),
  ];
}

export function addCiCommand(program: FableCommand): void {
  define(program, 'ci', [withSigning])
    .description('In a pipeline: verify the change afresh, push the evidence, and post the verdict.')
    .examples(
      'git fable ci',
      'git fable ci --head "$COMMIT" --base origin/main',
      'git fable ci --check unit --save .fable/out/unit.bundle',
      'git fable ci --from .fable/out --sign',
    )
    .option('--head <rev>', "the change's tip (default: what GitHub or GitLab says, else HEAD)")
    .option('--base <rev>', 'the branch that it is to land on')
    .option('--remote <name>', 'where the branches and the evidence are (default: origin)')
    .option('--check <name>', 'run only this check or capture, and judge only it (repeatable)', repeatable)
    .option('--jobs <n>', 'run up to this many checks at once, test checks too', wholeNumber)
    .option('--save <file>', "write this job's runs to a bundle for a later job, and publish nothing")
    .option('--from <path...>', "take the runs from these bundles or folders, and run none of the change's code")
    .option(
      '--setup-env <name>',
      "give setup, and no check, this variable though it holds the job's token (repeatable)",
      repeatable,
    )
    .option('--comment', 'keep one comment with the verdict on the pull request')
    .option('--page <file>', 'write the proof page')
    .option('--no-push', 'do not push the evidence')
    .action(async (flags: CiOptions & JsonFlag & { check?: string[] }) => {
      const { ci } = await import('../../workflows/share/ci.js');
      // A test's name or output must not be taken for a command to the runner.
      // The runner reads the two streams apart, so the fence and all inside it are on one.
      const fence = process.env.GITHUB_ACTIONS && !flags.json && randomUUID();
      warnOnStandardOutput(Boolean(fence));
      if (fence) say(`::stop-commands::${fence}`);
      if (fence) process.once('beforeExit', () => say(`::${fence}::`));
      await interruptibly(async (signal) => {
        const result = await ci({ ...flags, checks: flags.check, ...progressWatcher(false), signal }).finally(() =>
          warnOnStandardOutput(false),
        );
        const { verdict, ...rest } = result;
        present(flags, { ...verdict, ci: rest }, (style) => resultLines(result, style));
        process.exitCode = result.passed ? EXIT.pass : EXIT.notVerified;
      });
    });
}
