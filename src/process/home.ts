import { homedir } from 'node:os';

/** A path from a setting, where no shell has expanded a leading `~`. */
export function withHome(path: string): string {
  return path.replace(/^~(?=$|[/\\])/, () => homedir());
}
