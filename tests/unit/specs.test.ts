import { expect, test } from 'vitest';
import { scanSource } from '../../src/core/specs/read.js';

const KIRO = '.kiro/specs/a/requirements.md';
const OPENSPEC = 'openspec/specs/a/spec.md';

async function scan(path, text, format?) {
  const { plan, problems, unread } = await scanSource(path, Buffer.from(text), format);
  expect(problems).toEqual([]);
  return { texts: plan.lines.map((line) => line.text), lines: plan.lines, unread };
}

const FEATURE = `Feature: Shop
  Rule: Rule1
    Rule2
    Background:
      Background1
      Given step1
    Scenario Outline: Name1
      Description1
      When step2 <a>
        """type1
        body1
        """
      Examples: Examples1
        Examples2
        | a     |
        | cell1 |
`;

test.each([
  ['a.feature', FEATURE],
  ['a.feature.md', '# Feature: Shop\n\n## Scenario: Name1\n\n* Given step1\n* Then step2\n'],
  [
    KIRO,
    '# R\n\n### Requirement 7\n\n**User Story:** story1\n\n#### Acceptance Criteria\n\n**WHEN** when1  \n**THEN** it **SHALL** then1\n**AND** and1\n',
  ],
  [KIRO, '# R\n\n### Requirement 7\n\n#### EARS\n\nWHEN when1\n\nTHEN it SHALL do these:\n\n- item1\n'],
  [
    KIRO,
    '# R\n\n## 要件\n\n### 要件7: かご\n**ストーリー:** story1\n\n#### 受け入れ基準\n1. 商品を入れる when1\n   - detail1\n',
  ],
  [KIRO, '# R\n\n### Anforderung 7\n\n#### Kriterien\n\n- WENN when1 DANN SOLL es then1\n'],
  [
    OPENSPEC,
    '## Requirements\n\n### 需求：name1\nwords1\n\n#### 场景：name2\n- **WHEN** when1\n\n##### detail1\nmore1\n',
  ],
  [OPENSPEC, '### Requirement: name1\n\n#### Scenario: first\n- a\n\n#### Edge case1\n- **WHEN** when1\n'],
  [
    'specs/a/spec.md',
    '# F\n\n**Acceptance Scenarios**:\n\n**Given** given1\n**When** when1\n**Then** then1\n\n**FR-007**: It MUST must1\n',
  ],
  [
    'specs/a/spec.md',
    '# F\n\n### Historia (Prioridad: P7)\n\n**Escenarios**:\n\n1. **Dado** given1, **Entonces** then1\n\n## R\n\n- **FR-007**: must1\n',
  ],
])('an edit of any word of a scenario changes a hash: %s %j', async (path, text) => {
  const hashesOf = async (source) => (await scan(path, source)).lines.map(({ hash }) => hash).join();
  expect((await scan(path, text)).unread).toEqual([]);
  for (const [word] of text.matchAll(/[A-Za-z]{4,}[12]/g))
    expect(await hashesOf(text.replace(word, 'other')), word).not.toBe(await hashesOf(text));
});

test('a feature file reads the same with any line end, a no-break space or a stated encoding', async () => {
  const clean = 'Feature: Login\n  Scenario: Café\n    Given a user\n';
  const saved = [
    clean.replaceAll('\n', '\r'),
    clean.replaceAll('\n', '\r\n'),
    clean.replace('Given ', 'Given\u00a0'),
    Buffer.from(`# encoding: iso-8859-1\n${clean}`, 'latin1'),
  ];
  for (const text of saved) expect((await scan('a.feature', text)).texts).toEqual(['Café: Given a user']);
});

test("Kiro's sentences stay apart, and an id follows from the row that says SHALL", async () => {
  const spec = (condition) =>
    `### Requirement 1\n\n#### Acceptance Criteria\n\nWHEN ${condition}\nTHEN it SHALL b\nWHEN c\nTHEN it SHALL d\nTHE shop SHALL e\n`;
  const [before, after] = [await scan(KIRO, spec('a')), await scan(KIRO, spec('z'))];
  expect(before.texts).toEqual(['WHEN a THEN it SHALL b', 'WHEN c THEN it SHALL d', 'THE shop SHALL e']);
  expect(after.lines.map(({ id }) => id)).toEqual(before.lines.map(({ id }) => id));
});

test.each([
  [
    'a.feature',
    'Feature: A\n  Scenario without a colon\n    Given a\n  # Given a comment\n  Scenario: B\n    Given b\n',
    [2, 3],
  ],
  [KIRO, '# R\n\nIt SHALL be fast.\n\n### Requirement 1\n\n1. It SHALL a\n\n<!-- It SHALL b -->\n', [3]],
  ['specs/a/spec.md', '- **FR-001**: It MUST a\n\n| FR-002 | It MUST b |\n', [3]],
  [
    OPENSPEC,
    '## Notes\n- **WHEN** x\n## ADDED Requirements\n### Requirement: A\nIt SHALL a\n## REMOVED Requirements\n### Requirement: B\nIt SHALL b\n',
    [2],
  ],
])('rows that look like a scenario and were not read are listed: %s %j', async (path, text, rows) => {
  expect((await scan(path, text)).unread).toEqual(rows);
});
