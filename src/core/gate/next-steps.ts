import type { EvidenceType } from '../model/evidence-types.js';
import { VERIFY } from '../model/next-step.js';
import type { Line } from '../model/plan.js';
import { isCaptured } from '../plan/captures.js';
import { shellWord } from '../util/phrases.js';
import type { Context, Run } from './context.js';

function exampleSource(type: EvidenceType): string {
  switch (type) {
    case 'screenshot':
      return '--artifact-path <image>';
    case 'browser':
    case 'file-read':
      return '--artifact-path <file>';
    case 'log':
      return '--summary "<what you saw>"';
    case 'manual-user-confirmation':
      return '--summary "<who confirmed what>"';
    default:
      return `--command "<your ${type} command>"`;
  }
}

/** An earlier run's command, where it can be offered again just as it was. */
function repeatable({ record, details: { command, directory } }: Run): string | undefined {
  const plain = command !== undefined && command.length <= 300 && !/\p{C}|\[(?:redacted|repo|home)\]/u.test(command);
  return record.provenance === 'ad-hoc' && plain && !directory ? command : undefined;
}

/** The command that records one type of evidence for a line. */
export function recordCommand(context: Context, line: Line, type: EvidenceType, earlier?: Run): string {
  const isSupplied =
    type === 'diff'
      ? !earlier || earlier.record.provenance === 'configured'
      : type === 'log' && context.checks.length > 0;
  if (isSupplied || context.hasCheck(type) || (isCaptured(type) && context.captureOf(line))) return VERIFY;
  const command = earlier && repeatable(earlier);
  const source = command ? `--command ${shellWord(command)}` : exampleSource(type);
  return `git fable add-evidence -c ${shellWord(context.nameOf(line))} -t ${type} ${source}`;
}
