import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { verdictOf } from '../change/case.js';
import { changedFiles } from '../change/load-change.js';
import { OUT_DIR } from '../model/paths.js';
import { viewOf } from '../model/record-view.js';
import type { Verdict } from '../model/verdict.js';
import { type FinalVerdict, finalVerdict, renderReport } from '../render/report.js';
import { ledgerOf } from './ledger.js';
import { cwdOf, inCase, type Scope } from './session.js';

export interface ReportOptions extends Scope {
  /** The file to write, or `-` for none. Default: `.fable/out/report.md`. */
  output?: string | undefined;
}

export interface ReportResult {
  path: string | null;
  final_verdict: FinalVerdict;
  markdown: string;
  verdict: Verdict;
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
    const markdown = renderReport({
      verdict,
      records: [...ledger, ...others],
      files,
      generatedAt: new Date().toISOString(),
    });

    const { output } = options;
    const path =
      output === '-'
        ? null
        : output === undefined
          ? join(repo.root, OUT_DIR, 'report.md')
          : resolve(cwdOf(options), output);
    if (path) {
      mkdirSync(dirname(path), { recursive: true });
      // The folder ignores itself, so that a report is never part of a commit whatever `.fable/` holds.
      if (output === undefined) writeFileSync(join(dirname(path), '.gitignore'), '*\n');
      writeFileSync(path, markdown);
    }
    return { path, final_verdict: finalVerdict(verdict), markdown, verdict };
  });
}
