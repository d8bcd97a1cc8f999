import { randomUUID } from 'node:crypto';
import { existsSync, linkSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Role } from '../core/model/consultation.js';
import { systemCode } from '../core/model/errors.js';
import { makeFolder } from '../process/make-folder.js';
import { stateFolder } from './settings.js';

// Calls at the same time share this state with no lock: each fact is a file of its own, which appears whole or not at all.

/** One turn of a consultation. It is on disk before its program starts. */
export interface Turn {
  number: number;
  role: Role;
  armed: boolean;
  profile: string;
  model: string;
  repository: string;
  pid: number;
  /** The program's own name for the session. */
  session?: string | undefined;
  /** Absent while it runs. */
  ending?: string;
}

const cooldowns = (profile: string): string => join(stateFolder(), 'cooldowns', profile);

export function consultationFolder(id: string): string {
  return join(stateFolder(), 'consultations', id);
}

/** In milliseconds since 1970. Undefined for a profile that is not cooling down. */
export function cooldownEnd(profile: string): number | undefined {
  const ends = existsSync(cooldowns(profile)) ? readdirSync(cooldowns(profile)).map(Number) : [];
  return ends.filter((end) => end > Date.now()).sort((a, b) => b - a)[0];
}

export function startCooldown(profile: string, end: number): void {
  const folder = cooldowns(profile);
  makeFolder(folder, 0o700);
  writeFileSync(join(folder, String(Math.ceil(end))), '');
  for (const name of readdirSync(folder).filter((other) => Number(other) < Date.now()))
    rmSync(join(folder, name), { force: true });
}

export function turnsOf(id: string): Turn[] {
  const folder = consultationFolder(id);
  const names =
    /^[0-9a-f-]{36}$/.test(id) && existsSync(folder)
      ? readdirSync(folder).filter((name) => /^turn-\d+\.json$/.test(name))
      : [];
  return names
    .map((name): Turn => JSON.parse(readFileSync(join(folder, name), 'utf8')))
    .sort((a, b) => a.number - b.number);
}

/** Writes a turn. With `isNew`, it returns false if another call has taken the turn's number. */
export function saveTurn(id: string, turn: Turn, isNew: boolean): boolean {
  const path = join(consultationFolder(id), `turn-${turn.number}.json`);
  const draft = `${path}.${randomUUID()}`;
  makeFolder(dirname(path), 0o700);
  writeFileSync(draft, JSON.stringify(turn));
  try {
    (isNew ? linkSync : renameSync)(draft, path);
    return true;
  } catch (error) {
    if (systemCode(error) === 'EEXIST') return false;
    throw error;
  } finally {
    rmSync(draft, { force: true });
  }
}
