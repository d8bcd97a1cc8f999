// Values that several of the files that we read have. Each is a function, because building a schema costs start-up time.
import * as z from 'zod/mini';
import { LIMITS } from '../util/limits.js';

export const branchName = (): z.ZodMiniString<string> =>
  z.string().check(z.regex(/^[^-\s~^:?*[\\][^\s~^:?*[\\]*$/, 'must be the name of a branch'));

export const plainName = (): z.ZodMiniString<string> =>
  z.string().check(z.regex(/^[A-Za-z0-9][\w.-]{0,63}$/, 'must be a name of letters, digits and . _ -'));

export const seconds = (): z.ZodMiniNumber<number> => z.number().check(z.gte(0.001), z.lte(LIMITS.timeoutSeconds));
