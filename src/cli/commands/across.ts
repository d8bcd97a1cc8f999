import type { Scope } from '../../change/session.js';
import { describeApproval } from '../../core/render/concerns.js';
import { countOfParts, describePartView, notVerified } from '../../core/render/parts.js';
import { oneLine } from '../../core/render/plain-text.js';
import type { Style } from '../../core/render/style.js';
import { clip, plural, shortOid } from '../../core/util/phrases.js';
import type { ReleasedChange } from '../../workflows/judge/release.js';
import type { SetVerifyOptions } from '../../workflows/judge/set.js';
import { define, type FableCommand } from '../command.js';
import { interruptibly } from '../interrupts.js';
import { withScope, withSigning } from '../options.js';
import { progressWatcher } from '../progress.js';
import { EXIT, type JsonFlag, nextLine, present } from '../terminal.js';
import { presentVerdict } from '../verdict.js';

const VIA = { commit: '', merge: ', merged', content: ', by its content' };

function changeLines(change: ReleasedChange, style: Style): string[] {
  const { commit, commits, subject, goal, state, via, passing_criteria, total_criteria, message, approvals } = change;
  const [mark, paint] =
    state === 'verified' || state === 'passed' || state === 'covered'
      ? ['✓', style.green]
      : state === 'nothing-to-prove'
        ? ['·', style.dim]
        : ['✗', style.red];
  const { change_kind, warnings } = change;
  const facts = [
    change_kind,
    total_criteria > 0 && `${passing_criteria}/${total_criteria}`,
    countOfParts(change),
    commits > 1 && `${commits} commits`,
    warnings.length > 0 && plural(warnings.length, 'warning'),
    approvals.length > 0 && plural(approvals.length, 'approval'),
  ]
    .filter(Boolean)
    .join(', ');
  return [
    `  ${paint(mark)} ${style.bold(shortOid(commit))}  ${paint(state.replaceAll('-', ' ').padEnd(10))}  ${oneLine(clip(goal ?? subject, 100))}${facts ? style.dim(` (${facts}${VIA[via]})`) : ''}`,
    ...[
      ...(message ? [message] : []),
      ...notVerified(change)
        .slice(0, 5)
        .map((part) => `Not verified: ${describePartView(part)}`),
      ...approvals.map((approval) => `Approved: ${describeApproval(approval)}`),
    ].map((line) => style.dim(`      ${oneLine(clip(line, 400))}`)),
  ];
}

/** The commands that judge more than one repository, or more than one change. */
export function addAcrossCommands(program: FableCommand): void {
  const set = program.command('set').description('Judge one plan across the repositories of .fable/set.json.');
  define(set, 'check', [withScope])
    .description("Pass only if each criterion's tests pass in every repository that names one, at its own head.")
    .examples('git fable set check')
    .action(async (flags: Scope & JsonFlag) =>
      presentVerdict(flags, await (await import('../../workflows/judge/set.js')).setCheck(flags)),
    );
  define(set, 'verify [repository...]', [withScope, withSigning])
    .description("Run the repositories' test checks for the plan's criteria, then judge the set.")
    .examples('git fable set verify', 'git fable set verify ios')
    .option('--rerun', 'run what is proven already too')
    .option('--verbose', "show the commands' output as they run")
    .action(async (repositories: string[], flags: SetVerifyOptions & JsonFlag & { verbose?: boolean }) => {
      const { setVerify } = await import('../../workflows/judge/set.js');
      await interruptibly(async (signal) => {
        presentVerdict(
          flags,
          await setVerify({ ...flags, repositories, ...progressWatcher(flags.verbose === true), signal }),
        );
      });
    });

  const release = program.command('release').description('Judge the changes of a release.');
  define(release, 'check <from..to>')
    .description('List every change of a range, and pass only if each was verified as it landed.')
    .examples('git fable release check v1.4.0..HEAD')
    .action(async (range: string, flags: JsonFlag) => {
      const result = await (await import('../../workflows/judge/release.js')).releaseCheck({ range });
      const { allowed, changes, from, to, next } = result;
      const failing = changes.filter(({ state }) => state === 'moved' || state === 'unverified').length;
      present(flags, result, (style) => [
        style.bold(allowed ? style.green('PASS') : style.red('FAIL')),
        ...changes.flatMap((change) => changeLines(change, style)),
        `${style.bold(`${plural(changes.length, 'change')}, ${failing} not verified as landed`)} ${style.dim(`in ${shortOid(from)}..${shortOid(to)}`)}`,
        next !== null && nextLine(style, next),
      ]);
      process.exitCode = allowed ? EXIT.pass : EXIT.notVerified;
    });
}
