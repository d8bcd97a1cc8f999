import type { Scope } from '../../change/session.js';
import { oneLine } from '../../core/render/plain-text.js';
import { define, type FableCommand } from '../command.js';
import { withBase, withScope } from '../options.js';
import { type JsonFlag, nextLine, present } from '../terminal.js';

const workflows = () => import('../../workflows/plan/blocker.js');

const SHARING = 'Other clones learn of it with your next push, or: git fable push --evidence-only';

export function addBlockerCommands(program: FableCommand): void {
  const blocker = program.command('blocker').description('Add, resolve and list what blocks a plan.');

  define(blocker, 'add <text...>', [withBase])
    .description("Block the change's plan until this is resolved.")
    .examples('git fable blocker add "Waiting for staging keys"')
    .option('--plan <slug>', 'the plan to block, where the change has several')
    .action(async (words: string[], flags: JsonFlag) => {
      const added = await (await workflows()).addBlocker({ ...flags, text: words.join(' ') });
      present(flags, added, (style) => [
        `Added blocker ${added.id} to ${oneLine(added.plan)}.`,
        SHARING,
        nextLine(style, `once it is gone: git fable blocker resolve ${added.id}`),
      ]);
    });

  define(blocker, 'resolve <id>', [withBase])
    .description('Record that a blocker is gone.')
    .examples('git fable blocker resolve BL-3fa9c01b22')
    .option('--reason <text>', 'how it was resolved')
    .action(async (id: string, flags: JsonFlag) => {
      const resolved = await (await workflows()).resolveBlocker({ ...flags, id });
      present(flags, resolved, (style) => [
        `Resolved blocker ${resolved.id}.`,
        SHARING,
        nextLine(style, 'git fable check'),
      ]);
    });

  define(blocker, 'list', [withScope])
    .description("List the change's blockers, open and resolved.")
    .examples('git fable blocker list')
    .action(async (flags: Scope & JsonFlag) => {
      const blockers = await (await workflows()).listBlockers(flags);
      present(flags, { blockers }, (style) =>
        blockers.length === 0
          ? 'No blockers.'
          : blockers.map(
              ({ id, resolved, description }) =>
                `${style.bold(id)}  ${resolved ? style.green('resolved') : style.red('open    ')}  ${oneLine(description)}`,
            ),
      );
    });
}
