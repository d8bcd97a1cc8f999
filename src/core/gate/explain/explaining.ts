import type { Background } from '../../model/evidence.js';
import type { StepScope } from '../../model/next-step.js';
import type { PlanCriterion } from '../../model/plan.js';
import { ofKind, type RunRecord, type Stored } from '../../model/records.js';
import { uniqueByName } from '../../util/collections.js';
import { type Mention, mentionFinder } from '../facts/criterion-identity.js';
import type { Facts } from '../facts/facts.js';

/** All that an explanation may read. */
export interface Explaining {
  facts: Facts;
  background: Background;
  scope: StepScope;
  /** A criterion's runs on other contents. */
  earlierMentionsOf(criterion: PlanCriterion): readonly Mention<Stored<RunRecord>>[];
}

export function startExplaining(facts: Facts, background: Background, scope: StepScope = {}): Explaining {
  const earlier = [...background.earlierRuns, ...ofKind(facts.evidence.records, 'run')].filter(
    ({ record }) => !record.red && record.head.content !== facts.change.target.content,
  );
  return { facts, background, scope, earlierMentionsOf: mentionFinder(facts.matchCriteria, uniqueByName(earlier)) };
}
