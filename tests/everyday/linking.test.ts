import { expect, test } from 'vitest';
import {
  ADDS,
  branch,
  DOUBLES,
  everydayProject,
  FIX,
  FIXED_MATHS,
  land,
  MATHS,
  outcomeOf,
  testFile,
} from '../support/everyday.js';
import { PLAN, planText } from '../support/sandbox.js';
import { verify } from '../support/suites.js';

const TRIPLES = "test('triples', () => equal(require('../maths.js').triple(2), 6));";
const WITH_TRIPLE = `${FIXED_MATHS}exports.triple = (a) => a * 3;\n`;

test('the new tests are inferred for a plan of one line, and an old test never is', () => {
  const box = branch(everydayProject(), 'work', { ...FIX, [PLAN]: planText('AC-1: It adds.') });
  const verdict = verify(box);
  expect(outcomeOf(verdict)).toEqual({ kind: 'planned', reasons: [], warnings: ['inferred'] });
  expect(verdict.criteria[0].tests).toEqual(['adds']);
  box.write({ 'test/maths.test.js': testFile("test('doubles', () => equal(add(2, 3), 5));") }).commit();
  expect(outcomeOf(verify(box)).reasons).toContain('unmapped');
});

test('a longer plan gets commands to paste, which run the suite no more and write beside the plan', () => {
  const box = branch(everydayProject(), 'work', {
    'maths.js': WITH_TRIPLE,
    'test/maths.test.js': testFile(DOUBLES, ADDS, TRIPLES),
    [PLAN]: planText('AC-1: It adds.', 'AC-2: It triples.'),
  });
  const refused = verify(box);
  expect(outcomeOf(refused).reasons).toEqual(['unmapped', 'unmapped']);
  expect(refused.issues[1]).toMatch(/git fable map AC-2 --test "?triples/);
  expect(box.json('map', 'AC-1', '--test', 'add').near_names[0]).toBe('adds');
  box.ok('map', 'AC-1', '--test', 'add', '--remove');
  box.ok('map', 'AC-1', '--test', 'adds');
  expect(box.json('map', 'AC-2', '--test', 'triples').path).toBe(PLAN.replace(/\.md$/, '.map.json'));
  expect(box.has('.fable/map.json')).toBe(false);
  expect(box.ok('verify').stderr).not.toContain('▸ unit:');
});

test('a landed criterion follows its test into another file and group, and not out of existence', () => {
  const box = branch(everydayProject(), 'work', { ...FIX, [PLAN]: planText('AC-1: It adds.') });
  box.ok('map', 'AC-1', '--test', 'adds', '--file', 'test/maths.test.js');
  land(box.commit());
  const moved = (...rows) => ({
    'test/maths.test.js': testFile(DOUBLES),
    'test/sums.test.js': testFile(`test.describe('sums', () => { ${rows.join('')} });`),
  });
  const verdict = verify(branch(box, 'move', moved(ADDS)));
  expect(outcomeOf(verdict)).toEqual({ kind: 'maintenance', reasons: [], warnings: [] });
  expect(verdict.landed).toMatchObject([{ state: 'verified' }]);
  expect(outcomeOf(verify(box.write(moved(DOUBLES)))).reasons).toContain('unmapped');
});

test('two branches that both chose AC-1 both pass after a rebase', () => {
  const named = (row) => row.replace("test('", "test('AC-1 ");
  const box = everydayProject();
  branch(box, 'second', {
    'triple.js': 'exports.triple = (a) => a * 3;\n',
    'test/triple.test.js': testFile(named(TRIPLES).replace('maths.js', 'triple.js')),
    '.fable/plans/triple.md': planText('AC-1: It triples.'),
  });
  land(
    branch(box, 'first', {
      ...FIX,
      'test/maths.test.js': testFile(DOUBLES, named(ADDS)),
      [PLAN]: planText('AC-1: It adds.'),
    }),
  );
  box.git('rebase', '-q', 'main', 'second');
  const verdict = verify(box);
  expect(verdict.reasons).toEqual([]);
  expect(verdict.criteria[0].tests).toEqual(['AC-1 triples']);
});

test('an unchanged line with no test of its own is met as a refactor is', () => {
  const box = branch(everydayProject(), 'work', {
    'maths.js': MATHS.replace('a * 2', 'a + a'),
    [PLAN]: planText('AC-1: It doubles as before. {test, unchanged}'),
  });
  expect(outcomeOf(verify(box))).toEqual({ kind: 'planned', reasons: [], warnings: [] });
  expect(outcomeOf(verify(box.write({ 'maths.js': FIXED_MATHS }))).reasons).toEqual(['unreached']);
});
