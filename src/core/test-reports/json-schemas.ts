import * as z from 'zod/mini';
import { ReportProblem } from './report.js';

export const text = z.string();
/** Runners may leave out any field, or write null. */
export const maybe = z.nullish;
export const list = <T extends z.ZodMiniType>(item: T) => z.nullish(z.array(item));

export function shaped<T>(schema: z.ZodMiniType<T>, value: unknown, runner: string): T {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  throw new ReportProblem(
    `looks like ${runner} JSON, but "${result.error.issues[0]?.path.join('.')}" is not as that has it`,
  );
}
