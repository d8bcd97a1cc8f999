import { isFablePath } from '../../core/model/paths.js';
import type { Policy } from '../../core/model/policy.js';
import { commandWords } from '../../core/toolchains/common/shell.js';
import { isLockfile, TOOLCHAINS } from '../../core/toolchains/table.js';
import { digestOf, sha256 } from '../../core/util/digest.js';
import { LIMITS } from '../../core/util/limits.js';
import { fileNameOf } from '../../core/util/source-text.js';
import type { Objects, TreeEntry } from '../../git/objects.js';
import type { IgnoredFile } from './ignored-files.js';

/** Lockfiles, manifests and whatever else an install reads. */
export function isDependencyFile(path: string): boolean {
  return (
    /\.lock$|(?:^|\/)patches\//.test(path) ||
    isLockfile(path) ||
    TOOLCHAINS.some(({ packages }) => packages?.manifest.test(path) || packages?.alsoRead?.test(path))
  );
}

/** What stands for a file in the key. The project's own version is left out of it, so that a release reinstalls nothing. */
async function installedPartOf(objects: Objects, { name, oid }: TreeEntry, setup: string): Promise<string> {
  const withoutVersion = TOOLCHAINS.find(
    ({ packages }) => packages?.manifest.test(name) || packages?.lockfile?.test(fileNameOf(name)),
  )?.packages?.withoutOwnVersion;
  const blob = withoutVersion && (await objects.reader.read(oid, LIMITS.guardedFileBytes));
  if (!withoutVersion || !blob?.bytes.length) return oid;
  return sha256(withoutVersion(fileNameOf(name), blob.bytes.toString('latin1'), setup));
}

/** Install scripts that read only what the key covers anyway. */
const HARMLESS_SCRIPT = /^(?:husky(?: install)?|lefthook install|patch-package|prisma generate)$/;

const INSTALL = String.raw`(?:npm (?:ci|install)|(?:pnpm|yarn|bun|poetry|\.venv/bin/pip) install|uv sync|python3 -m venv)\b[^&;|$\x60]*`;
/** A folder that is entered only to run a package manager is no input: its manifests are. */
const INSTALL_IN_FOLDER = new RegExp(String.raw`\bcd \S+ (?=(?:&& ${INSTALL})+(?:&& cd \.\.|$))`, 'g');

const RUNS_A_SCRIPT =
  /\b(?:(?:npm|pnpm|yarn|bun) (?:run|exec)|npx|make)\b(?! (?:--no-install )?(?:prisma generate|playwright install))/;

/** Whether an install runs the project's own code, or copies it. What it leaves could then be the code of an earlier run. */
async function installReadsSources(objects: Objects, setup: string, files: readonly TreeEntry[]): Promise<boolean> {
  if (/\binstall\b[^&;|]*(?<!-e|--editable) \.(?=[\s[]|$)/.test(setup)) return true;
  if (RUNS_A_SCRIPT.test(setup)) return true;
  const manifests = files.filter(({ name }) => /(?:^|\/)package\.json$/.test(name));
  const texts = await Promise.all(
    manifests.map(async ({ oid }) => (await objects.reader.read(oid, LIMITS.jsonFileBytes))?.bytes.toString() ?? ''),
  );
  const runsScripts = !setup.split(/[&;|\n]+/).every((step) => /^\s*cd |\s--ignore-scripts(?:\s|$)/.test(step));
  return texts.some((text) => {
    const scripts = Array.from(
      text.matchAll(/"(?:(?:pre|post)?install|prepare)"\s*:\s*"([^"]*)/g),
      ([, script = '']) => script,
    );
    return /:\s*"file:/.test(text) || (runsScripts && scripts.some((script) => !HARMLESS_SCRIPT.test(script)));
  });
}

/** Which files an install reads. They include any path that `setup` names, such as its script. */
export async function installInputs(
  objects: Objects,
  setup: string,
  files: readonly TreeEntry[],
): Promise<{ everything: boolean; isInput(path: string): boolean }> {
  const named = commandWords(setup.replace(INSTALL_IN_FOLDER, ''))
    .flat()
    .flatMap((word) => word.split('='))
    .map((word) => word.replace(/^\.\/|\/$/g, ''))
    .filter(Boolean);
  // `test` is far more often the shell's command than the folder.
  const isNamed = (path: string): boolean =>
    named.some((word) => path === word || (word !== 'test' && path.startsWith(`${word}/`)));
  const everything = setup !== '' && (await installReadsSources(objects, setup, files));
  return { everything, isInput: (name) => (everything ? !isFablePath(name) : isNamed(name) || isDependencyFile(name)) };
}

/** Dependency folders are kept for as long as this stays the same. */
export async function dependencyKey(
  objects: Objects,
  { setup = '', keep }: Policy,
  files: readonly TreeEntry[],
  ignored: readonly IgnoredFile[] = [],
): Promise<string> {
  const { everything, isInput } = await installInputs(objects, setup, files);
  const inputs = files
    .filter(({ name }) => setup !== '' && isInput(name))
    .map(async (file) => `${everything ? file.oid : await installedPartOf(objects, file, setup)} ${file.name}`);
  return digestOf({
    setup,
    keep,
    inputs: await Promise.all(inputs),
    ignored: ignored.filter(({ path }) => isInput(path)).map(({ path, bytes }) => `${sha256(bytes)} ${path}`),
    node: process.versions.modules,
  });
}
