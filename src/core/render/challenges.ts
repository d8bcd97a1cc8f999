import type { ChallengeView, Verdict } from '../model/verdict.js';

export const GAP_TITLES = {
  'not-executed': 'Not executed',
  hollow: 'Not asserted',
  'mutant-survived': 'A mutant survived',
};

export function describeChallenge({ name, check, state, summary }: ChallengeView): string {
  return `${name} (${check})${state === 'could-not-run' ? ' could not run' : ''}: ${summary}`;
}

/** Those that say more than the reasons, parts and warnings do. */
export function challengesWorthSaying({ allowed, change_kind, challenges }: Verdict): ChallengeView[] {
  // With no test to show for it, a pass rests on what comparing has found.
  const restsOnComparing = allowed && (change_kind === 'refactor' || change_kind === 'unverified');
  return challenges.filter(({ name, state, warned }) =>
    name === 'compare'
      ? restsOnComparing && (state === 'held' || state === 'could-not-run')
      : state !== 'missing' && (name === 'mutants' || (state === 'could-not-run' && !warned && name !== 'reach')),
  );
}
