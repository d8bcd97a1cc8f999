import * as z from 'zod/mini';
import { ROUTE_PATH, type Route } from '../model/policy.js';
import { LIMITS } from '../util/limits.js';
import { parseJsonFile } from './json-file.js';

export function routePath(): z.ZodMiniString<string> {
  return z.string().check(z.maxLength(2000), z.regex(ROUTE_PATH, 'must start with one / and hold no space'));
}

export function routesSchema(): z.ZodMiniType<Route[]> {
  const route = z.strictObject({
    path: routePath(),
    status: z.optional(z.int().check(z.gte(100), z.lte(599))),
    jsonPath: z.optional(z.string().check(z.minLength(1), z.maxLength(1000))),
    equals: z.optional(z.unknown()),
    maxMs: z.optional(z.number().check(z.gte(1), z.lte(600_000))),
  });
  return z.array(route).check(z.maxLength(LIMITS.routes));
}

export function parseRoutes(path: string, source: Uint8Array): Route[] {
  return parseJsonFile(path, source, routesSchema(), 'smoke');
}
