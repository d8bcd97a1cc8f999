import fc from 'fast-check';
import { parse } from 'jsonc-parser';
import { expect, test } from 'vitest';
import { editsFor } from '../../src/core/agents/harnesses.js';

const KIT = { skill: '', plugin: '', preEdit: true, opencodeConfig: 'opencode.json' };
const editOf = (harness, path) => editsFor(harness, KIT).find((edit) => edit.path === path);
const claude = editOf('claude', '.claude/settings.json');

function isSubsequence(short, long) {
  let at = 0;
  for (const character of long) if (character === short[at]) at++;
  return at === short.length;
}

test.each([
  '{"permissions":{"allow":["Bash(ls)","Read"],"deny":["WebFetch"]},"model":"x"}',
  '{\n  "permissions": { "allow": ["Bash(ls)"], "deny": ["WebFetch"] },\n  "env": { "A": "1", "B": "2" }\n}\n',
  '{\n    "permissions": {\n        "allow": ["a",   "b"] // why\n    }\n    // the end\n}',
  '\uFEFF{\r\n\t"hooks": {\r\n\t\t"Stop": [\r\n\t\t\t{ "hooks": [{ "command": "mine" }] },\r\n\t\t],\r\n\t},\r\n}\r\n',
  '{\n  "model": "x" /* a, b */ , "n": 1.0 // last\n}\n',
])('an install only adds to %j, and an uninstall gives it back', async (source) => {
  const installed = await claude.add(source);
  const errors = [];
  const settings = parse(installed.replace('\uFEFF', ''), errors, { allowTrailingComma: true });
  expect([errors, settings.permissions.deny.includes('Bash(git fable approve*)')]).toEqual([[], true]);
  expect(isSubsequence(source, installed)).toBe(true);
  expect(await claude.add(installed)).toBe(installed);
  expect(await claude.remove(installed)).toBe(source);
});

test('settings of any layout keep their values, and come back byte for byte', async () => {
  const layouts = fc.constantFrom(undefined, 2, 4, '\t');
  await fc.assert(
    fc.asyncProperty(fc.jsonValue(), fc.string(), layouts, async (value, rule, indent) => {
      const source = JSON.stringify({ permissions: { deny: [rule], own: value }, own: value }, null, indent);
      const installed = await claude.add(source);
      expect(JSON.parse(installed).own).toEqual(JSON.parse(source).own);
      expect(await claude.remove(installed)).toBe(source);
    }),
    { seed: 1, numRuns: 40 },
  );
});

test('a second install gives our entries what they lack, and keeps what was tuned', async () => {
  const hooks = [{ command: 'git fable agent hook pre-tool --harness claude', timeout: 5 }];
  const matchersAfter = async (group) =>
    JSON.parse(await claude.add(JSON.stringify({ hooks: { PreToolUse: [group] } }))).hooks.PreToolUse.filter((each) =>
      JSON.stringify(each).includes('pre-tool'),
    );
  expect(await matchersAfter({ matcher: 'mcp__git-fable__fable_blocker|Mine', hooks })).toEqual([
    { matcher: 'mcp__git-fable__fable_blocker|Mine|Bash|PowerShell', hooks },
  ]);
  const shared = await matchersAfter({ matcher: 'Mine', hooks: [...hooks, { command: 'mine' }] });
  expect(shared.map(({ matcher }) => matcher)).toEqual(['Mine', 'Bash|PowerShell|mcp__git-fable__fable_blocker']);

  const server = { command: 'git', args: ['fable', 'mcp'], timeout: 5, env: { DATABASE_URL: 'mine' } };
  const gemini = await editOf('gemini', '.gemini/settings.json').add(
    JSON.stringify({ mcpServers: { 'git-fable': server } }),
  );
  expect(JSON.parse(gemini).mcpServers['git-fable']).toMatchObject({
    timeout: 5,
    env: { DATABASE_URL: 'mine', NODE_EXTRA_CA_CERTS: '$NODE_EXTRA_CA_CERTS' },
  });
});

test('Copilot starts no hook for a tool that only reads', async () => {
  const { preToolUse } = JSON.parse(await editOf('copilot', '.github/hooks/git-fable.json').add('')).hooks;
  const hooksFor = (tool) =>
    preToolUse.filter(({ matcher }) => new RegExp(`^(?:${matcher})$`).test(tool)).map(({ bash }) => bash.split(' ')[4]);
  expect(['view', 'grep', 'powershell', 'git-fable-fable_blocker', 'create'].map(hooksFor)).toEqual([
    [],
    [],
    ['pre-tool'],
    ['pre-tool'],
    ['pre-edit'],
  ]);
});

const opencode = editOf('opencode', 'opencode.json');

test('an uninstall keeps every comment and value of the user, wherever the lines break', async () => {
  const gaps = fc.infiniteStream(fc.constantFrom('', ' ', '\n', '\n  ', ' // note\n', '\n// note\r\n', '/* note */'));
  // A gap goes where each space is. Our own entry has none, because a comment inside it goes with it.
  const ours = '"git-fable":{"command":["git","fable","mcp"]}';
  const servers = fc.shuffledSubarray(['"a" : 1', '"b" : { }', ours], { minLength: 3 });
  await fc.assert(
    fc.asyncProperty(servers, gaps, async (entries, gap) => {
      const source = ` { "mcp" : { ${entries.join(' , ')} } , "theme" : "x" } `.replace(/ /g, () => gap.next().value);
      const [left, errors] = [await opencode.remove(source), []];
      expect([parse(left, errors), errors]).toEqual([{ mcp: { a: 1, b: {} }, theme: 'x' }, []]);
      expect(left.split('note').length).toBe(source.split('note').length);
    }),
    { seed: 1, numRuns: 300 },
  );
});

test('a server that is commented out outlives an install and an uninstall', async () => {
  const source = '{\n  "mcp": {\n    // "db": { "command": ["db"] }\n  }\n}\n';
  expect(await opencode.remove(await opencode.add(source))).toBe(source);
});

test('a matcher of every tool stays, and a repeated key is refused by name', async () => {
  const tuned = (await claude.add('')).replace(/"Bash\|[^"]*"/, '"*"');
  expect([tuned.includes('"matcher": "*"'), await claude.add(tuned)]).toEqual([true, tuned]);
  await expect(claude.add('{"hooks": {"Stop": [], "Stop": []}}')).rejects.toThrow('"hooks.Stop" more than once');
  expect(await claude.add('{"own": 1, "own": 2}')).toContain('git fable');
});
