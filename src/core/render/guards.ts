import { approveCommand, type StepScope } from '../model/next-step.js';
import type { FindingView } from '../model/verdict.js';
import { oneLine } from './plain-text.js';
import type { Style } from './style.js';

export function findingLines(findings: readonly FindingView[], style: Style): string[] {
  return findings.map(
    ({ id, rule, file, line, message }) =>
      `${style.red(rule)} ${style.bold(`${oneLine(file)}:${line}`)} ${oneLine(message)} ${style.dim(`(${id})`)}`,
  );
}

export function nextForFindings([first, other]: readonly FindingView[], scope?: StepScope): string {
  const cure =
    first?.guard === 'secret'
      ? 'replace the secret and keep it out of every commit'
      : `undo ${other ? 'those' : 'that'}`;
  return `${cure} or, where it is meant: ${approveCommand(first?.id ?? '', scope)}`;
}
