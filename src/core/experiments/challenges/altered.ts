import type { ProbeResult } from '../../model/challenges.js';
import type { Details } from '../../model/records.js';
import type { Alteration, Probe } from '../../toolchains/syntax/probes.js';
import { isCode } from '../../toolchains/table.js';
import { digestOf } from '../../util/digest.js';
import { clip } from '../../util/phrases.js';
import type { FileText, Suite } from '../experiment.js';

export type PlacedProbe = Probe & { path: string };

/** The changed code, altered in one way. */
export interface AlteredCode {
  edits: FileText[];
  probes: PlacedProbe[];
  /** The files with changed code that could not be altered, or not all of it. */
  unaltered: string[];
}

export function alter({ analysis, markOf }: Suite, how: Alteration, onlyPath?: string): AlteredCode {
  const { parts, code } = analysis.parts();
  const unreadable = parts.filter(({ path, kind, isGone }) => kind === 'file' && !isGone && isCode(path));
  const altered: AlteredCode = { edits: [], probes: [], unaltered: unreadable.map(({ path }) => path) };
  for (const file of code.filter(({ path }) => (onlyPath ?? path) === path)) {
    const { path, encoding } = file;
    const made = how(analysis.reader, file, { first: altered.probes.length, pathOf: markOf });
    if (!made || made.isPartial) altered.unaltered.push(path);
    if (made?.probes.length) altered.edits.push({ path, encoding, text: made.text });
    for (const probe of made?.probes ?? []) altered.probes.push({ ...probe, path });
  }
  return altered;
}

/** The results of some probes, with their paths and names. */
export function probeFindings(
  probes: readonly PlacedProbe[],
  resultOf: (probe: PlacedProbe) => Pick<ProbeResult, 'ran' | 'by' | 'ranInSuite' | 'alone'>,
): { probes: ProbeResult[]; details: Details } {
  const keyed = probes.map((probe) => ({ probe, key: digestOf([probe.path, probe.number]).slice(0, 12) }));
  const nameOf = ({ path, functionName }: PlacedProbe): string =>
    functionName ? `${clip(functionName, 80)} in ${path}` : path;
  return {
    probes: keyed.map(({ probe, key }) => ({
      key,
      kind: probe.kind,
      rows: probe.lines,
      isAdded: probe.isAdded || undefined,
      ...resultOf(probe),
    })),
    details: {
      files: Object.fromEntries(keyed.map(({ probe, key }) => [key, probe.path])),
      messages: Object.fromEntries(
        keyed.flatMap(({ probe, key }) => (probe.kind === 'statement' ? [] : [[key, nameOf(probe)]])),
      ),
    },
  };
}
