import { digestOf } from '../util/digest.js';
import type { FableRecord, RunRecord } from './records.js';

/** Whether a run is a pass that really happened, and so can be recorded again for another commit. */
export function isOriginalPass({ outcome, provenance, red, reusedFrom }: RunRecord): boolean {
  return outcome === 'passed' && provenance === 'configured' && !red && !reusedFrom;
}

const workOf = ({ type, command, capture, check, inputs, head, ignored }: RunRecord): string =>
  digestOf([type, command, capture, check?.digest, inputs ?? head.content, ignored?.key]);

/** Whether a record repeats a pass of the same command on the same files. */
export function repeats(record: RunRecord, source: RunRecord): boolean {
  return record.outcome === 'passed' && isOriginalPass(source) && workOf(record) === workOf(source);
}

/** A source's signature covers what the source says. A record that says anything else gets no trust from it. */
export function claimsTheSame(record: RunRecord, source: RunRecord): boolean {
  const claimsOf = ({ lines, check, against }: RunRecord): string => digestOf([lines, check, against?.base]);
  return repeats(record, source) && claimsOf(record) === claimsOf(source);
}

export function sourceNameOf(record: FableRecord): string | undefined {
  return record.kind === 'run' ? record.reusedFrom : undefined;
}
