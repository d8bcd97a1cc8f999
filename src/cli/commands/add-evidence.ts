import { badInput } from '../../core/model/errors.js';
import { EVIDENCE_TYPES } from '../../core/model/evidence-types.js';
import { mainArtifact } from '../../core/model/record-view.js';
import { oneLine } from '../../core/render/plain-text.js';
import type { Style } from '../../core/render/style.js';
import { byteSize, listSome, shellWord } from '../../core/util/phrases.js';
import type { EvidenceResult } from '../../workflows/prove/add-evidence.js';
import { define, type FableCommand } from '../command.js';
import { interruptibly } from '../interrupts.js';
import { repeatable, seconds, wholeNumber, withBase, withSigning } from '../options.js';
import { EXIT, type JsonFlag, nextLine, present } from '../terminal.js';

interface Flags extends JsonFlag {
  criterion: string[];
  type: string;
  command?: string;
  timeout?: number;
}

function ignoreCommand(criteria: readonly string[]): string {
  return `add to .gitignore: ${listSome(criteria.map(shellWord), 10)}`;
}

function outcomeLine({ outcome, explanation, reasons }: EvidenceResult): string | false {
  if (outcome === 'passed') return false;
  if (outcome === 'reproduced')
    return 'It failed as expected, and is kept as the "before": neither a pass nor a failure.';
  if (outcome === 'failed') return reasons.length === 0 && `The command ${explanation ?? 'failed'}.`;
  return `It proves nothing: the command ${explanation}.`;
}

function nextStep(result: EvidenceResult): string {
  if (result.leftovers.length > 0) return `delete them, or ${ignoreCommand(result.ignore_lines)} and record again`;
  if (result.outcome === 'changed-files') return 'keep or undo those edits, then record a command that changes no file';
  if (result.outcome === 'empty')
    return 'record a command that prints the evidence (git diff leaves out files that are not added)';
  if (result.outcome === 'not-started') return 'correct the command and record again';
  return result.reasons[0]?.next ?? 'git fable check';
}

function evidenceLines(result: EvidenceResult, style: Style): (string | false)[] {
  const { id, subjects, run, leftovers, not_required_by: unasked } = result;
  const cut = mainArtifact(result.artifacts)?.cut_bytes ?? 0;
  const warnings = [
    outcomeLine(result),
    ...result.reasons.slice(0, 5).map(({ message }) => message),
    result.integrity === 'purged' &&
      'It proves nothing: the very same bytes were purged earlier, and are not stored again. Record one whose output differs.',
    cut > 0 && `The stored output has its middle cut: ${byteSize(cut)}.`,
    unasked.length > 0 && `${listSome(unasked)} does not ask for ${run?.type} evidence, so this does not verify it.`,
    leftovers.length > 0 &&
      `The run left untracked files, and is stale while they are there: ${listSome(leftovers, 10)}`,
  ];
  return [
    `Added evidence ${style.bold(id)} for ${listSome(subjects, 20)} (${run?.type}, ${run?.provenance}${run?.strength === 'weak' ? ', weak' : ''})`,
    run?.exit_code != null && `Command exit code: ${run.exit_code}`,
    ...warnings.map((warning) => warning && style.yellow(oneLine(warning))),
    nextLine(style, nextStep(result)),
  ];
}

export function addEvidenceCommand(program: FableCommand): void {
  const command = define(program, 'add-evidence [program...]')
    .description('Run a command, or take a file or a summary, and record it as evidence for criteria.')
    .examples(
      'git fable add-evidence -c AC-1 -t test --command "npm test"',
      'git fable add-evidence -c AC-1 -t test --expect-fail -- node repro.js',
      'git fable add-evidence -c AC-2 -t screenshot --artifact-path .fable/out/login.png',
    )
    .usage('-c <id> -t <type> [options] [-- program args...]')
    .requiredOption('-c, --criterion <id>', 'the criterion that it proves (repeatable)', repeatable)
    .requiredOption('-t, --type <type>', EVIDENCE_TYPES.join(', '))
    .option('--command <line>', 'a shell command to run in this folder')
    .option('--exit-code <n>', 'attest how the command ended elsewhere; it is then not run', wholeNumber)
    .option('--artifact-path <file>', 'a file to copy into the store')
    .option('--summary <text>', 'what this shows')
    .option('--timeout <seconds>', 'end the command, and all that it started, after this long', seconds)
    .option('--expect-fail', 'record a reproduction: the command must fail');

  withSigning(withBase(command)).action(async (argv: string[], flags: Flags) => {
    // Without the dashes a stray word, such as a second id, would be run as a program.
    if (argv.length > 0 && (flags.command !== undefined || process.argv.at(-argv.length - 1) !== '--'))
      throw badInput(`Unexpected argument "${argv[0]}".`, 'give the command once: as --command "<line>", or after --');
    const { addEvidence } = await import('../../workflows/prove/add-evidence.js');
    const result = await interruptibly((signal) =>
      addEvidence({
        ...flags,
        criteria: flags.criterion.flatMap((ids) => ids.split(/,(?=\s*(?:\S*\/)?AC-)/i)),
        command: argv.length > 0 ? argv : flags.command,
        timeoutSeconds: flags.timeout,
        echo: { stdout: flags.json ? process.stderr : process.stdout, stderr: process.stderr },
        signal,
      }),
    );
    present(flags, result, (style) => evidenceLines(result, style));
    process.exitCode = result.succeeded
      ? EXIT.pass
      : result.outcome === 'interrupted'
        ? EXIT.interrupted
        : EXIT.notVerified;
  });
}
