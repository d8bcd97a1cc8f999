import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

/** A file that ships with the package, by its path from the package's root. Every bundle sits in `dist/`. */
export function packagePath(path: string): string {
  return fileURLToPath(new URL(`../${path}`, import.meta.url));
}

export function readPackageFile(path: string): string {
  return readFileSync(packagePath(path), 'utf8');
}
