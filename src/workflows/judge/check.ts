import { verdictOf } from '../../change/case.js';
import { inCase, type Scope } from '../../change/session.js';
import type { Verdict } from '../../core/model/verdict.js';

/** Judges a change from its stored evidence. It runs no command of the user's and writes nothing. */
export function check(scope: Scope = {}): Promise<Verdict> {
  return inCase(scope, verdictOf);
}

/** The same verdict for a terminal, which shows no list of landed criteria. Its `landed` may lack some. */
export function checkBriefly(scope: Scope = {}): Promise<Verdict> {
  return inCase(scope, verdictOf, { isBrief: true });
}
