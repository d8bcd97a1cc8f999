import type * as z from 'zod/mini';
import { FableError, messageOf } from '../model/errors.js';
import { LIMITS } from '../util/limits.js';
import { byteSize, clip, listSome } from '../util/phrases.js';
import { decodeText } from '../util/text.js';

type Issue = z.core.$ZodIssue;

function describeIssue(issue: Issue): string {
  const at = (...more: PropertyKey[]): string => `"${clip([...issue.path, ...more].map(String).join('.'), 200)}"`;
  const subject = issue.path.length > 0 ? at() : 'the file';
  switch (issue.code) {
    case 'unrecognized_keys':
      return `unknown key ${listSome(
        issue.keys.map((key) => at(key)),
        5,
      )}`;
    case 'invalid_type': {
      const expected = issue.expected === 'record' ? 'object' : issue.expected === 'int' ? 'integer' : issue.expected;
      return `${subject} must be ${/^[aeiou]/.test(expected) ? 'an' : 'a'} ${expected}`;
    }
    case 'invalid_value':
      return `${subject} must be one of: ${issue.values.join(', ')}`;
    case 'too_small':
      return issue.origin === 'number'
        ? `${subject} must be at least ${issue.minimum}`
        : `${subject} must not be empty`;
    case 'too_big':
      return issue.origin === 'number'
        ? `${subject} must be at most ${issue.maximum}`
        : `${subject} must have at most ${issue.maximum} ${issue.origin === 'string' ? 'characters' : 'entries'}`;
    case 'invalid_union': {
      // If a key can have several forms, report the problem of the form whose type matches.
      const meant = issue.errors.flat().find((inner) => inner.code !== 'invalid_type' || inner.path.length > 0);
      return meant
        ? describeIssue({ ...meant, path: [...issue.path, ...meant.path] })
        : `${subject} is of the wrong type`;
    }
    case 'invalid_key':
      return `${subject} ${issue.issues[0]?.message ?? 'is not a valid name'}`;
    default:
      return `${subject} ${issue.message}`;
  }
}

function lineOfSyntaxError(text: string, error: unknown): number | undefined {
  const position = /position (\d+)/.exec(messageOf(error))?.[1];
  return position === undefined ? undefined : text.slice(0, Number(position)).split('\n').length;
}

export function badFile(path: string, message: string, helpTopic: string, lineNumber?: number): FableError {
  const next = `edit ${path} (its keys are in: git fable help ${helpTopic})`;
  return new FableError('bad-config', `${path}: ${message}`, next, [{ path, lineNumber, message }]);
}

/** Reads a JSON file that people edit, so every refusal names the file and the key. */
export function parseJsonFile<T>(
  path: string,
  bytes: Uint8Array,
  schema: z.ZodMiniType<T> | ((value: unknown) => z.ZodMiniType<T>),
  helpTopic: string,
): T {
  const refuse = (problem: string): FableError => badFile(path, problem, helpTopic);
  if (bytes.length > LIMITS.jsonFileBytes) throw refuse(`larger than the limit of ${byteSize(LIMITS.jsonFileBytes)}`);
  const text = decodeText(bytes);
  if (text === undefined) throw refuse('not UTF-8, or UTF-16 with a BOM; save it as UTF-8');
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    const line = lineOfSyntaxError(text, error);
    const message = `not valid JSON${line ? ` at line ${line}` : ''} (it allows no comments, trailing commas or single quotes)`;
    throw badFile(path, message, helpTopic, line);
  }
  const result = (typeof schema === 'function' ? schema(value) : schema).safeParse(value);
  if (!result.success) throw refuse(result.error.issues.slice(0, 5).map(describeIssue).join('; '));
  return result.data;
}
