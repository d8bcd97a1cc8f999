import { chmodSync, lstatSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';

/** Makes a folder, and each one below it, writable for its owner. */
export function unlock(folder: string): void {
  chmodSync(folder, 0o700);
  for (const entry of readdirSync(folder, { withFileTypes: true }))
    if (entry.isDirectory()) unlock(join(folder, entry.name));
}

/** Removes a folder that commands have written to. They may have left read-only folders in it, as Go does. Links are not followed. */
export function removeFolder(path: string): void {
  const remove = (): void => rmSync(path, { recursive: true, force: true, maxRetries: 3 });
  try {
    remove();
  } catch {
    if (lstatSync(path).isDirectory()) unlock(path);
    remove();
  }
}
