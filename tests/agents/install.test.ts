import { symlinkSync } from 'node:fs';
import { expect, it } from 'vitest';
import { HARNESSES } from '../../src/core/model/agent-files.js';
import { codesOf, Sandbox } from '../support/sandbox.js';

const OWN = {
  'AGENTS.md': '# Ours\r\n\r\nUse tabs.\r\n',
  '.codex/config.toml': 'model = "ours"\n',
  '.mcp.json': `${JSON.stringify({ mcpServers: { ours: { command: 'ours' } } }, null, '\t')}\n`,
  '.claude/settings.json': `${JSON.stringify({ hooks: { Stop: [{ hooks: [{ type: 'command', command: 'ours' }] }] } }, null, 4)}\n`,
  'opencode.jsonc': '{\n  // Ours.\n  "theme": "dark"\n}\n',
};

it("merges into the user's settings once, and comes out without a trace", () => {
  const box = Sandbox.adopted({ files: OWN });
  expect(box.ok('agent', 'install', 'claude', '--dry-run').stdout).toContain('Would update .mcp.json');
  expect(box.git('status', '--porcelain')).toBe('');
  for (const harness of HARNESSES) box.ok('agent', 'install', harness);
  for (const harness of HARNESSES)
    expect(box.json('agent', 'install', harness).files.filter(({ action }) => action !== 'unchanged')).toEqual([]);

  const json = (file) => JSON.parse(box.read(file));
  expect(json('.claude/settings.json').hooks.Stop.map(({ hooks }) => hooks[0].command)).toEqual([
    'ours',
    'git fable agent hook stop --harness claude',
  ]);
  expect(Object.keys(json('.mcp.json').mcpServers)).toEqual(['ours', 'git-fable']);
  expect(json('.cursor/hooks.json')).toMatchObject({
    version: 1,
    hooks: { stop: [{ command: expect.stringContaining('cursor') }] },
  });
  expect(box.read('.claude/skills/git-fable/SKILL.md')).toMatch(/^---\nname: git-fable\n/);
  expect(box.read('AGENTS.md').match(/Prove it with git fable\r\n/g)).toHaveLength(1);

  box.ok('agent', 'uninstall', 'codex');
  expect(box.read('AGENTS.md')).toContain('git fable');
  for (const harness of HARNESSES) box.ok('agent', 'uninstall', harness);
  expect(box.git('diff') + box.git('status', '--porcelain')).toBe('');
  expect(box.has('.cursor')).toBe(false);
});

it('changes nothing when one file cannot be read', () => {
  const box = Sandbox.adopted({ files: { '.claude/settings.json': '{"hooks": ' } });
  expect(box.json('agent', 'install', 'claude')).toMatchObject({
    code: 2,
    error: { next: 'fix .claude/settings.json' },
  });
  expect(box.git('status', '--porcelain')).toBe('');
});

it('needs no plan, while taking the hook out is a finding', () => {
  const box = Sandbox.adopted({ config: { guards: ['control'] } });
  box.git('switch', '-qc', 'set-up');
  box.ok('agent', 'install', 'claude', '--pre-edit');
  box.ok('agent', 'install', 'codex');
  expect(codesOf(box.commit().check())).toEqual([]);
  box.git('branch', '-f', 'main');
  box.git('switch', '-qc', 'escape');
  box.write({ '.claude/settings.json': '{}' });
  expect(box.json('guard').findings).toMatchObject([{ rule: 'R5', file: '.claude/settings.json' }]);
});

it('harms nothing that the user wrote under our name', () => {
  const mine = JSON.stringify({ mcpServers: { 'git-fable': { command: '/my/own' } } });
  const box = Sandbox.adopted({
    files: { '.mcp.json': mine, '.codex/config.toml': 'mcp_servers = { a = { command = "a" } }\n' },
  });
  box.ok('agent', 'uninstall', 'claude');
  expect(box.json('agent', 'install', 'codex').error.message).toContain('valid TOML');
  expect(box.git('status', '--porcelain')).toBe('');

  box.remove('.codex');
  box.ok('agent', 'install', 'codex');
  const tuned = box.read('.codex/config.toml').replace('# <<<', 'env = { A = "1" }\n# <<<');
  box.write({ '.codex/config.toml': tuned });
  for (const verb of ['install', 'uninstall']) box.ok('agent', verb, 'codex');
  expect(box.read('.codex/config.toml')).toBe(tuned);

  symlinkSync(box.path('../outside.md'), box.path('AGENTS.md'));
  expect([box.fable('agent', 'install', 'generic').code, box.has('../outside.md')]).toEqual([2, false]);
});
