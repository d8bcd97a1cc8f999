import { basename } from 'node:path';
import { badInput, type FableError } from '../core/model/errors.js';
import { CHECK_TYPES, EVIDENCE_TYPES, type EvidenceType, OUTPUT_TYPES } from '../core/model/evidence-types.js';
import { assertTimeout, checkedText } from '../core/model/input-checks.js';
import { CONFIG_PATH } from '../core/model/paths.js';
import { isOneOf } from '../core/util/collections.js';
import { clip, shellWord } from '../core/util/phrases.js';
import type { Where } from '../process/paths.js';
import type { Command, Echo } from '../process/run-command.js';
import { readUserFile } from '../process/user-file.js';
import type { NewArtifact } from '../store/draft.js';
import { mimeOf } from '../store/media.js';
import type { Signing } from '../store/recorder.js';

export interface EvidenceOptions extends Where, Signing {
  /** Criterion ids, such as `AC-1` or `<slug>/AC-1`. */
  criteria: readonly string[];
  type: string;
  /** A line for the shell, or a program with its arguments. It runs in `cwd`. */
  command?: Command | undefined;
  /** Says how the command ended elsewhere. It is then not run, and the evidence is attested. */
  exitCode?: number | undefined;
  artifactPath?: string | undefined;
  summary?: string | undefined;
  timeoutSeconds?: number | undefined;
  /** Record a reproduction: the command must fail. */
  expectFail?: boolean | undefined;
  base?: string | undefined;
  /** Where the command's output is shown as it runs. */
  echo?: Echo | undefined;
  signal?: AbortSignal | undefined;
}

export interface EvidenceRequest {
  type: EvidenceType;
  /** The command as text, for the record. */
  commandLine: string | undefined;
  /** The command, if it is ours to run. */
  toRun: Command | undefined;
  summary: string | undefined;
}

/** Applies each type's rules before anything is run or stored. */
export function checkedRequest(options: EvidenceOptions): EvidenceRequest {
  const { type, command, exitCode, artifactPath, timeoutSeconds, criteria } = options;
  const usage = (flags: string): string =>
    `git fable add-evidence -c ${shellWord(criteria[0] ?? 'AC-1')} -t ${isOneOf(EVIDENCE_TYPES, type) ? type : 'test'} ${flags}`;
  const refuse = (message: string, flags = '--command "<command>"'): FableError => badInput(message, usage(flags));

  if (!isOneOf(EVIDENCE_TYPES, type))
    throw refuse(`Unknown evidence type "${clip(type, 40)}". The types are ${EVIDENCE_TYPES.join(', ')}.`);
  if (criteria.length === 0) throw refuse('No criterion is named.');
  const spelled =
    typeof command === 'object' ? command.map((word) => (word === '' ? '""' : shellWord(word))).join(' ') : command;
  const commandLine =
    spelled === undefined ? undefined : checkedText(spelled, 'command', usage('--command "<command>"'));
  if (commandLine?.includes('\0')) throw refuse('The command contains a NUL character.');
  const summary =
    options.summary === undefined ? undefined : checkedText(options.summary, 'summary', usage('--summary "<text>"'));
  const toRun = exitCode === undefined && artifactPath === undefined ? command : undefined;

  if (exitCode !== undefined && !(Number.isInteger(exitCode) && Math.abs(exitCode) < 2 ** 32))
    throw refuse('--exit-code must be a whole number.');
  assertTimeout(timeoutSeconds, usage('--timeout 600 --command "<command>"'));
  if (timeoutSeconds !== undefined && !toRun) throw refuse('--timeout needs a command that git fable runs.');
  if (options.expectFail && !command)
    throw refuse('--expect-fail needs a command.', '--expect-fail --command "<command>"');
  if (command && artifactPath !== undefined && exitCode === undefined)
    throw refuse(
      'With --artifact-path the command is not run, so --exit-code must say how it ended.',
      '--command "<command>" --artifact-path <file> --exit-code <n>',
    );
  if (isOneOf(CHECK_TYPES, type) && !command)
    throw refuse(`${type} evidence needs a command: a file or a summary alone proves nothing.`);
  if (isOneOf(OUTPUT_TYPES, type) && !toRun && artifactPath === undefined)
    throw refuse(`${type} evidence needs a command's output or a file: a summary alone proves nothing.`);
  if (type === 'screenshot' && artifactPath === undefined)
    throw refuse('screenshot evidence needs an image file.', '--artifact-path <image>');
  if (!command && artifactPath === undefined && summary === undefined)
    throw refuse(`${type} evidence needs a summary, a file or a command.`, '--summary "<text>"');
  return { type, commandLine, toRun, summary };
}

export function isBlank(bytes: Buffer): boolean {
  return bytes.every((byte) => byte === 0x20 || (byte >= 0x09 && byte <= 0x0d));
}

export async function readArtifactFile(
  cwd: string,
  path: string,
  type: EvidenceType,
  maxBytes: number,
): Promise<NewArtifact> {
  const subject = `The artifact "${path}"`;
  const next = `give --artifact-path the file that holds the ${type} evidence`;
  const nextIfTooLarge = `give a smaller file, or raise limits.artifactBytes in ${CONFIG_PATH}`;
  const refuse = (problem: string): FableError => badInput(`${subject} ${problem}.`, next);

  const bytes = readUserFile({ cwd }, path, { mostBytes: maxBytes, subject, next, nextIfTooLarge });
  const mime = await mimeOf(bytes, basename(path));
  if (type === 'screenshot' && !mime.startsWith('image/'))
    throw refuse('is not an image (PNG, JPEG, GIF, WebP, BMP, TIFF, AVIF, HEIC or SVG)');
  if (isOneOf(OUTPUT_TYPES, type) && isBlank(bytes)) throw refuse('is empty');
  return { role: 'file', bytes, mime };
}
