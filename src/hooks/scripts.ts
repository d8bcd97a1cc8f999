import { readFileSync, statSync } from 'node:fs';
import type { HookName } from '../core/model/hook-files.js';

export type HookFlags = Record<HookName, string>;

export const OUTDATED = 'it is of another version of git fable';

/** The text of a script, byte for byte. It is empty if there is none. */
export const scriptAt = (path: string): string =>
  statSync(path, { throwIfNoEntry: false })?.isFile() ? readFileSync(path, 'latin1') : '';

export function withOptions(snippet: string, options: Partial<HookFlags>): string {
  return snippet
    .replaceAll('\r\n', '\n')
    .replace(/hooks run (pre-push|pre-commit)/g, (call, name: HookName) => `${call} ${options[name] ?? ''}`.trimEnd());
}
