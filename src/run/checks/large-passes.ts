import type { KeptOutput } from '../../process/bounded-output.js';
import type { Attachment } from '../../store/recorder.js';
import type { Execution } from './execute-check.js';
import { LARGE_SUITE } from './stored-results.js';

const KEPT = { head: 2048, tail: 6144 };

function shortened(output: KeptOutput): KeptOutput {
  const { head, tail, keptHead, keptTail, cutBytes } = output;
  const [start, end] = cutBytes === 0 ? [head.length, head.length] : [keptHead, keptTail];
  const total = cutBytes === 0 ? head.length : keptHead + cutBytes + keptTail;
  const kept = { keptHead: Math.min(start, KEPT.head), keptTail: Math.min(end, KEPT.tail) };
  const cut = total - kept.keptHead - kept.keptTail;
  return cut > 0 ? { head, tail: cutBytes === 0 ? head : tail, ...kept, cutBytes: cut } : output;
}

/**
 * What a run keeps of its files. A large suite that passed has every test's name and outcome in its results. Its
 * reports and most of its output add only timings, which are new each time and would be most of the store.
 */
export function keptArtifacts({ outcome, tests = [], artifacts }: Execution, needsOutput: boolean): Attachment[] {
  const isLargePass = outcome === 'passed' && tests.length > LARGE_SUITE;
  if (!isLargePass || !artifacts.some(({ role }) => role === 'results')) return artifacts;
  return artifacts
    .filter(({ role }) => role !== 'report')
    .map((artifact) =>
      'output' in artifact && !needsOutput ? { ...artifact, output: shortened(artifact.output) } : artifact,
    );
}
