// A module of its own, so that the build can keep it out of a small check.
import { type $ZodType, compileFn, INVALID } from 'zod/v4/core';

export function compileValidator(schema: $ZodType): (value: unknown) => boolean {
  const run = compileFn(schema, { assertOnly: true });
  return (value) => run(value) !== INVALID;
}
