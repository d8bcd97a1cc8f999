import { posix } from 'node:path';
import type { Case } from '../../change/case.js';
import { exactTextIn, textIn } from '../../change/source-files.js';
import type { Analysis } from '../../core/analysis/analyse.js';
import type { Experiment, FileText, Side } from '../../core/experiments/experiment.js';
import { withCuts } from '../../core/experiments/unbuilt.js';
import type { NamedCheck } from '../../core/model/checks.js';
import type { Policy } from '../../core/model/policy.js';
import { mappedFiles, overlayOf } from '../../core/plan/comparison.js';
import type { Source } from '../../core/toolchains/syntax/language.js';
import { languageOf, TOOLCHAINS, toolchainsOf } from '../../core/toolchains/table.js';
import type { PartTools, TestParts, Toolchain } from '../../core/toolchains/toolchain.js';
import { memo } from '../../core/util/collections.js';
import { MODE, objectId } from '../../git/objects.js';
import type { Contents } from '../workspace/contents.js';

/** Makes the contents of an experiment: one side's code, with the other side's tests laid over it. */
export class ExperimentTrees {
  /** Source files that only a test build has. */
  private readonly helpers = new Set<string>();
  private readonly sides: Record<Side, string>;

  constructor(
    private readonly current: Case,
    private readonly analysis: Analysis,
  ) {
    this.sides = { base: current.position.baseTree ?? '', target: current.change.target.tree };
  }

  async of({
    check,
    code,
    tests,
    edits = [],
    reverted = [],
    cuts = [],
  }: Pick<Experiment, 'code' | 'tests' | 'edits' | 'reverted' | 'cuts'> & { check?: NamedCheck }): Promise<Contents> {
    const { repo } = this.current;
    const whole = code === tests ? [] : this.wholeFiles(tests);
    const entryOf = (side: Side) => async (path: string) => ({
      path,
      now: await repo.objects.entryAt(this.sides[side], path),
    });
    const laidOver = await Promise.all([...whole.map(entryOf(tests)), ...reverted.map(entryOf('base'))]);
    // A file that is put back keeps the tests that the target has inside it.
    const isMixed = code !== tests || reverted.length > 0;
    const parts = (isMixed && check ? await this.testParts(check, tests, edits) : []).filter(
      ({ path }) => code !== tests || reverted.includes(path),
    );
    const edited = await Promise.all(edits.map((edit) => (tests === 'target' ? this.withTargetsTests(edit) : edit)));
    const texts = withCuts([], [...edited, ...parts, ...cuts]).map(async ({ path, text, encoding }) => {
      const bytes = text === undefined ? undefined : Buffer.from(text, encoding);
      const { mode = MODE.file } = (await repo.objects.entryAt(this.sides.target, path)) ?? {};
      return { path, now: bytes && { mode, oid: objectId('blob', bytes, repo.places.oidLength), bytes } };
    });
    const all = [...laidOver, ...(await Promise.all(texts))];
    return {
      tree: this.sides[code],
      overlay: new Map(all.map(({ path, now }) => [path, now?.mode === MODE.tree ? undefined : now])),
    };
  }

  isAllTests(path: string): boolean {
    return this.analysis.roleOf(path) === 'test' || this.helpers.has(path);
  }

  /** An edit that undoes a function keeps the tests that the target has inside it. */
  private async withTargetsTests(edit: FileText): Promise<FileText> {
    const { path, text } = edit;
    const parts = this.testPartsOf(TOOLCHAINS, path);
    const target = parts?.areInsideFunctions && (await exactTextIn(this.current.repo.objects, this.sides.target, path));
    return { ...edit, text: (target && parts?.layOver({ path, base: text, target: target.text }, this.tools)) || text };
  }

  private testPartsOf(toolchains: readonly Toolchain[], path: string): TestParts | undefined {
    const parts = toolchains.find(({ testParts }) => testParts?.file.test(path))?.testParts;
    return parts?.areInsideFunctions && !this.analysis.holdsTests(path) ? undefined : parts;
  }

  private get tools(): PartTools {
    return { reader: this.analysis.reader, isTestFile: (path) => this.analysis.roleOf(path) === 'test' };
  }

  /** The changed files that hold tests beside other things, each with one side's tests and the other side's rest. */
  private async testParts(check: NamedCheck, tests: Side, edits: readonly FileText[] = []): Promise<FileText[]> {
    const { repo, change } = this.current;
    const { tools } = this;
    const whole = new Set(this.wholeFiles(tests));
    const mixed = change.changedFiles.flatMap(({ path, now }) => {
      const parts = this.testPartsOf(toolchainsOf(check), path);
      return parts && now && now.mode !== MODE.symlink && !whole.has(path) ? [{ path, parts }] : [];
    });
    const read = (side: Side, path: string) => exactTextIn(repo.objects, this.sides[side], path);
    const files: FileText[] = [];
    for (const { path, parts } of mixed) {
      const [base, target] = await Promise.all([read('base', path), read('target', path)]);
      const now = edits.find((edit) => edit.path === path)?.text ?? target?.text ?? '';
      if (await parts.isForTestsAlone?.(path, async (other) => (await read('target', other))?.text))
        this.helpers.add(path);
      const text =
        tests === 'target'
          ? this.helpers.has(path)
            ? now
            : parts.layOver({ path, base: base?.text, target: now }, tools)
          : this.hasOtherInlineTests(path)
            ? parts.layOver({ path, base: now, target: base?.text ?? '' }, tools)
            : undefined;
      if (text !== undefined) files.push({ path, text, encoding: target?.encoding ?? 'utf8' });
    }
    return files;
  }

  /** Whether anything else goes to the base than the files that a run at the base is recorded with. */
  async laysOverOthers(check: NamedCheck, policy: Policy): Promise<boolean> {
    const recorded = new Set(overlayOf(this.current.change, policy).map(({ path }) => path));
    const whole = this.wholeFiles('target');
    if (whole.length !== recorded.size || whole.some((path) => !recorded.has(path))) return true;
    return (await this.testParts(check, 'target')).length > 0;
  }

  private hasOtherInlineTests(path: string): boolean {
    const { before, after } = this.analysis.tests().files.find((file) => file.path === path) ?? {};
    const testsOf = (source: Source | undefined): string =>
      (source?.testSpans ?? source?.tests.map(({ span }) => span))?.map((span) => source?.text.slice(...span)).join() ??
      '';
    return testsOf(before) !== testsOf(after);
  }

  /** The changed files that go with one side's tests. A doubt never gives credit, so more go to the base than come back. */
  private wholeFiles(tests: Side): string[] {
    const { change } = this.current;
    const { roleOf } = this.analysis;
    const paths = change.changedFiles.map(({ path }) => path);
    if (tests === 'base')
      return paths.filter((path) => roleOf(path) === 'test' || (roleOf(path) === 'unclear' && !languageOf(path)));
    // A source file that the map names for its inline tests would bring the change itself along.
    const mapped = mappedFiles(change);
    // With no plan, a red test is taken to show the edits of behaviour. So it must not be red for any other edit.
    const behaviour = new Set(change.openCriteria.length > 0 ? paths : this.analysis.behaviour);
    return paths.filter(
      (path) =>
        !behaviour.has(path) ||
        ['test', 'unclear'].includes(roleOf(path)) ||
        (mapped.has(path) && !this.testPartsOf(TOOLCHAINS, path)),
    );
  }

  /** The names under which the target's build files register the tests of each changed file. */
  async registeredNames(check: NamedCheck): Promise<Map<string, string[]>> {
    const { objects } = this.current.repo;
    const names = new Map<string, string[]>();
    for (const { testParts } of toolchainsOf(check))
      for (const path of this.wholeFiles('target').filter((each) => testParts?.standIn?.file.test(each)))
        for (const folder of path.split('/').map((_, depth, parts) => parts.slice(0, depth).join('/'))) {
          const tree = this.sides.target;
          const entries = folder ? await objects.folderAt(tree, folder) : [...(await objects.tree(tree)).values()];
          for (const { name } of entries.filter((entry) => testParts?.file.test(entry.name))) {
            const text = (await textIn(objects, tree, posix.join(folder, name))) ?? '';
            memo(names, path, () => []).push(...(testParts?.testsBuiltFrom?.(text, path) ?? []));
          }
        }
    return names;
  }
}
