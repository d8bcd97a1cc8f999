import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { SYSTEM } from './systems.js';

/** Hands a file to the user's browser, and does not wait for it. False where there is no program to do that. */
export async function openFile(path: string): Promise<boolean> {
  const child = spawn(process.env.BROWSER || SYSTEM.opener, [path], { detached: true, stdio: 'ignore' });
  child.unref();
  return once(child, 'spawn').then(
    () => true,
    () => false,
  );
}
