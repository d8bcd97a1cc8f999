import { expect, it } from 'vitest';
import { sha256 } from '../../src/core/util/digest.js';
import { codesOf, Sandbox, statesOf } from '../support/sandbox.js';

function withWorkspace(folder, { blockers = [], reviews = [] } = {}) {
  const run = (id, command, exit_code) => ({
    id,
    criterion_id: 'AC-001',
    type: 'test',
    command,
    exit_code,
    artifact_path: `${folder}/evidence/run.log`,
    artifact_sha256: sha256('old output\n'),
  });
  const files = {
    'acceptance.json': {
      criteria: [{ id: 'AC-001', description: 'It works.', evidence_required: ['test'], status: 'verified' }],
    },
    'ledger.json': {
      goal: 'Fix the login',
      work_log: [{ timestamp: '2026-01-02T03:04:05Z', action: 'Began the work' }],
      blockers,
    },
    'evidence/index.json': { evidence: [run('EV-001', 'exit 1', 1), run('EV-002', 'grep fixed app.txt', 0)] },
    'reviews.json': { reviews },
  };
  const written = Object.entries(files).map(([name, value]) => [`${folder}/${name}`, JSON.stringify(value)]);
  const box = Sandbox.adopted({
    files: { ...Object.fromEntries(written), [`${folder}/evidence/run.log`]: 'old output\n' },
  });
  box.git('switch', '-qc', 'work');
  return box.write({ 'app.txt': 'fixed\n' });
}

it('makes history and never proof, once, until the commands run again', () => {
  const box = withWorkspace('.fable-verify');
  expect(box.json('import')).toMatchObject({
    goal: 'Fix the login',
    ids: { 'AC-001': 'AC-1' },
    added_records: 3,
    commands: [{ command: 'grep fixed app.txt' }],
  });
  expect(statesOf(box.check())).toEqual(['missing']);
  expect(box.ok('log').stdout).toContain('Began the work');
  expect(box.storePaths(new RegExp(sha256('old output\n').slice(4)))).toHaveLength(1);
  const tip = box.tip();
  expect(box.json('import')).toMatchObject({ plan_created: false, added_records: 0 });
  expect(box.tip()).toBe(tip);
  expect(box.ok('import', '--rerun').stderr).toContain('AC-1 test: grep fixed app.txt');
  expect(box.check().allowed).toBe(true);
  expect(box.git('status', '--porcelain', '.fable-verify')).toBe('');
  box.write({
    '.fable-verify/acceptance.json': box.read('.fable-verify/acceptance.json').replace('It works', 'It flies'),
  });
  expect(box.json('import').not_in_plan).toEqual(['AC-001']);
});

it('keeps open blockers and objections in the way', () => {
  const box = withWorkspace('.agent-audits', {
    blockers: ['No key', { id: 'B2', description: 'Gone', resolved: true }],
    reviews: [{ criterion_id: 'AC-001', verdict: 'does-not-support', notes: 'Wrong test', reviewer_name: 'qa' }],
  });
  box.ok('import', '--rerun');
  expect(codesOf(box.check())).toEqual(['blocked', 'blocked']);
});

it('refuses an artifact that does not match its hash', () => {
  const box = withWorkspace('.fable-verify').write({ '.fable-verify/evidence/run.log': 'edited\n' });
  expect(box.json('import')).toMatchObject({ code: 2, error: { message: expect.stringContaining('does not match') } });
  expect([box.tip(), box.has('.fable/plans')]).toEqual(['', false]);
  expect(box.json('import', '--skip-damaged').damaged).toHaveLength(2);
});
