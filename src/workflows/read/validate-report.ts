import { type Case, openCase, verdictOf } from '../../change/case.js';
import { renderRedacted } from '../../change/report/redacted.js';
import { proveText } from '../../change/report/report-input.js';
import { inRepo, type Scope } from '../../change/session.js';
import { bindsTo } from '../../core/model/binding.js';
import { idOf } from '../../core/model/record-ids.js';
import type { Stored } from '../../core/model/records.js';
import type { Verdict } from '../../core/model/verdict.js';
import { headerField, proveDifferences } from '../../core/render/prove-comparison.js';
import { canonicalJson } from '../../core/util/digest.js';
import { LIMITS } from '../../core/util/limits.js';
import { shortOid } from '../../core/util/phrases.js';
import { decodeLoosely } from '../../core/util/text.js';
import { findCommit, requireCommit } from '../../git/history.js';
import type { Repo } from '../../git/repo.js';
import { readUserFile } from '../../process/user-file.js';

export interface ValidationResult {
  valid: boolean;
  /** The commit that the file names. */
  commit: string | null;
  /** What the store says of that commit. A record of a FAIL can be valid. */
  verdict: Verdict['verdict'] | null;
  is_head: boolean;
  problems: string[];
}

/** What a record shows, without its time. Undefined if it shows nothing about this commit. */
function resultSummaryOf({ change }: Case, { record, artifactProblems }: Stored): string | undefined {
  if (artifactProblems.length > 0) return undefined;
  if (record.kind === 'guard') return bindsTo(record.head, change.target) ? canonicalJson(record.findings) : undefined;
  if (record.kind !== 'run' || !(record.red || bindsTo(record.head, change.target))) return undefined;
  const { type, provenance, outcome, red, check, against, lines } = record;
  return canonicalJson([type, provenance, outcome, red, check?.digest, red && against, lines.map(({ hash }) => hash)]);
}

/** Once a commit has landed, only the file remembers the base that it had. */
async function caseFor(
  repo: Repo,
  commit: string,
  asked: string | undefined,
  stated: string | undefined,
): Promise<Case> {
  const current = await openCase(repo, { commit, base: asked });
  const { mode, commit: found } = current.change.base;
  const base =
    asked === undefined && mode === 'landed' && stated !== found && /^[0-9a-f]{40,64}$/.test(stated ?? '')
      ? await findCommit(repo, stated ?? '')
      : undefined;
  return base ? openCase(repo, { commit, base: base.oid }) : current;
}

/** Compares a prove.md with the store. It must say all that the store says of its commit, and nothing else. */
export async function validateProve(options: Omit<Scope, 'staged'> & { file: string }): Promise<ValidationResult> {
  const text = decodeLoosely(readUserFile(options, options.file, { mostBytes: LIMITS.recordBytes }));
  return inRepo(options, async (repo) => {
    const invalid = (problem: string): ValidationResult => ({
      valid: false,
      commit: null,
      verdict: null,
      is_head: false,
      problems: [problem],
    });
    const named = headerField(text, 'Commit') ?? '';
    if (!/^[0-9a-f]{40,64}$/.test(named))
      return invalid('It names no commit: its header needs "- **Commit:** <the whole id>".');
    const commit = (await findCommit(repo, named))?.oid;
    if (!commit) return invalid(`It names the commit ${shortOid(named)}, which this repository does not have.`);
    const asked = options.commit === undefined ? commit : (await requireCommit(repo, options.commit)).oid;
    if (asked !== commit) return invalid(`It is the record of ${shortOid(commit)}, not of ${shortOid(asked)}.`);

    const current = await caseFor(repo, commit, options.base, headerField(text, 'Base'));
    const verdict = await verdictOf(current);
    const substances = new Map(
      current.evidence.records.map((stored) => [idOf(stored), resultSummaryOf(current, stored)]),
    );
    const isEquivalent = (id: string, other: string): boolean =>
      substances.get(id) !== undefined && substances.get(id) === substances.get(other);
    const problems = proveDifferences(text, await renderRedacted(proveText, current, verdict), isEquivalent);
    const isHead = (await repo.objects.commitIfAny('HEAD'))?.oid === commit;
    return { valid: problems.length === 0, commit, verdict: verdict.verdict, is_head: isHead, problems };
  });
}
