import { listFailures } from '../core/test-reports/failure-listing.js';
import type { TestResult } from '../core/test-reports/report.js';
import { decodeLoosely } from '../core/util/text.js';
import { joined, type KeptOutput } from '../process/bounded-output.js';
import type { Attachment } from '../store/recorder.js';

const EXCERPT_LINES = 25;

export function outputArtifact(output: KeptOutput): Attachment {
  return { role: 'output', output };
}

/** Nobody has reviewed what an experiment prints. So this keeps why some tests failed or, if none says, all of it. */
export function reasonArtifact(failed: readonly TestResult[], output: KeptOutput): Attachment {
  return failed.some(({ message }) => message?.trim())
    ? { role: 'output', mime: 'text/plain', bytes: Buffer.from(listFailures(failed)) }
    : outputArtifact(output);
}

export function lastLines(output: KeptOutput): string {
  return joined(output).subarray(-20_000).toString().trimEnd().split('\n').slice(-EXCERPT_LINES).join('\n');
}

export const textOf = (output: KeptOutput): string => decodeLoosely(joined(output));
