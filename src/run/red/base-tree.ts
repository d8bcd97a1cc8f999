import type { Case } from '../../change/case.js';
import { readerFor, textIn } from '../../change/source-files.js';
import type { ChangedFile } from '../../core/model/change.js';
import type { NamedCheck } from '../../core/model/checks.js';
import type { Policy } from '../../core/model/policy.js';
import { overlayOf } from '../../core/plan/comparison.js';
import { pruned } from '../../core/toolchains/pruning.js';
import { toolchainsOf } from '../../core/toolchains/table.js';
import type { TestParts } from '../../core/toolchains/toolchain.js';
import { isPresent, unique } from '../../core/util/collections.js';
import { globMatcher } from '../../core/util/globs.js';
import { folderOf } from '../../core/util/source-text.js';
import { overlayTree, writeBlob } from '../../git/checkout.js';
import { MODE } from '../../git/objects.js';
import type { CheckAttempt } from '../checks/check-records.js';
import { compileErrorsOf } from '../checks/compile-errors.js';
import { type TestFile, unbuiltCode } from './load-failures.js';

/** The rest are reported again in the next round. */

/** The base with the target's tests, less those that stop the others from running there. */
export class BaseTree {
  /** The change's test files that are laid over it whole, and then what was taken out of them again. */
  readonly overlay: ChangedFile[];
  readonly leftOut: string[] = [];
  readonly unbuilt: TestFile[] = [];
  /** The other files that have the target's test parts. */
  readonly withParts = new Map<string, TestParts>();
  private readonly edits = new Map<string, ChangedFile['now']>();
  /** Source files that only a test build has. */
  private readonly helpers = new Set<string>();
  private readonly isTestFile: (path: string) => boolean;
  private readonly testParts: TestParts[];

  private constructor(
    private readonly current: Case,
    policy: Policy,
    private readonly check: NamedCheck,
    private readonly base: string,
  ) {
    this.isTestFile = globMatcher(policy.tests);
    this.testParts = toolchainsOf(check)
      .map(({ testParts }) => testParts)
      .filter(isPresent);
    // A source file that the map names for its inline tests would bring the change itself along.
    this.overlay = overlayOf(current.change, policy).filter(
      ({ path }) => this.isTestFile(path) || !this.testParts.some(({ file }) => file.test(path)),
    );
  }

  static async of(current: Case, policy: Policy, check: NamedCheck, base: string): Promise<BaseTree> {
    const tree = new BaseTree(current, policy, check, base);
    await tree.layPartsOver();
    return tree;
  }

  write(): Promise<string> {
    const edits = Array.from(this.edits, ([path, now]) => ({ path, now }));
    return overlayTree(this.current.repo, this.base, [...this.overlay, ...edits]);
  }

  /** The target without the same parts of its test files. A test that needs those would fail for the lack of them. */
  writeTarget(): Promise<string> {
    const edits = Array.from(this.edits, ([path, now]) => ({ path, now })).filter(({ path }) => this.isWhole(path));
    return overlayTree(this.current.repo, this.current.change.target.tree, edits);
  }

  /** Puts some test files back as the base has them. */
  async leaveOut(paths: readonly string[]): Promise<void> {
    const { repo } = this.current;
    for (const path of paths) {
      const standIn = this.testParts.find((parts) => parts.standIn?.file.test(path))?.standIn;
      this.edits.set(
        path,
        (await repo.objects.entryAt(this.base, path)) ?? (standIn && (await writeBlob(repo, standIn.text))),
      );
      this.leftOut.push(path);
    }
  }

  /** Takes out the test code that a run's compiler refused. False if there was none. */
  async prune(tree: string, { execution, files }: CheckAttempt): Promise<boolean> {
    const { repo } = this.current;
    const byFile = compileErrorsOf(this.check, execution, files);
    const reader = await readerFor([...byFile.keys()]);
    let hasPruned = false;
    for (const [path, own] of byFile) {
      const text = (await textIn(repo.objects, tree, path)) ?? '';
      const rest = pruned(reader, { path, text, isAllTests: this.isTestFile(path) || this.helpers.has(path) }, own);
      if (!rest) continue;
      this.edits.set(path, await writeBlob(repo, rest.text));
      if (rest.unbuilt) this.unbuilt.push(unbuiltCode(path, rest.unbuilt));
      hasPruned = true;
    }
    return hasPruned;
  }

  private isWhole(path: string): boolean {
    return this.isTestFile(path) || this.overlay.some((file) => file.path === path);
  }

  private async layPartsOver(): Promise<void> {
    const { repo, change } = this.current;
    const mixed = change.changedFiles.flatMap(({ path, now }) => {
      const parts = this.testParts.find(({ file }) => file.test(path));
      return parts && now && now.mode !== MODE.symlink && !this.isWhole(path) ? [{ path, parts }] : [];
    });
    const tools = { reader: await readerFor(mixed.map(({ path }) => path)), isTestFile: this.isTestFile };
    const helpers: string[] = [];
    for (const { path, parts } of mixed)
      for (const declarer of unique([
        path,
        ...['lib.rs', 'main.rs', 'mod.rs'].map((name) => folderOf(path) + name),
        `${folderOf(path).slice(0, -1)}.rs`,
      ]))
        helpers.push(
          ...(parts.filesOfTests?.(declarer, (await textIn(repo.objects, change.target.tree, declarer)) ?? '') ?? []),
        );
    for (const { path, parts } of mixed) {
      const [base, target = ''] = await Promise.all(
        [this.base, change.target.tree].map((tree) => textIn(repo.objects, tree, path)),
      );
      const isHelper = helpers.some((each) => path === each || (each.endsWith('/') && path.startsWith(each)));
      if (isHelper) this.helpers.add(path);
      const text = isHelper ? target : parts.layOver({ path, base, target }, tools);
      if (text === undefined) continue;
      this.edits.set(path, await writeBlob(repo, text));
      this.withParts.set(path, parts);
    }
  }
}
