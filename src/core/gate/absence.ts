import { type EvidenceType, WEAK_TYPES } from '../model/evidence-types.js';
import type { Line } from '../model/plan.js';
import { idOf } from '../model/record-ids.js';
import { isZeroId } from '../model/target.js';
import { mappingDigest } from '../model/test-map.js';
import { captureOf, isCaptured } from '../plan/captures.js';
import { isOneOf } from '../util/collections.js';
import { listSome, shortOid } from '../util/phrases.js';
import type { Context, Run } from './context.js';
import { howItEnded } from './failures.js';
import type { Finding } from './finding.js';
import type { Mention } from './mentions.js';
import { newest } from './mentions.js';
import { recordCommand } from './next-steps.js';

function whatChangedSince(context: Context, { record: { head } }: Run): string {
  const { target } = context.change;
  const at = isZeroId(head.commit) ? 'before the first commit' : `at ${shortOid(head.commit)}`;
  if (head.content === target.content) {
    return `it ran ${at}, and the head is now ${shortOid(target.commit?.oid ?? '')} (the same content, in another commit: proof holds only for the commit that it ran at, or that was made from it)`;
  }
  const paths = context.evidence.changedSince.get(head.tree);
  const what = paths && paths.length > 0 ? listSome(paths) : 'the content';
  return `${what} changed since it ran ${head.uncommitted && !isZeroId(head.commit) ? 'on uncommitted work ' : ''}${at}`;
}

/** Why a line has no pass of a type that counts: the nearest miss, so that the message says what to do. */
export function explainAbsence(context: Context, line: Line, type: EvidenceType): Finding {
  const here = context.mentionsOf(line);
  const ofType = [...here, ...context.earlierMentionsOf(line)].filter(
    ({ run }) => run.record.type === type && !context.isHearsay(run),
  );
  const passes = ofType.filter(({ run, entry }) =>
    entry.tests ? entry.tests.passed.length > 0 : run.record.outcome === 'passed',
  );
  const exact = passes.filter(({ entry }) => entry.hash === line.hash);
  const isBound = ({ run }: Mention): boolean => context.binding(run.record.head) !== undefined;
  const isAccepted = ({ run }: Mention): boolean => context.accepts(run.record, line);
  const finding = (code: Finding['code'], message: string, run?: Run): Finding => ({
    code,
    message,
    next: recordCommand(context, line, type, run),
    owes: type,
  });

  const capture = isCaptured(type) ? captureOf(context.policy, line) : undefined;
  if (typeof capture === 'string')
    return { ...finding('missing', capture), next: 'edit the line or the config (git fable help captures)' };
  const current = exact.filter(isBound);
  const standing = current.filter((mention) => isAccepted(mention) && !context.isSuperseded(mention.run));
  const damaged = newest(standing.filter(({ run }) => run.artifactProblems.length > 0));
  if (damaged) {
    return {
      ...finding(
        damaged.purged ? 'missing' : 'tampered',
        `${idOf(damaged)} proves nothing: ${damaged.artifactProblems.join('; ')}`,
      ),
      runs: [damaged],
    };
  }
  const remapped = newest(
    standing.filter(({ entry }) => entry.tests?.mapping !== mappingDigest(context.mappingOf(line))),
  );
  if (remapped) return finding('stale', `its part of the map changed since the test run ${idOf(remapped)}`);
  const superseded = newest(current.filter(({ run }) => context.isSuperseded(run)));
  if (superseded)
    return finding('missing', `needs a fresh ${type} pass, after the approval of the failed attempt`, superseded);
  const outdated = newest(
    current.filter((mention) => mention.run.record.provenance === 'configured' && !isAccepted(mention)),
  );
  if (outdated) {
    const isAdded = context.checks.some(({ digest }) => digest === outdated.record.check?.digest);
    if (!isAdded)
      return finding(
        'stale',
        `${idOf(outdated)} is of another ${outdated.record.check ? 'version of the check' : outdated.record.capture ? 'capture' : 'base'}`,
      );
  }
  const refused = newest(current.filter((mention) => mention.run.record.provenance !== 'configured'));
  if (refused) {
    const how = refused.record.provenance === 'attested' ? 'is attested, not run' : 'is ad hoc';
    return finding(
      'ad-hoc',
      `${idOf(refused)} ${how}, and only the configured ${capture ? 'capture' : `${type} check`} counts`,
    );
  }
  const tried = newest(ofType.filter(isBound));
  const inVain = tried && !['passed', 'failed', 'reproduced'].includes(tried.record.outcome);
  const hint = inVain ? ` (${idOf(tried)} proves nothing: it ${howItEnded(tried)})` : '';
  const wouldCount = (mention: Mention): boolean =>
    !isBound(mention) && (isAccepted(mention) || mention.run.record.provenance === 'configured');
  const outrun = exact.filter(wouldCount);
  const stale =
    newest(outrun.filter(({ run }) => run.record.head.content === context.change.target.content)) ?? newest(outrun);
  if (stale)
    return finding(
      'stale',
      `the ${type} run ${idOf(stale)} is stale: ${whatChangedSince(context, stale)}${hint}`,
      stale,
    );
  const reworded = newest(passes.filter((mention) => mention.entry.hash !== line.hash && isAccepted(mention)));
  if (reworded)
    return finding('edited', `the line was edited after its ${type} run ${idOf(reworded)}${hint}`, reworded);

  const isUnaskedWord = ({ run: { record } }: Mention): boolean =>
    record.outcome === 'passed' && isOneOf(WEAK_TYPES, record.type) && !line.types.includes(record.type);
  const weak = newest(here.filter(isUnaskedWord));
  if (weak) return finding('weak', `has only weak ${weak.record.type} evidence (${idOf(weak)}), and needs ${type}`);

  if (tried?.record.check?.cause === 'report' && context.isStandingFailure(tried)) {
    return {
      ...finding('unmapped', `no test of it was reported (${idOf(tried)})`),
      next: `git fable show ${idOf(tried)}`,
    };
  }
  return finding('missing', `has no ${type} evidence${hint}`, inVain ? undefined : newest(ofType));
}
