import { portablePath } from './criterion-mappings.js';
import { normalId } from './ids.js';

/** The tests that a `## Test Plan` table names for each id, in rows such as `| AC-1 | path: title | … |`. */
export function testPlanFiles(source: string): { id: string; file: string; name: string | undefined }[] {
  const section = source.split(/^(?=#+\s)/m).find((part) => /^#+\s*Test Plan\s*$/im.test(part)) ?? '';
  return section.split('\n').flatMap((row) => {
    const [, ids = '', test = ''] = row.trim().replace(/[`*]/g, '').split('|');
    const [, file, title] = /^\s*([^\s:]+\.\w+)\s*(?::(.*)|$)/.exec(test) ?? [];
    return ids.split(/[\s,]+/).flatMap((word) => {
      const id = normalId(word);
      return id && file
        ? [{ id, file: portablePath(file), name: title?.trim().replace(/^(["'])(.*)\1$/, '$2') || undefined }]
        : [];
    });
  });
}
