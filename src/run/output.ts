import { joined, type KeptOutput } from '../process/bounded-output.js';
import type { Attachment } from '../store/recorder.js';

const EXCERPT_ROWS = 25;

export function outputArtifact(output: KeptOutput): Attachment {
  return { role: 'output', output };
}

export function lastRows(output: KeptOutput): string {
  return joined(output).subarray(-20_000).toString().trimEnd().split('\n').slice(-EXCERPT_ROWS).join('\n');
}
