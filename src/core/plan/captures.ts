import { commandsNeededBy } from '../model/checks.js';
import type { EvidenceType } from '../model/evidence-types.js';
import type { PlanCriterion } from '../model/plan.js';
import { type Capture, type Policy, ROUTE_PATH } from '../model/policy.js';
import { digestOf } from '../util/digest.js';
import { normalId } from './ids.js';

export const CAPTURED_TYPES = ['screenshot', 'browser'] as const;

export interface NamedCapture extends Capture {
  name: string;
  /** A digest of all that decides what it shows. */
  digest: string;
}

export function isCaptured(type: EvidenceType): boolean {
  return type === 'screenshot' || type === 'browser';
}

/**
 * A criterion's capture: the one that it names, else the one named for it, `default`, or the only one.
 * A criterion that asks for a capture which it cannot have gets the problem instead.
 */
export function captureOf(policy: Policy, criterion: PlanCriterion): NamedCapture | { problem: string } | undefined {
  const { captures = {}, setup } = policy;
  const { capture: asked, route: ownRoute } = criterion.attributes;
  const names = Object.keys(captures);
  const general = names.filter((name) => normalId(name) === undefined);
  const name =
    asked ?? names.find((other) => normalId(other) === criterion.id) ?? (general.length === 1 ? general[0] : 'default');
  const capture = name !== undefined && Object.hasOwn(captures, name) ? captures[name] : undefined;
  if (name === undefined || !capture)
    return asked === undefined ? undefined : { problem: `the policy in force has no capture "${asked}"` };
  const { start, url, command, viewport, route: usual } = capture;
  const route = ownRoute ?? usual;
  if (route !== undefined && !ROUTE_PATH.test(route))
    return { problem: 'its route must start with one / and contain no space' };
  if (route === undefined && command === undefined)
    return asked === undefined
      ? undefined
      : { problem: `the capture "${name}" needs route=/path in the criterion's braces` };
  const needs = commandsNeededBy(policy, capture);
  return { ...capture, name, route, digest: digestOf({ start, url, route, command, viewport, setup, needs }) };
}
