import { oneLine } from '../../core/render/plain-text.js';
import { plural } from '../../core/util/phrases.js';
import type { ImportOptions, OldCommand } from '../../workflows/plan/import.js';
import { define, type FableCommand } from '../command.js';
import { interruptibly } from '../interrupts.js';
import { EXIT, type JsonFlag, nextLine, present, warn } from '../terminal.js';

const commandLine = ({ criterion, type, command }: OldCommand): string =>
  `  ${oneLine(`${criterion} ${type}: ${command}`)}`;

export function addImportCommand(program: FableCommand): void {
  define(program, 'import [dir]')
    .description('Take over a .fable-verify or .agent-audits workspace. Its records become history, never proof.')
    .examples('git fable import', 'git fable import --rerun')
    .option('--rerun', 'list the commands that passed there, and run them again here')
    .option('--skip-damaged', 'import entries whose artifact is damaged, without it')
    .action(async (directory: string | undefined, flags: ImportOptions & JsonFlag) => {
      const { importWorkspace } = await import('../../workflows/plan/import.js');
      const onCommands = (commands: OldCommand[]): void =>
        warn([`Running ${plural(commands.length, 'command')} again:`, ...commands.map(commandLine)].join('\n'));
      const echo = { stdout: process.stderr, stderr: process.stderr };
      const result = await interruptibly((signal) =>
        importWorkspace({ ...flags, directory, onCommands, echo, signal }),
      );
      const { path, plan_created, ids, added_records, open_blockers, damaged, commands, reruns } = result;
      const offersRerun = !flags.rerun && commands.length > 0;
      present(flags, result, (style) => [
        plan_created || added_records > 0
          ? `Imported ${plural(Object.keys(ids).length, 'criterion', 'criteria')} into ${path}, and ${plural(added_records, 'record')} as history.`
          : `Already imported into ${path}: nothing was added.`,
        'Imported records name no commit, so they prove nothing.',
        open_blockers > 0 &&
          `It had ${plural(open_blockers, 'open blocker or objection', 'open blockers or objections')}: git fable blocker list`,
        result.not_in_plan.length > 0 &&
          style.yellow(
            `The plan does not have these as they are worded there. Edit it: ${oneLine(result.not_in_plan.join(', '))}`,
          ),
        ...damaged.map((problem) => style.yellow(`Left out: ${oneLine(problem)}`)),
        ...(offersRerun ? ['These commands passed there:', ...commands.map(commandLine)] : []),
        ...reruns.map(
          (rerun) =>
            `${commandLine(rerun)} ${(rerun.outcome === 'passed' ? style.green : style.red)(rerun.outcome)} (${rerun.id})`,
        ),
        nextLine(
          style,
          offersRerun
            ? 'git fable verify, or read those and run them again: git fable import --rerun'
            : 'git fable check',
        ),
      ]);
      process.exitCode = reruns.every(({ outcome }) => outcome === 'passed') ? EXIT.pass : EXIT.notVerified;
    });
}
