import { expect, test } from 'vitest';
import * as z from 'zod/mini';
import { configSchema } from '../../src/core/config/config-schema.js';

test('the schema shows the default of each list that a config replaces', () => {
  const { tests, keep } = z.toJSONSchema(configSchema()).properties;
  expect(tests.description).toContain('**/*.{test,spec,cy}.*');
  expect(keep.description).toContain('Default: node_modules .venv');
});
