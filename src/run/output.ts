import type { CommandResult } from '../process/run-command.js';
import type { NewArtifact } from '../store/draft.js';
import { plainMime } from '../store/media.js';

export function outputArtifact({ output, cutBytes }: Pick<CommandResult, 'output' | 'cutBytes'>): NewArtifact {
  // A cut can split a character, so a cut output is judged by its start.
  const mime = plainMime(cutBytes > 0 ? output.subarray(0, output.lastIndexOf(0x0a, 65_536) + 1) : output);
  return { role: 'output', bytes: output, mime, cutBytes };
}

const EXCERPT_ROWS = 25;

export function lastRows({ output }: Pick<CommandResult, 'output'>): string {
  return output.subarray(-20_000).toString().trimEnd().split('\n').slice(-EXCERPT_ROWS).join('\n');
}
