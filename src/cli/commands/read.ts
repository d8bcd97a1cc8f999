import type { Scope } from '../../change/session.js';
import { badInput, FableError } from '../../core/model/errors.js';
import { approveCommand } from '../../core/model/next-step.js';
import { isText } from '../../core/model/record-view.js';
import { oneLine, programOutput } from '../../core/render/plain-text.js';
import { renderLedger, renderRecord } from '../../core/render/records.js';
import { withoutGoEvents } from '../../core/test-reports/formats/go.js';
import { plural } from '../../core/util/phrases.js';
import { decodeLoosely } from '../../core/util/text.js';
import type { Shown } from '../../workflows/read/show.js';
import { define, type FableCommand } from '../command.js';
import { withScope } from '../options.js';
import { type JsonFlag, nextLine, present } from '../terminal.js';
import { addReportCommand } from './report.js';

/** An artifact as text, unless it is an image or another file that is not text. */
function textOf({ artifact }: Shown): string | null {
  return artifact && isText(artifact) ? decodeLoosely(artifact.bytes) : null;
}

async function writeArtifact({ record, artifact, isArchived }: Shown, output: string): Promise<void> {
  if (!artifact && isArchived)
    throw new FableError(
      'store',
      `The files of ${record.id} are in an archive.`,
      `git fable fetch --archived ${record.id}`,
    );
  if (!artifact && record.problems.length > 0)
    throw new FableError('store', `${record.id} is damaged: ${record.problems.join('; ')}.`, 'git fable fsck');
  if (!artifact) throw badInput(`${record.id} has no file or output to write.`, `git fable show ${record.id}`);
  if (output === '-') process.stdout.write(artifact.bytes);
  else await (await import('../../workflows/read/show.js')).saveArtifact(output, artifact.bytes);
}

export function addReadCommands(program: FableCommand): void {
  define(program, 'show <id>')
    .description('Show a record, its integrity and its output.')
    .examples('git fable show EV-3fa9c01b22', 'git fable show EV-3fa9c01b22 --output .fable/out/login.png')
    .option('-o, --output <file>', 'write the artifact out, byte for byte (- for standard output)')
    .option('--artifact <role>', 'which artifact, by role or SHA-256 (default: the file, else the output)')
    .action(async (id: string, flags: JsonFlag & { output?: string; artifact?: string }) => {
      const shown = await (await import('../../workflows/read/show.js')).show({ id, artifact: flags.artifact });
      if (flags.output !== undefined) await writeArtifact(shown, flags.output);
      if (flags.output === '-') return;
      const text = flags.output === undefined ? textOf(shown) : null;
      present(flags, { ...shown.record, output: text }, (style) => [
        renderRecord(shown.record, style),
        text !== null && text !== '' && `\n${programOutput(withoutGoEvents(text)).trimEnd()}`,
        flags.output !== undefined && `Wrote ${oneLine(flags.output)}.`,
        flags.output === undefined &&
          text === null &&
          shown.artifact !== undefined &&
          `\nWrite it out with: git fable show ${shown.record.id} --output <file>`,
        shown.isArchived && nextLine(style, `git fable fetch --archived ${shown.record.id}`),
        shown.record.run?.outcome === 'failed' &&
          !shown.record.run.at_base &&
          nextLine(
            style,
            `fix the code and run it again or, if the code was not the cause: ${approveCommand(shown.record.id)}`,
          ),
      ]);
    });

  define(program, 'log [criterion-or-plan]', [withScope])
    .description("List every attempt and event of a criterion or plan (default: the change's).")
    .examples('git fable log AC-1', 'git fable log --add "Ruled out the cache"')
    .option('--add <text>', 'write a work note')
    .action(async (subject: string | undefined, flags: Scope & JsonFlag & { add?: string }) => {
      const { addNote, readLedger } = await import('../../workflows/read/log.js');
      if (flags.add !== undefined) {
        const note = await addNote({ ...flags, subject, text: flags.add });
        present(flags, note, () => `Added note ${note.id}.`);
      } else {
        const entries = await readLedger({ ...flags, subject });
        present(flags, { entries }, (style) => renderLedger(entries, style));
      }
    });

  addReportCommand(program);

  const notes = program.command('notes').description('Export verdicts as git notes.');
  define(notes, 'export [rev-or-range]')
    .description("Write each commit's verdict to refs/notes/fable (default: HEAD).")
    .examples('git fable notes export main..HEAD')
    .action(async (revisions: string | undefined, flags: JsonFlag) => {
      const result = await (await import('../../workflows/read/notes.js')).exportNotes({ revisions });
      present(flags, result, (style) => [
        `Exported ${plural(result.commits, 'verdict')}: ${plural(result.changed, 'note')} changed.`,
        nextLine(style, 'git log --notes=fable'),
      ]);
    });
}
