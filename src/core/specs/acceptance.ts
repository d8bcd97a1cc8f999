import * as z from 'zod/mini';
import { normalId } from '../plan/ids.js';
import { plainText, type Spec } from './scenario.js';

/** The acceptance.json of fable-verify and agent-audits. Its `status` and `evidence` are claims, and are not read. */
export function acceptanceSchema() {
  const criterion = z.object({
    id: z.string(),
    description: z.string(),
    evidence_required: z.optional(z.array(z.string())),
    notes: z.optional(z.nullable(z.string())),
  });
  return z.object({ criteria: z.array(criterion) });
}

export function readAcceptance(source: string): Spec {
  try {
    const { criteria } = acceptanceSchema().parse(JSON.parse(source));
    const lines = new Map(source.split('\n').map((line, index) => [/"id":\s*"([^"]*)"/.exec(line)?.[1], index + 1]));
    const scenarios = criteria.map(({ id, description, evidence_required: types = [] }) => {
      return {
        lineNumber: lines.get(id) ?? 1,
        id: normalId(id),
        key: id,
        text: plainText(description),
        braces: types.join() || 'test',
      };
    });
    return { goal: undefined, scenarios };
  } catch {
    return {
      goal: undefined,
      scenarios: [],
      problems: [
        { lineNumber: 1, message: 'not JSON of the form {"criteria": [{"id", "description", "evidence_required"}]}' },
      ],
    };
  }
}
