import { Option } from 'commander';
import { oneLine } from '../../core/render/plain-text.js';
import { shortOid } from '../../core/util/phrases.js';
import type { ReportOptions } from '../../workflows/read/report.js';
import { define, type FableCommand } from '../command.js';
import { withScope } from '../options.js';
import { EXIT, type JsonFlag, nextLine, present, warn } from '../terminal.js';

async function validate(flags: ReportOptions & JsonFlag, file: string): Promise<void> {
  const result = await (await import('../../workflows/read/validate-report.js')).validateProve({ ...flags, file });
  const { valid, commit, verdict, is_head, problems } = result;
  const which = `${shortOid(commit ?? '')}${is_head ? '' : ' (which is not HEAD)'}`;
  present(flags, result, (style) =>
    valid
      ? `${style.green('VALID')}: ${oneLine(file)} is complete, and agrees with the store that ${which} is a ${verdict}.`
      : [
          `${style.red('INVALID')}: ${oneLine(file)}`,
          ...problems.map((problem) => `  ${oneLine(problem)}`),
          nextLine(
            style,
            `git fable fetch && git fable report --format prove${commit && !is_head ? ` --commit ${shortOid(commit)}` : ''}`,
          ),
        ],
  );
  process.exitCode = valid ? EXIT.pass : EXIT.notVerified;
}

export function addReportCommand(program: FableCommand): void {
  define(program, 'report', [withScope])
    .description(
      "Write the verdict and its proof as Markdown, a page for reviewers, a Prove record or an in-toto Statement, or the mutants as Stryker's JSON.",
    )
    .examples(
      'git fable report --output -',
      'git fable report --open',
      'git fable report --format prove',
      'git fable report --validate .fable/out/prove.md',
    )
    .option('-o, --output <file>', 'where to write it (default: in .fable/out/; - for standard output)')
    .addOption(
      new Option('--format <format>', 'markdown, html, prove, in-toto or stryker').choices([
        'markdown',
        'html',
        'prove',
        'in-toto',
        'stryker',
      ]),
    )
    .option('--open', 'open it in your browser (the format is then html by default)')
    .addOption(
      new Option(
        '--validate <file>',
        'write nothing, and fail unless this Prove record is complete and agrees with the store',
      ).conflicts(['output', 'staged', 'open']),
    )
    .action(async (flags: ReportOptions & JsonFlag & { validate?: string; open?: boolean }) => {
      if (flags.validate !== undefined) return validate(flags, flags.validate);
      const report = await (await import('../../workflows/read/report.js')).writeReport({
        ...flags,
        format: flags.format ?? (flags.open || /\.html?$/i.test(flags.output ?? '') ? 'html' : undefined),
      });
      if (flags.open && report.path && !(await (await import('../../process/open-file.js')).openFile(report.path)))
        warn('No browser could be started (BROWSER names one). Open the file yourself.');
      const of =
        flags.format === 'prove' &&
        `It is the record of the commit ${shortOid(report.verdict.commit ?? '')}, without any uncommitted work.`;
      present(flags, report, () =>
        report.path ? [oneLine(report.path), of, `Final verdict: ${report.final_verdict}`] : report.text.trimEnd(),
      );
    });
}
