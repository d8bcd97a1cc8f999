import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { type Case, verdictOf } from '../change/case.js';
import { changedFiles } from '../change/load-change.js';
import { CONFIG_PATH, MAP_PATH, OUT_DIR } from '../model/paths.js';
import { viewOf } from '../model/record-view.js';
import type { Verdict } from '../model/verdict.js';
import { renderInToto } from '../render/in-toto.js';
import { type FinalVerdict, finalVerdict, renderReport } from '../render/report.js';
import { redactorFor } from '../run/recorder.js';
import { ledgerOf } from './ledger.js';
import { cwdOf, inCase, type Scope } from './session.js';

export interface ReportOptions extends Scope {
  /** The file to write, or `-` for none. Default: `.fable/out/report.md`. */
  output?: string | undefined;
  format?: 'markdown' | 'in-toto' | undefined;
}

export interface ReportResult {
  path: string | null;
  final_verdict: FinalVerdict;
  text: string;
  verdict: Verdict;
}

async function statementOf({ repo, change: { target } }: Case, verdict: Verdict): Promise<string> {
  const paths = [...verdict.plans.map(({ path }) => path), CONFIG_PATH, MAP_PATH];
  const entries = await Promise.all(paths.map((path) => repo.objects.entryAt(target.tree, path)));
  const configuration = Object.fromEntries(
    paths.flatMap((path, index) => (entries[index] ? [[path, entries[index].oid]] : [])),
  );
  return renderInToto({ verdict, tree: target.tree, configuration });
}

export function writeReport(options: ReportOptions = {}): Promise<ReportResult> {
  return inCase(options, async (current) => {
    const { repo, position, evidence } = current;
    const [verdict, ledger, changes] = await Promise.all([
      verdictOf(current),
      ledgerOf(current, evidence.slugs),
      changedFiles(position),
    ]);
    // A run can speak to a line from outside its plan's ledger: as another plan's run of the same command.
    const [listed, deciding] = [
      new Set(ledger.map(({ id }) => id)),
      new Set(verdict.criteria.flatMap((criterion) => criterion.evidence)),
    ];
    const others = evidence.records
      .map((stored) => viewOf(stored, evidence.damage))
      .filter(({ id }) => deciding.has(id) && !listed.has(id));
    const files = changes.map(({ path, before, after }) => ({
      path,
      status: !before ? 'added' : after ? 'modified' : 'deleted',
    }));
    const isInToto = options.format === 'in-toto';
    const rendered = isInToto
      ? await statementOf(current, verdict)
      : renderReport({
          verdict,
          records: [...ledger, ...others],
          files,
          generatedAt: new Date().toISOString(),
        });

    const text = await redactorFor(repo).text(rendered);

    const { output } = options;
    const path =
      output === '-'
        ? null
        : output === undefined
          ? join(repo.root, OUT_DIR, isInToto ? 'report.intoto.json' : 'report.md')
          : resolve(cwdOf(options), output);
    if (path) {
      mkdirSync(dirname(path), { recursive: true });
      // The folder ignores itself, so that a report is never part of a commit whatever `.fable/` holds.
      if (output === undefined) writeFileSync(join(dirname(path), '.gitignore'), '*\n');
      writeFileSync(path, text);
    }
    return { path, final_verdict: finalVerdict(verdict), text, verdict };
  });
}
