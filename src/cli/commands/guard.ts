import type { Scope } from '../../change/session.js';
import { GUARDS } from '../../core/model/guards.js';
import { describeApproval } from '../../core/render/concerns.js';
import { findingLines, nextForFindings } from '../../core/render/guards.js';
import { oneLine } from '../../core/render/plain-text.js';
import { plural, shortOid } from '../../core/util/phrases.js';
import type { SmokeOptions } from '../../workflows/prove/smoke.js';
import { define, type FableCommand } from '../command.js';
import { seconds, withScope } from '../options.js';
import { EXIT, type JsonFlag, nextLine, present } from '../terminal.js';

export function addGuardCommands(program: FableCommand): void {
  define(program, 'guard [guard...]', [withScope])
    .description(
      `Examine the change with guards (${GUARDS.join(', ')}). Default: the configured ones. Records nothing.`,
    )
    .examples('git fable guard', 'git fable guard secret --staged')
    .action(async (guards: string[], flags: Scope & JsonFlag) => {
      const result = await (await import('../../workflows/prove/guard.js')).guard({ ...flags, guards });
      const { findings, approvals, notes, base, passed } = result;
      present(flags, result, (style) => [
        ...findingLines(findings, style),
        ...result.warnings.map((warning) => `${style.yellow('Warning:')} ${oneLine(warning)}`),
        ...approvals.map((approval) => `${style.yellow('Approved:')} ${oneLine(describeApproval(approval))}`),
        result.guards.length > 0 &&
          `${style.bold(passed ? 'No finding' : plural(findings.length, 'finding'))} ${style.dim(`by ${result.guards.join(', ')}${base ? `, against ${shortOid(base)}` : ''}`)}`,
        ...notes.map((note) => style.dim(`Note: ${oneLine(note)}`)),
        !passed && nextLine(style, nextForFindings(findings, flags)),
      ]);
      process.exitCode = passed ? EXIT.pass : EXIT.notVerified;
    });

  define(program, 'smoke')
    .description('Check each route of a running app, once. Records nothing, and needs no repository.')
    .examples('git fable smoke --url http://localhost:3000 --routes smoke.json')
    .requiredOption('--url <url>', 'where the app answers')
    .option('--routes <file>', 'a JSON array of {path, status, jsonPath, equals, maxMs}')
    .option('--wait <seconds>', 'how long to retry while the app is not answering (default: 10)', seconds)
    .action(async (flags: SmokeOptions & JsonFlag) => {
      const [{ smoke }, { describeRoute }] = await Promise.all([
        import('../../workflows/prove/smoke.js'),
        import('../../run/app/routes.js'),
      ]);
      const result = await smoke(flags);
      const { status, routes } = result;
      present(flags, result, (style) =>
        status === 'SKIPPED'
          ? [
              `${style.yellow('SKIPPED')}: there are no routes, so nothing was checked.`,
              nextLine(style, 'list some in the file given as --routes (git fable help config)'),
            ]
          : [
              ...routes.map((route) => (route.passed ? style.green : style.red)(oneLine(describeRoute(route)))),
              style.bold(
                `${status}: ${routes.filter(({ passed }) => passed).length} of ${plural(routes.length, 'route')} as expected`,
              ),
            ],
      );
      process.exitCode = result.passed ? EXIT.pass : EXIT.notVerified;
    });
}
