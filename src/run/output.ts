import { joined, type KeptOutput } from '../process/bounded-output.js';
import type { Attachment } from '../store/recorder.js';

const EXCERPT_LINES = 25;

export function outputArtifact(output: KeptOutput): Attachment {
  return { role: 'output', output };
}

export function lastLines(output: KeptOutput): string {
  return joined(output).subarray(-20_000).toString().trimEnd().split('\n').slice(-EXCERPT_LINES).join('\n');
}
