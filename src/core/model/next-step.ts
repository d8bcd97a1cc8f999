import { shellWord } from '../util/phrases.js';
import type { EvidenceType } from './evidence-types.js';

/** What to do about a reason. `advice` comes before the command, and is all there is to an `edit`. */
export type NextStep = { advice?: string | undefined } & (
  | { do: 'edit' | 'init' | 'fetch' | 'plan' | 'check' | 'verify' | 'set check' }
  | { do: 'set verify'; repository?: string }
  | { do: 'approve'; subject: string | string[]; isTest?: boolean }
  | { do: 'show' | 'sign' | 'blocker resolve'; ids: string[] }
  | { do: 'add-evidence'; line: string; type: EvidenceType; command?: string | undefined }
  | { do: 'map'; line: string; remove?: string; test?: { name: string; file: string | undefined } }
  | { do: 'review'; flag: '-c' | '--aspect'; subject: string }
);

/** What was judged, if it was not the files on disk against the base branch. A next step must be about the same. */
export interface StepScope {
  commit?: string | undefined;
  staged?: boolean | undefined;
  base?: string | undefined;
}

export interface FormattedStep {
  do: NextStep['do'];
  advice: string | undefined;
  command: string | undefined;
}

const EXAMPLE_SOURCES: Partial<Record<EvidenceType, string>> = {
  screenshot: '--artifact-path <image>',
  browser: '--artifact-path <file>',
  'file-read': '--artifact-path <file>',
  log: '--summary "<what you saw>"',
  'manual-user-confirmation': '--summary "<who confirmed what>"',
};

function argumentsOf(step: NextStep, { commit, staged, base }: StepScope): (string | false | undefined)[] {
  const baseFlag = base !== undefined && `--base ${shellWord(base)}`;
  const scopeFlags = [staged ? '--staged' : commit !== undefined && `--commit ${shellWord(commit)}`, baseFlag];
  switch (step.do) {
    case 'edit':
    case 'init':
    case 'fetch':
      return [];
    case 'plan':
      return ['"<goal>"'];
    case 'check':
    case 'verify':
    case 'set check':
      return scopeFlags;
    case 'set verify':
      return [step.repository, ...scopeFlags];
    case 'approve': {
      const subjects = [step.subject].flat().map(shellWord);
      if (step.isTest) return ['--test', ...subjects, '--reason "<why>" --expires 14d', ...scopeFlags];
      return [...subjects, '--reason "<why>"', ...scopeFlags];
    }
    case 'show':
    case 'sign':
      return step.ids;
    case 'blocker resolve':
      return [...step.ids, baseFlag];
    case 'add-evidence': {
      const example = EXAMPLE_SOURCES[step.type] ?? `--command "<your ${step.type} command>"`;
      const source = step.command === undefined ? example : `--command ${shellWord(step.command)}`;
      return ['-c', shellWord(step.line), '-t', step.type, source, baseFlag];
    }
    case 'map':
      if (step.test)
        return [
          shellWord(step.line),
          '--test',
          shellWord(step.test.name),
          step.test.file && `--file ${shellWord(step.test.file)}`,
        ];
      return [shellWord(step.line), step.remove ? `--remove --test ${shellWord(step.remove)}` : '--test "<its name>"'];
    case 'review':
      return [step.flag, shellWord(step.subject), '-v supports -n "<what was checked>"', ...scopeFlags];
  }
}

export function formatStep(step: NextStep, scope: StepScope = {}): FormattedStep {
  const words = ['git fable', step.do, ...argumentsOf(step, scope)].filter(Boolean);
  return { do: step.do, advice: step.advice, command: step.do === 'edit' ? undefined : words.join(' ') };
}

/** The one text of a step that the terminal, JSON and MCP all show. */
export function stepText({ advice, command }: FormattedStep): string {
  return [advice, command].filter(Boolean).join(': ');
}

export function approveCommand(subject: string | string[], scope?: StepScope): string {
  return stepText(formatStep({ do: 'approve', subject }, scope));
}
