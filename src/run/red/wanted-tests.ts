import type { Case } from '../../change/case.js';
import { sourcesIn } from '../../change/source-files.js';
import type { NamedCheck } from '../../core/model/checks.js';
import { isInFile } from '../../core/test-reports/naming.js';
import type { TestResult } from '../../core/test-reports/report.js';
import { commandForFiles, narrowedCommand } from '../../core/toolchains/selection.js';
import { languageOf, runnerOf } from '../../core/toolchains/table.js';
import { indexBy } from '../../core/util/collections.js';

/** More than this would not fit into a command. */
const MOST_TESTS = 500;

/** Makes commands that run only some of a check's tests. */
export class Narrower {
  private declared: Promise<Map<string, string[]>> | undefined;

  constructor(
    private readonly current: Case,
    private readonly check: NamedCheck,
    /** The target's test files, and those of them that the change edits. */
    private readonly testFiles: { all: readonly string[]; edited: readonly string[] },
    private readonly testCount: number,
  ) {}

  /** Undefined if the runner cannot be told to, or if these are all of its tests. */
  async commandFor(tests: readonly TestResult[]): Promise<string | undefined> {
    const runner = runnerOf(this.check);
    if (!runner || tests.length > MOST_TESTS || new Set(tests).size === this.testCount) return undefined;
    const wanted = [];
    for (const test of tests) {
      const path = test.isAssertion ? test.groups : [...test.groups, test.name];
      const file = runner.takesNoFiles ? test.file : await this.fileOf(test, path[0] ?? '');
      wanted.push({ name: path.at(-1) ?? '', groups: path.slice(0, -1), file });
    }
    return narrowedCommand(this.check.command, runner, wanted, this.testFiles.all);
  }

  commandForFiles(files: readonly string[]): string | undefined {
    const runner = runnerOf(this.check);
    return runner?.select && commandForFiles(this.check.command, runner, files, [...this.testFiles.all, ...files]);
  }

  /** A wrong guess does no harm: the trial on the target then lacks the test, and the whole command runs. */
  private async fileOf(test: TestResult, outermost: string): Promise<string | undefined> {
    const { all, edited } = this.testFiles;
    if (test.file !== undefined && all.includes(test.file)) return test.file;
    const reported = all.filter((file) => isInFile(test, file));
    const candidates = reported.length > 0 ? reported : ((await this.declaredNames()).get(outermost) ?? []);
    return candidates.length === 1 ? candidates[0] : candidates.find((file) => edited.includes(file));
  }

  private declaredNames(): Promise<Map<string, string[]>> {
    const { repo, change } = this.current;
    this.declared ??= sourcesIn(repo.objects, change.target.tree, this.testFiles.edited.filter(languageOf)).then(
      (sources) => indexBy(sources.keys(), (path) => sources.get(path)?.tests.map(({ name }) => name) ?? []),
    );
    return this.declared;
  }
}
