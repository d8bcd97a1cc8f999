import { existsSync, mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import type { Case } from '../../change/case.js';
import { readerFor, textIn } from '../../change/source-files.js';
import type { ChangedFile } from '../../core/model/change.js';
import type { Policy } from '../../core/model/policy.js';
import { type Probe, withProbes } from '../../core/toolchains/syntax/probes.js';
import { languageOf, TOOLCHAINS } from '../../core/toolchains/table.js';
import { globMatcher } from '../../core/util/globs.js';
import { overlayTree, writeBlob } from '../../git/checkout.js';
import { MODE } from '../../git/objects.js';

/** The target with the base's tests, helpers and snapshots in place of its own. */
export async function withOldTests({ repo, position, change }: Case, policy: Policy): Promise<string> {
  const [isTestFile, baseTree, { tree }] = [globMatcher(policy.tests), position.baseTree ?? '', change.target];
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

export interface Probed {
  tree: string;
  probes: (Probe & { path: string })[];
  /** Whether a probe has fired in any run so far. */
  hasFired(probe: Probe): boolean;
}

/** A tree in which the changed code of some files reports that it ran. */
export async function probed({ repo, position }: Case, tree: string, paths: readonly string[]): Promise<Probed> {
  const folder = mkdtempSync(join(repo.scratch(), 'probes-'));
  const pathOf = (number: number): string => join(folder, String(number));
  const reader = await readerFor(paths);
  const probes: Probed['probes'] = [];
  const edits: ChangedFile[] = [];
  for (const path of paths.filter(languageOf)) {
    const entry = await repo.objects.entryAt(tree, path);
    const [before = '', text] = await Promise.all(
      [position.baseTree ?? '', tree].map((each) => textIn(repo.objects, each, path)),
    );
    const made =
      entry && entry.mode !== MODE.symlink && text
        ? withProbes(reader, { path, before, text }, { first: probes.length, pathOf })
        : undefined;
    if (!made || !entry) continue;
    edits.push({ path, now: { ...(await writeBlob(repo, made.text)), mode: entry.mode } });
    probes.push(...made.probes.map((probe) => ({ ...probe, path })));
  }
  return { tree: await overlayTree(repo, tree, edits), probes, hasFired: ({ number }) => existsSync(pathOf(number)) };
}
