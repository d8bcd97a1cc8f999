import { clip } from '../util/phrases.js';
import { badInput } from './errors.js';
import { RECORD_KINDS } from './record-kinds.js';
import type { FableRecord, Stored } from './records.js';

export function recordId(name: string, kind: FableRecord['kind']): string {
  return `${RECORD_KINDS[kind].idPrefix}-${name.slice(0, 10)}`;
}

export function idOf(stored: Pick<Stored, 'name' | 'record'>): string {
  return recordId(stored.name, stored.record.kind);
}

/** The start of the record name that an id such as `EV-3fa9c01b22` stands for. */
export function namePrefixOf(id: string): string | undefined {
  const prefixes = Object.values(RECORD_KINDS).map(({ idPrefix }) => idPrefix);
  const pattern = new RegExp(`^(?:(?:${prefixes.join('|')})-)?([0-9a-f]{4,64})$`, 'i');
  return pattern.exec(id.trim())?.[1]?.toLowerCase();
}

/** The one name that starts with an id. It throws if there are several. */
export function onlyMatch(asked: string, names: Iterable<string>): string | undefined {
  const [name, rival] = new Set(names);
  if (rival === undefined) return name;
  throw badInput(`"${clip(asked, 70)}" is the start of more than one id.`, 'give more of the id');
}

/** Those of some records whose id starts with what was asked. */
export function startingAs<S extends { name: string }>(asked: string, records: readonly S[]): S[] {
  const prefix = namePrefixOf(asked);
  return prefix === undefined ? [] : records.filter(({ name }) => name.startsWith(prefix));
}
