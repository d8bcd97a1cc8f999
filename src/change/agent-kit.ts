import { editsFor, instructions, type Kit } from '../core/agents/harnesses.js';
import { HARNESSES } from '../core/model/agent-files.js';
import { readPackageFile } from '../process/package-files.js';

export function agentKit(preEdit: boolean, hasJsonc: boolean): Kit {
  const read = (path: string): string => readPackageFile(path).replaceAll('\r\n', '\n');
  return {
    skill: read('docs/skills/git-fable/SKILL.md'),
    plugin: read('hooks/opencode.js'),
    preEdit,
    opencodeConfig: hasJsonc ? 'opencode.jsonc' : 'opencode.json',
  };
}

/** Whether an edit of a file is exactly what `agent install` would write. */
export async function isAgentInstall(path: string, before: string | undefined, after: string): Promise<boolean> {
  const kits = [false, true].map((preEdit) => agentKit(preEdit, path.endsWith('.jsonc')));
  const edits = kits
    .flatMap((kit) => [instructions(kit), ...HARNESSES.flatMap((harness) => editsFor(harness, kit))])
    .filter((edit) => edit.path === path);
  const results = await Promise.all(edits.map((edit) => edit.add(before).catch(() => undefined)));
  return results.includes(after);
}
