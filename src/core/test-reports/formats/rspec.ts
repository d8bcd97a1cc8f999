import * as z from 'zod/mini';
import { list, maybe, shaped, text } from '../json-schemas.js';
import type { Report, TestResult } from '../report.js';

const example = z.object({
  description: text,
  full_description: text,
  status: z.enum(['passed', 'failed', 'pending']),
  file_path: maybe(text),
  exception: maybe(z.object({ message: maybe(text) })),
});
const schema = z.object({
  examples: z.array(example),
  messages: list(text),
  summary: z.object({ errors_outside_of_examples_count: maybe(z.number()) }),
});

export function readRspecJson(value: unknown): Report {
  const { examples, messages, summary } = shaped(schema, value, 'RSpec');
  const tests = examples.map(({ description, full_description: full, status, file_path, exception }): TestResult => {
    const groups = full.endsWith(description) ? full.slice(0, full.length - description.length).trim() : full;
    return {
      name: description,
      groups: groups ? [groups] : [],
      hasFlatGroups: true,
      file: file_path?.replace(/^\.\//, ''),
      status: status === 'pending' ? 'skipped' : status,
      message: exception?.message ?? undefined,
    };
  });
  const errors = summary.errors_outside_of_examples_count
    ? (messages ?? ['']).filter((message) => !/^(?:No examples|Run options)/.test(message))
    : [];
  const unloaded = errors.map((message): TestResult => {
    const file = /while loading (?:\.\/)?(.+?)\.?(?: - Did you mean\?)?$/m.exec(message)?.[1];
    return {
      name: file ?? 'an error outside the examples',
      groups: [],
      file,
      status: 'failed',
      loadFailure: true,
      message,
    };
  });
  return { format: 'rspec-json', tests: [...tests, ...unloaded], showsRetries: false };
}
