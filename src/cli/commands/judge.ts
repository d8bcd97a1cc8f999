import { Option } from 'commander';
import type { ReviewOptions } from '../../change/record/review.js';
import type { Scope } from '../../change/session.js';
import { badInput } from '../../core/model/errors.js';
import { oneLine } from '../../core/render/plain-text.js';
import { renderLedger } from '../../core/render/records.js';
import { renderStatus } from '../../core/render/verdict.js';
import { define, type FableCommand } from '../command.js';
import { repeatable, withScope, withSigning } from '../options.js';
import { type JsonFlag, nextLine, present } from '../terminal.js';
import { presentVerdict } from '../verdict.js';

const judging = () => import('../../workflows/judge/check.js');

export function addJudgeCommands(program: FableCommand): void {
  define(program, 'check', [withScope])
    .description('Pass only if every open criterion is proven for what is on disk. Runs nothing and writes nothing.')
    .examples(
      'git fable check',
      'git fable check --commit HEAD --json',
      'git-fable check --url https://example.com/app.git --commit my-branch',
    )
    .addOption(
      new Option(
        '--url <url>',
        'judge a commit of this remote over HTTP(S), with no git program and no checkout',
      ).conflicts('staged'),
    )
    .action(async ({ url, ...flags }: Scope & JsonFlag & { url?: string }) =>
      presentVerdict(
        flags,
        await (url === undefined
          ? (await judging())[flags.json ? 'check' : 'checkBriefly'](flags)
          : (await import('../../workflows/judge/check-remote.js')).checkRemote({ ...flags, url })),
      ),
    );

  define(program, 'status', [withScope])
    .description('Show the goal, the criteria and what is missing. Exits with 0 whatever the verdict.')
    .examples('git fable status --verbose')
    .option('--verbose', 'add the proof and next command of each criterion, and the landed criteria')
    .action(async (flags: Scope & JsonFlag & { verbose?: boolean }) => {
      const verdict = await (await judging()).check(flags);
      present(flags, verdict, (style) => renderStatus(verdict, style, flags.verbose === true));
    });

  define(program, 'approve [subject...]', [withScope, withSigning])
    .description(
      'Make an exception for a criterion, "untested" (the parts that no test shows), "policy", "risk", "test-changed", "mutant-survived", "flaky", a finding, a review, a failed attempt or a test that is known to fail. Every verdict that relies on it lists it.',
    )
    .examples(
      'git fable approve untested --reason "Checked by hand on staging"',
      'git fable approve AC-3 --reason "Moved to the next release"',
      'git fable approve EV-3fa9c01b22 --reason "The disk was full"',
      'git fable approve GF-77d0b12c4e --reason "Skipped until the API is back" --expires 14d',
      'git fable approve --test "uploads a file" --reason "It is red on main" --expires 14d',
    )
    .requiredOption('--reason <text>', 'why the exception is right')
    .option('--test <name>', 'set this test aside for all changes (repeatable)', repeatable)
    .option('--file <file>', 'the file of that test, where several have its name')
    .option('--expires <when>', 'for a finding or a test: its last day (2027-01-31), or a span such as 30d')
    .action(async (named: string[], flags: Scope & JsonFlag & { reason: string; test?: string[] }) => {
      if (flags.test && named.length > 0)
        throw badInput('A test cannot be approved together with other subjects.', 'run approve twice');
      const { approveAll } = await import('../../workflows/judge/approve.js');
      const approvals = await approveAll({ ...flags, subjects: flags.test ?? named, isTest: flags.test !== undefined });
      // One subject gives its record, as it always has.
      present(flags, approvals.length === 1 ? (approvals[0] ?? {}) : { approvals }, (style) => [
        ...approvals.map(({ id, explanation }) => `Recorded approval ${id}: ${oneLine(explanation ?? '')}.`),
        nextLine(style, 'git fable check'),
      ]);
    });

  define(program, 'review', [withScope, withSigning])
    .description("Record an opinion of a criterion's evidence, or of the whole change. It never stands in for a run.")
    .examples(
      'git fable review -c AC-1 -v supports -n "The test follows the real redirect"',
      'git fable review --aspect safety -v does-not-support -n "The migration locks the table"',
    )
    .option('-c, --criterion <id>', 'the criterion')
    .option('-e, --evidence <id>', "the run that was looked at (default: the criterion's latest at this head)")
    .option('--aspect <aspect>', 'in place of a criterion: intent, behaviour or safety')
    .option('-v, --verdict <verdict>', 'supports, does-not-support or unclear')
    .option('--withdraw', 'take back your reviews of it')
    .option('-n, --notes <text>', 'what was checked, and what was found')
    .option('--reviewer-kind <kind>', 'such as human or agent (default: human)')
    .option('--reviewer-name <name>', "default: git's user.name")
    .action(async (flags: ReviewOptions & JsonFlag) => {
      const review = await (await import('../../workflows/judge/review.js')).review(flags);
      present(flags, review, (style) => [
        oneLine(`Recorded review ${review.id} of ${review.subjects.join()}: ${review.explanation}, by ${review.by}.`),
        nextLine(style, 'git fable check'),
      ]);
    });

  define(program, 'sign <id...>')
    .description('Sign records that are stored already, with your SSH key.')
    .examples('git fable sign AP-3fa9c01b22')
    .action(async (ids: string[], flags: JsonFlag) => {
      const signed = await (await import('../../workflows/judge/sign.js')).signRecords({ ids });
      present(flags, { signed }, (style) => [
        'Signed:',
        renderLedger(signed, style),
        nextLine(style, 'git fable push --evidence-only'),
      ]);
    });
}
