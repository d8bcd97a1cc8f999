// The results of experiments, kept in the cache folder for as long as all that they depend on stays the same.

import { randomUUID } from 'node:crypto';
import { lstatSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { deserialize, serialize } from 'node:v8';
import type { Case } from '../../change/case.js';
import type { Analysis } from '../../core/analysis/analyse.js';
import type { Experiment } from '../../core/experiments/experiment.js';
import { neededBy } from '../../core/model/checks.js';
import { isFablePath } from '../../core/model/paths.js';
import type { Policy } from '../../core/model/policy.js';
import type { Redactor } from '../../core/secrets/redactor.js';
import { fullName, hasFailed } from '../../core/test-reports/report.js';
import { callOf } from '../../core/toolchains/common/command.js';
import { unquoted } from '../../core/toolchains/common/shell.js';
import { languageOf, runnerOf, toolchainsOf } from '../../core/toolchains/table.js';
import { memoised, once, unique } from '../../core/util/collections.js';
import { digestOf, sha256 } from '../../core/util/digest.js';
import { readPackageFile } from '../../process/package-files.js';
import { entriesOf } from '../../process/paths.js';
import { notRun } from '../../process/run-command.js';
import { textOf } from '../output.js';
import type { Contents, FileEntry } from '../workspace/contents.js';
import { filesOf } from '../workspace/contents.js';
import { installInputs } from '../workspace/dependencies.js';
import type { IgnoredFiles } from '../workspace/ignored-files.js';
import { keptResultsOf } from '../workspace/location.js';
import { GIT_HEAD } from '../workspace/series.js';
import { SHAPES_WORKSPACE } from '../workspace/workspace.js';
import type { Marks } from './marks.js';
import type { Observed } from './observed.js';

const KEPT_MS = 7 * 24 * 3600 * 1000;
/** These differ between two shells of one user, and no test depends on them. */
const VOLATILE =
  /^(?:_|SHLVL|(?:OLD)?PWD|COLUMNS|LINES|GIT_PREFIX|INIT_CWD|(?:SSH|TMUX|I?TERM|VSCODE|WT)(?:_\w+)?|WINDOWID|GPG_TTY)$|SESSION_ID$/;

/** Many results have the same lists of files, so each list is a file of its own. */
interface Entry {
  /** The list of all its files. */
  files: string;
  /** The list of those that it read. Undefined if that may be any. */
  read: string | undefined;
  fingerprint: string;
  result: Omit<Observed, 'output'>;
}

/** Whether an experiment names its test files, and a path is another test file. */
function isOtherTestFile(path: string, { check, command }: Experiment): boolean {
  const runner = runnerOf(check);
  const args = (runner?.isolatesFiles && callOf(command, runner)?.args) || [];
  const named = args.filter((arg) => /^"[^*]*\.[cm]?[jt]sx?"$/.test(arg)).map(unquoted);
  return (
    named.length > 0 &&
    languageOf(path)?.onlyForTests?.test(path) === true &&
    !named.some((file) => path.includes(file))
  );
}

function textsIn({ result: { execution, tests = [], reply = '' } }: Entry): string[] {
  return [reply, textOf(execution.result.output), ...tests.flatMap((test) => [fullName(test), test.message ?? ''])];
}

export class KeptResults {
  private readonly folder: string;
  private readonly conditions: string;
  private readonly entries = new Map<string, Entry>();
  private readonly lists = new Map<string, string[]>();
  private readonly load = memoised((name: string): unknown => {
    try {
      return deserialize(readFileSync(join(this.folder, name)));
    } catch {
      // It was never kept, or another Node wrote it.
      return undefined;
    }
  });
  private readonly areExempt = memoised((paths: string) => this.analysis.areExempt(paths.split('\0')));
  private readonly inputs = once(async () => {
    const { repo, change } = this.current;
    return installInputs(repo.objects, this.policy.setup ?? '', await filesOf(repo, change.target));
  });

  constructor(
    private readonly current: Case,
    private readonly policy: Policy,
    ignored: IgnoredFiles | undefined,
    private readonly analysis: Analysis,
    private readonly marks: Marks,
  ) {
    this.folder = keptResultsOf(current.repo);
    const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !VOLATILE.test(name)));
    const { setup, keep, writable, timeout, services, checks } = policy;
    const program = [readPackageFile('package.json'), process.version];
    this.conditions = digestOf([program, env, ignored?.key, { setup, keep, writable, timeout, services, checks }]);
  }

  async find(key: string, experiment: Experiment, contents: Contents): Promise<Observed | undefined> {
    const entry = this.load(digestOf([this.conditions, key])) as Entry | undefined;
    const [had, read] = [entry?.files, entry?.read].map((name) =>
      name ? (this.load(name) as string[] | undefined) : undefined,
    );
    if (!entry || !had) return undefined;
    const files = await filesOf(this.current.repo, contents, experiment.check.paths);
    if (entry.fingerprint !== (await this.fingerprint(experiment, files, read))) return undefined;
    // A run can look for a file and leave no trace, so any that has come or gone counts, but for those that none looks for.
    const [before, now] = [new Set(had), new Set(files.map(({ name }) => name))];
    const others = [...had.filter((path) => !now.has(path)), ...[...now].filter((path) => !before.has(path))].filter(
      (path) => !isFablePath(path) && !isOtherTestFile(path, experiment),
    );
    const areDocs = others.every((path) => /\.(?:md|rst)$/.test(path));
    if (others.length > 0 && !(areDocs && (await this.areExempt(others.join('\0'))))) return undefined;
    return { ...entry.result, output: once(() => textOf(entry.result.execution.result.output)) };
  }

  /** `filesRead` is undefined where the run may have read any file. */
  async keep(
    key: string,
    experiment: Experiment,
    contents: Contents,
    { output: _, ...result }: Observed,
    filesRead: ReadonlySet<string> | undefined,
  ): Promise<void> {
    const { tests, ending, refused, execution } = result;
    const hasResult = ending === 'exited' && (tests !== undefined || refused.length > 0 || Boolean(result.reply));
    if (!hasResult || tests?.some(({ attachments }) => attachments?.length)) return;
    const files = await filesOf(this.current.repo, contents, experiment.check.paths);
    const read = filesRead && this.tracesReads(experiment) ? [...filesRead] : undefined;
    const needsOutput = refused.length > 0 || tests?.some((test) => hasFailed(test) && !test.message?.trim());
    const { output } = needsOutput ? execution.result : notRun('');
    this.entries.set(digestOf([this.conditions, key]), {
      files: this.nameOfList(files.map(({ name }) => name)),
      read: read && this.nameOfList(read),
      fingerprint: await this.fingerprint(experiment, files, read),
      result: { ...result, execution: { ...execution, result: { ...execution.result, output }, artifacts: [] } },
    });
  }

  forget(): void {
    this.entries.clear();
  }

  /** An experiment that has printed a secret is not kept. */
  async save(redactor: Redactor): Promise<void> {
    const hasSecret = (entries: Iterable<Entry>): Promise<boolean> =>
      redactor.findsSecretIn(unique([...entries].flatMap(textsIn)).join('\n'));
    if (this.entries.size === 0) return;
    if (await hasSecret(this.entries.values()))
      for (const [name, entry] of this.entries) if (await hasSecret([entry])) this.entries.delete(name);
    mkdirSync(this.folder, { recursive: true });
    for (const { name } of entriesOf(this.folder)) {
      const stats = lstatSync(join(this.folder, name), { throwIfNoEntry: false });
      if (stats && Date.now() - stats.mtimeMs > KEPT_MS) rmSync(join(this.folder, name), { force: true });
    }
    for (const [name, value] of [...this.lists, ...this.entries]) {
      const draft = join(this.folder, randomUUID());
      writeFileSync(draft, serialize(value));
      renameSync(draft, join(this.folder, name));
    }
  }

  private nameOfList(paths: string[]): string {
    const name = sha256(paths.join('\0'));
    this.lists.set(name, paths);
    return name;
  }

  /** A service reads its files in another workspace. */
  private tracesReads({ check }: Experiment): boolean {
    return (
      neededBy(this.policy, check).services.length === 0 &&
      toolchainsOf(check).every(({ readsItsSources }) => readsItsSources)
    );
  }

  /** A digest of the files that an experiment depends on, and of its commit if it has asked git. */
  private async fingerprint(
    { code, edits = [] }: Experiment,
    files: readonly FileEntry[],
    read: readonly string[] | undefined,
  ): Promise<string> {
    const { base, target } = this.current.change;
    const { isInput } = await this.inputs();
    const [wasRead, edited] = [read && new Set(read), new Set(edits.map(({ path }) => path))];
    const lines = files.flatMap(({ name, mode, oid, bytes }) => {
      if (wasRead && !wasRead.has(name) && !isInput(name) && !SHAPES_WORKSPACE.test(name)) return [];
      return `${mode} ${bytes && edited.has(name) ? sha256(this.marks.withoutFolder(bytes.toString()) ?? '') : oid} ${name}`;
    });
    const head = code === 'base' ? base.commit : target.commit?.oid;
    return sha256([wasRead?.has(GIT_HEAD) === false ? '' : head, ...lines.sort()].join('\0'));
  }
}
