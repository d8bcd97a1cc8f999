import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Case } from '../../change/case.js';
import { readerFor, textIn } from '../../change/source-files.js';
import type { ChangedFile } from '../../core/model/change.js';
import type { ChangedSource } from '../../core/toolchains/syntax/changed-code.js';
import type { Alteration, Probe } from '../../core/toolchains/syntax/probes.js';
import { languageOf, TOOLCHAINS } from '../../core/toolchains/table.js';
import { overlayTree, writeBlob } from '../../git/checkout.js';
import { MODE } from '../../git/objects.js';

/** The target with the base's tests, helpers and snapshots in place of its own. */
export async function withOldTests(
  { repo, position, change }: Case,
  isTestFile: (path: string) => boolean,
): Promise<string> {
  const [baseTree, { tree }] = [position.baseTree ?? '', change.target];
  const inline = change.changedFiles.filter(
    ({ path, now }) => now && !isTestFile(path) && languageOf(path)?.inlineTests,
  );
  const tools = { reader: await readerFor(inline.map(({ path }) => path)), isTestFile };
  const edits: ChangedFile[] = [];
  for (const { path } of change.changedFiles.filter((file) => isTestFile(file.path)))
    edits.push({ path, now: await repo.objects.entryAt(baseTree, path) });
  for (const { path } of inline) {
    const [old = '', now = ''] = await Promise.all([baseTree, tree].map((each) => textIn(repo.objects, each, path)));
    const hasSameTests =
      [old, now]
        .map((text) =>
          tools.reader
            .read(path, text)
            ?.testSpans?.map((span) => text.slice(...span))
            .join('\n'),
        )
        .reduce((a, b) => (a === b ? a : undefined)) !== undefined;
    const parts = TOOLCHAINS.find(({ testParts }) => testParts?.file.test(path))?.testParts;
    const text = hasSameTests ? undefined : parts?.layOver({ path, base: now, target: old }, tools);
    if (text !== undefined) edits.push({ path, now: await writeBlob(repo, text) });
  }
  return overlayTree(repo, tree, edits);
}

/** A tree with the texts of some of its files replaced. */
export async function withTexts(
  { repo }: Case,
  tree: string,
  files: readonly { path: string; text: string }[],
): Promise<string> {
  const edits: ChangedFile[] = [];
  for (const { path, text } of files) {
    const [blob, entry] = [await writeBlob(repo, text), await repo.objects.entryAt(tree, path)];
    edits.push({ path, now: { ...blob, mode: entry?.mode ?? blob.mode } });
  }
  return overlayTree(repo, tree, edits);
}

/** The source files among some paths, as the base and a tree have them. */
export async function changedSources(
  { repo, position }: Case,
  tree: string,
  paths: readonly string[],
): Promise<ChangedSource[]> {
  const sources: ChangedSource[] = [];
  for (const path of paths.filter(languageOf)) {
    const entry = await repo.objects.entryAt(tree, path);
    const [before = '', text] = await Promise.all(
      [position.baseTree ?? '', tree].map((each) => textIn(repo.objects, each, path)),
    );
    if (entry && entry.mode !== MODE.symlink && text) sources.push({ path, before, text });
  }
  return sources;
}

export type PlacedProbe = Probe & { path: string };

export interface AlteredTree {
  tree: string;
  probes: PlacedProbe[];
  /** Where the probes leave their marks. */
  folder: string;
  /** The files with changed code that could not be altered, or not all of it. */
  unaltered: string[];
  /** The probes that have fired since the last call. */
  takeFired(): Set<PlacedProbe>;
}

/** Code that a test may execute. Only some of these languages can be altered. */
const CODE_FILE =
  /\.(?:[cm]?[jt]sx?|py|go|rs|java|kt|scala|groovy|rb|php|cs|fs|swift|c|cc|cpp|cxx|h|hpp|m|vue|svelte|astro|exs?|dart|lua|sh)$/;

export async function alteredTree(
  current: Case,
  tree: string,
  paths: readonly string[],
  alter: Alteration,
): Promise<AlteredTree> {
  const folder = mkdtempSync(join(current.repo.scratch(), 'probes-'));
  const pathOf = (number: number): string => join(folder, String(number));
  const reader = await readerFor(paths);
  const probes: PlacedProbe[] = [];
  const files: ChangedSource[] = [];
  const present = new Set(current.change.changedFiles.flatMap(({ path, now }) => (now ? [path] : [])));
  const unaltered = paths.filter((path) => CODE_FILE.test(path) && present.has(path) && !languageOf(path));
  for (const file of await changedSources(current, tree, paths)) {
    const made = alter(reader, file, { first: probes.length, pathOf });
    if (!made || made.isPartial) unaltered.push(file.path);
    if (!made?.probes.length) continue;
    files.push({ ...file, text: made.text });
    for (const probe of made.probes) probes.push({ ...probe, path: file.path });
  }
  const takeFired = (): Set<PlacedProbe> => {
    const fired = new Set(probes.filter(({ number }) => existsSync(pathOf(number))));
    for (const { number } of fired) rmSync(pathOf(number), { recursive: true, force: true });
    return fired;
  };
  return { tree: await withTexts(current, tree, files), probes, folder, unaltered, takeFired };
}
