// A change that landed under 0.1.0 has no parts. It keeps its PASS, and what its records clearly refused stays refused.

import type { ChallengeRecord } from '../../model/records.js';
import type { Facts } from '../facts/facts.js';
import { asksFor, recordsOf } from './challenged-criteria.js';

export function oldRefusalOf(facts: Facts): 'hollow' | 'unreached' | undefined {
  const sure = (name: 'hollow' | 'reach'): ChallengeRecord[] => {
    const records = asksFor(facts, name) ? recordsOf(facts, name).map(({ record }) => record) : [];
    const isSure = ({ outcome, isPartial, lines = [] }: ChallengeRecord): boolean =>
      outcome === 'passed' && !isPartial && lines.every(({ namesAdded }) => namesAdded);
    return records.every(isSure) ? records : [];
  };
  const [criteria, probes] = [
    sure('hollow').flatMap(({ lines = [] }) => lines),
    sure('reach').flatMap((record) => record.probes),
  ];
  if (criteria.length > 0 && criteria.every(({ emptied }) => emptied === 'green')) return 'hollow';
  return probes.some(({ kind }) => kind === 'function') &&
    !probes.some(({ ran }) => ran) &&
    !criteria.some(({ emptied }) => emptied === 'red')
    ? 'unreached'
    : undefined;
}
