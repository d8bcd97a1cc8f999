import type { Line, TestHint } from '../model/plan.js';
import type { LineMapping, MapEntry, TestMap } from '../model/test-map.js';
import { groupBy, indexBy } from '../util/collections.js';
import { parseAddress } from './ids.js';

export function portablePath(path: string): string {
  return path.replaceAll('\\', '/').replace(/^(?:\.\/)+/, '');
}

/** Gives each line its part of the map. Where plans share an id, its bare form stays with the line that has landed. */
export function lineMappings(
  map: TestMap,
  lines: readonly Line[],
  isOpen: (line: Line) => boolean,
): (line: Line) => LineMapping & { code: string[] } {
  const byId = groupBy(lines, ({ id }) => id);
  const entries = Object.entries(map).map(([key, entry]) => ({ address: parseAddress(key), entry }));
  const entriesById = indexBy(entries, ({ address }) => (address ? [address.id] : []));
  const byName = indexBy(
    lines.filter(({ hints }) => hints),
    ({ hints = [] }) => hints.flatMap(({ name }) => name ?? []),
  );
  /** A name that two scenarios share identifies neither. A scenario that rewrites a landed one does not count twice. */
  const usableHint = (line: Line, hint: TestHint): TestHint[] => {
    const namesakes = hint.isImplied ? (byName.get(hint.name ?? '') ?? []) : [];
    // A scenario's own name outranks another's example.
    const hasItAsOwn = (other: Line): boolean =>
      hint.isSpelling || other.hints?.[0]?.name === hint.name || !other.hints?.some(({ isSpelling }) => isSpelling);
    const rivals = namesakes.filter(
      (other) => other !== line && hasItAsOwn(other) && (other.id !== line.id || (isOpen(other) && isOpen(line))),
    );
    if (rivals.length === 0) return [hint];
    return hint.file === undefined || rivals.some(({ plan }) => plan === line.plan)
      ? []
      : [{ ...hint, needsFile: true }];
  };
  return (line) => {
    const sharedId = (byId.get(line.id)?.length ?? 0) > 1 && isOpen(line);
    const hints = line.hints?.flatMap((hint) => usableHint(line, hint));
    const named = entriesById.get(line.id);
    if (!named) return { rows: [], sharedId, hints, code: [] };
    const own: MapEntry[] = named
      .filter(({ address }) => (address?.plan === undefined ? !sharedId : address.plan === line.plan))
      .map(({ entry }) => entry);
    const rows = own
      .flatMap(({ tests = [] }) => tests)
      .map(({ name, file }) => ({ name: name.trim(), file: file && portablePath(file) }));
    return { rows, sharedId, hints, code: own.flatMap(({ code = [] }) => code) };
  };
}
