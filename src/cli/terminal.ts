import pc from 'picocolors';
import { FableError } from '../core/model/errors.js';
import { manyLines, oneLine, safeJson } from '../core/render/plain-text.js';
import type { Style } from '../core/render/style.js';
import { byteSize } from '../core/util/phrases.js';

export const EXIT = { pass: 0, notVerified: 1, cannotJudge: 2, interrupted: 130 } as const;

export interface JsonFlag {
  json?: boolean;
}

export function styleOf(stream: NodeJS.WriteStream): Style {
  return pc.createColors(stream.isTTY === true && !process.env.NO_COLOR && process.env.TERM !== 'dumb');
}

export function say(text: string): void {
  process.stdout.write(`${text}\n`);
}

let isOneStream = false;

export function warnOnStandardOutput(isOn: boolean): void {
  isOneStream = isOn;
}

/** On GitHub, standard error is outside any fence, so nothing there may look like a command to the runner. */
export function warn(text: string): void {
  if (isOneStream) say(text);
  else
    process.stderr.write(
      `${process.env.GITHUB_ACTIONS ? text.replace(/(?<=##)(?=\[)|(?<=^\s*:)(?=:)/gm, ' ') : text}\n`,
    );
}

/** Prints a command's result, as JSON or as lines. The lines' maker makes any user's text in them safe. */
export function present(
  flags: JsonFlag,
  value: unknown,
  lines: (style: Style) => string | (string | false | null)[],
): void {
  say(
    flags.json
      ? // GitHub's runner takes `##[` for a command anywhere in a line.
        safeJson(value).replaceAll('##[', '#\\u0023[')
      : [lines(styleOf(process.stdout))]
          .flat()
          .filter((line) => typeof line === 'string')
          .join('\n'),
  );
}

export function nextLine(style: Style, command: string): string {
  return `${style.bold('Next:')} ${oneLine(command)}`;
}

export function renderError({ message, next }: Pick<FableError, 'message' | 'next'>): string {
  const style = styleOf(process.stderr);
  return `${style.red('error:')} ${manyLines(message).replaceAll('\n', '\n       ')}\n${nextLine(style, next)}`;
}

/** Standard input, whole. Past a limit it is refused, with the rest unread. */
export async function readStandardInput(mostBytes: number): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > mostBytes)
      throw new FableError(
        'too-large',
        `Standard input is larger than the limit of ${byteSize(mostBytes)}.`,
        'give less at a time',
      );
  }
  return Buffer.concat(chunks);
}
