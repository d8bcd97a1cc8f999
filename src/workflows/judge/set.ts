import { recorderFor } from '../../change/record/recording.js';
import { inCase, type Scope } from '../../change/session.js';
import { provingChecks } from '../../core/gate/index.js';
import { badInput } from '../../core/model/errors.js';
import { clip } from '../../core/util/phrases.js';
import { Journal } from '../../run/journal.js';
import type { RunOptions } from '../../run/run-options.js';
import { runVerify } from '../../run/verify.js';
import type { Signing } from '../../store/recorder.js';
import { pushEvidence } from '../../sync/push.js';
import { inMember } from '../../sync/set-members.js';
import { judgeSet, membersOf, recordSet, type SetVerdict } from '../../sync/set-verdict.js';
import { verify } from '../prove/verify.js';

export interface SetVerifyOptions extends Scope, RunOptions, Signing {
  /** Default: all of them. */
  repositories?: readonly string[] | undefined;
}

/** Judges a change across the repositories of `.fable/set.json`. It runs nothing, and writes to none of them. */
export function setCheck(scope: Scope = {}): Promise<SetVerdict> {
  return inCase(scope, async (current) => (await judgeSet(current)).verdict);
}

/** Runs each repository's test checks at its branch's head, for the plan's criteria, and stores that in the repository's own store. */
export async function setVerify(options: SetVerifyOptions = {}): Promise<SetVerdict> {
  const { repositories: asked = [], onNote, signal } = options;
  const includesHome = await inCase(options, async (current) => {
    const { home, others } = await membersOf(current);
    const names = [home, ...others].map(({ name }) => name);
    const unknown = asked.find((name) => !names.includes(name));
    if (unknown !== undefined)
      throw badInput(`The set has no repository "${clip(unknown, 64)}".`, `name any of: ${names.join(', ')}`);
    for (const member of others.filter(({ name }) => asked.length === 0 || asked.includes(name))) {
      if (signal?.aborted) break;
      await inMember(current, member, true, async ({ open, remote }) => {
        const theirs = await open();
        const hasCriteria = theirs.change.openCriteria.length > 0;
        onNote?.(
          `In ${member.name}, at ${member.branch}${hasCriteria ? '' : ': its map names no test for an open criterion'}`,
        );
        const journal = new Journal(theirs, await recorderFor(theirs, options));
        const tests = provingChecks(journal.facts, 'test').map(({ name }) => name);
        if (hasCriteria)
          await runVerify(journal, { ...options, isChosen: (name) => tests.includes(name), isPartial: true });
        if (remote && journal.made.length > 0) await pushEvidence(theirs.repo, remote, {});
      });
    }
    return asked.length === 0 || asked.includes(home.name);
  });
  if (includesHome && !signal?.aborted) {
    onNote?.('In this repository');
    await verify(options);
  }
  return inCase(options, async (current) => {
    const { verdict } = await judgeSet(current);
    await recordSet(current, verdict, options);
    return verdict;
  });
}
