import * as z from 'zod/mini';
import { list, maybe, shaped, text } from '../json-schemas.js';
import type { Report, TestResult, TestStatus } from '../report.js';
import { FAILING_WORD } from '../report.js';

const outcome = { result: maybe(z.object({ status: text, error_message: maybe(text) })) };
const hooks = list(z.object(outcome));
const step = z.object({ ...outcome, hidden: maybe(z.boolean()), before: hooks, after: hooks });
const element = z.object({ name: maybe(text), type: maybe(text), steps: list(step), before: hooks, after: hooks });
const schema = z.array(z.object({ name: maybe(text), uri: maybe(text), elements: list(element) }));

type Element = z.infer<typeof element>;
type Outcome = { result?: { status: string; error_message?: string | null | undefined } | null | undefined };

function outcomesOf({ before, steps, after }: Element): Outcome[] {
  const withHooks = (steps ?? []).flatMap((item) => [...(item.before ?? []), item, ...(item.after ?? [])]);
  return [...(before ?? []), ...withHooks, ...(after ?? [])];
}

function statusOf(outcomes: readonly Outcome[], hasSteps: boolean): TestStatus {
  const statuses = outcomes.map(({ result }) => result?.status.toLowerCase());
  if (statuses.some((status = '') => FAILING_WORD.test(status))) return 'failed';
  return hasSteps && statuses.every((status) => status === 'passed') ? 'passed' : 'skipped';
}

/** A scenario is the test. It passes only if every step does, those of the background before it included. */
export function readCucumberJson(value: unknown): Report {
  const tests = shaped(schema, value, 'Cucumber').flatMap(({ name: feature, uri, elements }) =>
    (elements ?? []).flatMap((criterion, index, all): TestResult[] => {
      if (criterion.type === 'background') return [];
      const previous = all[index - 1];
      const outcomes = [...(previous?.type === 'background' ? outcomesOf(previous) : []), ...outcomesOf(criterion)];
      const status = statusOf(outcomes, criterion.steps?.some(({ hidden }) => !hidden) ?? false);
      const message = outcomes.find(({ result }) => result?.error_message)?.result?.error_message ?? undefined;
      return [
        {
          name: criterion.name ?? '',
          groups: feature ? [feature] : [],
          file: uri?.replace(/^(?:file|classpath):/, ''),
          status,
          isPending:
            (status === 'skipped' && outcomes.some(({ result }) => /^pending$/i.test(result?.status ?? ''))) ||
            undefined,
          message,
        },
      ];
    }),
  );
  return { format: 'cucumber-json', tests, showsRetries: false };
}
