import { dirname, join, resolve } from 'node:path';
import { type Case, judgeCase } from '../../change/case.js';
import { mutatedFiles } from '../../change/mutated-files.js';
import { type RenderVerdict, renderRedacted } from '../../change/report/redacted.js';
import { proveText, reportInputOf } from '../../change/report/report-input.js';
import { inCase, type Scope } from '../../change/session.js';
import { mapPathsOf } from '../../core/config/test-map.js';
import { factsOf, recordsOf } from '../../core/gate/index.js';
import { badInput } from '../../core/model/errors.js';
import type { Judgement } from '../../core/model/judgement.js';
import { CONFIG_PATH, OUT_DIR, PLANS_DIR } from '../../core/model/paths.js';
import type { Verdict } from '../../core/model/verdict.js';
import { renderInToto } from '../../core/render/in-toto.js';
import { mutationReportOf } from '../../core/render/mutation-report.js';
import { renderReport } from '../../core/render/report.js';
import { type FinalVerdict, finalVerdict } from '../../core/render/summary.js';
import { cwdOf } from '../../process/paths.js';
import { writeOutput } from '../../process/write-file.js';
import { redactorFor } from '../../store/recorder.js';

export interface ReportOptions extends Scope {
  /** The file to write, or `-` for none. Default: one in `.fable/out/`. */
  output?: string | undefined;
  /** `prove` is of a commit: HEAD, unless another is named. */
  format?: keyof typeof FORMATS | undefined;
}

export interface ReportResult {
  path: string | null;
  final_verdict: FinalVerdict;
  text: string;
  verdict: Verdict;
}

async function statementOf({ repo, change: { target } }: Case, verdict: Verdict): Promise<string> {
  const maps = mapPathsOf((await repo.objects.folderAt(target.tree, PLANS_DIR)).map(({ name }) => name));
  const paths = [...verdict.plans.map(({ path }) => path), CONFIG_PATH, ...maps];
  const entries = await Promise.all(paths.map((path) => repo.objects.entryAt(target.tree, path)));
  const configuration = Object.fromEntries(
    paths.flatMap((path, index) => (entries[index] ? [[path, entries[index].oid]] : [])),
  );
  return renderInToto({ verdict, tree: target.tree, configuration });
}

async function mutationReport(current: Case): Promise<string> {
  const records = recordsOf(factsOf(current), 'mutants');
  if (records.length === 0) throw badInput('No mutants have been tried on this change.', 'git fable verify --mutants');
  const sources = await mutatedFiles(current, records, () => true);
  const report = mutationReportOf(records, sources);
  // In JSON a secret may be spelled otherwise.
  for (const file of Object.values(report.files)) file.source = await redactorFor(current.repo).text(file.source);
  return `${JSON.stringify(report, null, 2)}\n`;
}

type Render = (current: Case, judgement: Judgement) => Promise<string>;

const redacted =
  (render: RenderVerdict): Render =>
  (current, { verdict }) =>
    renderRedacted(render, current, verdict);

const FORMATS = {
  markdown: {
    file: 'report.md',
    render: redacted(async (current, verdict) => renderReport(await reportInputOf(current, verdict))),
  },
  html: {
    file: 'proof.html',
    render: async (current: Case, judgement: Judgement): Promise<string> => {
      const [{ renderPage }, { pageInputOf }] = await Promise.all([
        import('../../core/render/page/page.js'),
        import('../../change/report/page-input.js'),
      ]);
      return renderPage(await pageInputOf(current, judgement));
    },
  },
  'in-toto': { file: 'report.intoto.json', render: redacted(statementOf) },
  stryker: { file: 'mutation.json', render: redacted(mutationReport) },
  prove: { file: 'prove.md', render: redacted(proveText) },
};

export async function writeReportOf(
  current: Case,
  judgement: Judgement,
  options: ReportOptions,
): Promise<ReportResult> {
  const { output, format = 'markdown' } = options;
  const { file, render } = FORMATS[format];
  const { verdict } = judgement;
  const text = await render(current, judgement);
  const path =
    output === '-'
      ? null
      : output === undefined
        ? join(current.repo.root, OUT_DIR, file)
        : resolve(cwdOf(options), output);
  if (path) {
    const { root } = current.repo.places;
    // The folder ignores itself, so that a report is never part of a commit whatever `.fable/` holds.
    if (output === undefined) writeOutput(root, join(dirname(path), '.gitignore'), '*\n');
    writeOutput(root, path, text);
  }
  return { path, final_verdict: finalVerdict(verdict), text, verdict };
}

export async function writeReport(options: ReportOptions = {}): Promise<ReportResult> {
  const { format } = options;
  if (format === 'prove' && options.staged)
    throw badInput('A Prove record is of a commit, and what is staged is none yet.', 'git commit');
  const commit = options.commit ?? (format === 'prove' ? 'HEAD' : undefined);
  return inCase({ ...options, commit }, async (current) => {
    // A Prove record must come out the same from this one store.
    const judge = format === 'prove' ? judgeCase : (await import('../../sync/set-verdict.js')).judgeWithAnySet;
    return writeReportOf(current, await judge(current), options);
  });
}
