import type { Verdict } from '../model/verdict.js';
import { describeApproval } from './concerns.js';
import { oneLine } from './plain-text.js';
import { changeReasonsOf, stateLabel, summaryOf } from './summary.js';

/** A verdict for `git log --notes=fable`. It holds no time, so that only a change of the verdict changes it. */
export function renderNote(verdict: Verdict): string {
  const lines = [
    `git fable: ${verdict.verdict}, ${summaryOf(verdict)}`,
    // A rebase can copy a note to a commit that it is not about.
    `Commit: ${verdict.commit}`,
    ...(verdict.goal ? [`Goal: ${verdict.goal}`] : []),
    ...verdict.criteria.flatMap((criterion) => [
      `${criterion.ref} ${stateLabel(criterion)}: ${criterion.from_test ? 'a test of the change' : criterion.description}`,
      `  hash ${criterion.line_hash}`,
      `  evidence ${criterion.evidence.join(', ') || 'none'}${criterion.before.length > 0 ? `; before ${criterion.before.join(', ')}` : ''}`,
    ]),
    // Codes only: a message can quote a blocker or a test's name, and a note's history cannot be purged.
    ...changeReasonsOf(verdict.reasons, verdict.criteria).map(
      ({ code, scenario }) => `Also: ${code}${scenario ? ` (${scenario})` : ''}`,
    ),
    ...verdict.warnings.map(({ code, scenario }) => `Warning: ${code}${scenario ? ` (${scenario})` : ''}`),
    ...verdict.approvals.map((approval) => `Approved: ${describeApproval(approval)}`),
  ];
  return `${lines.map(oneLine).join('\n')}\n`;
}
