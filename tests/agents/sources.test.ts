import { symlinkSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { scanSource } from '../../src/core/specs/read.js';
import { codesOf, PLAN, Sandbox, statesOf } from '../support/sandbox.js';
import { FIXED, provable, suite, verify } from '../support/suites.js';

const FEATURE = `Feature: Login
  Background:
    Given a user
  @AC-7
  Scenario: Expired login
    When I open /account
  Scenario Outline: Locked out
    When I fail <n> times
    Examples:
      | n |
      | 3 |
`;
const OPENSPEC = `## ADDED Requirements
### Requirement: Redirect
The system SHALL redirect once.
#### Scenario: Expired login
- **WHEN** it has expired
- **THEN** go to /login
## REMOVED Requirements
### Requirement: Old
#### Scenario: Gone
- **WHEN** never
`;
const kiro = (...items) =>
  `# Requirements\n\n### Requirement 1\n\n#### Acceptance Criteria\n\n${items.map((item, index) => `${index + 1}. ${item}\n`).join('')}`;
const specKit = (...items) =>
  `# Feature Specification: Login\n\n**Acceptance Scenarios**:\n\n${items.map((item, index) => `${index + 1}. **Given** ${item}\n`).join('')}\n## Requirements\n\n- **FR-001**: It MUST log.\n`;
const linesOf = async (path, text) => (await scanSource(path, Buffer.from(text), undefined)).plan.lines;

describe('a source', () => {
  const acceptance = JSON.stringify({
    criteria: [{ id: 'AC-001', description: 'It builds.', evidence_required: ['build'], status: 'verified' }],
  });
  it.each([
    [
      'a.feature',
      FEATURE,
      [
        'Expired login: Given a user; When I open /account',
        'Locked out: Given a user; When I fail <n> times; Examples: | n | | 3 |',
      ],
    ],
    [
      'spec.md',
      OPENSPEC,
      ['Expired login: WHEN it has expired THEN go to /login (Redirect: The system SHALL redirect once.)'],
    ],
    ['spec.md', specKit('one'), ['Given one', 'FR-001: It MUST log.']],
    ['requirements.md', kiro('WHEN a THEN b'), ['WHEN a THEN b']],
    ['acceptance.json', acceptance, ['It builds.']],
    ['plan.md', '# Plan\n\n## Acceptance Criteria\n\n- **AC-1:** It works.\n', ['It works.']],
  ])('is read by its form, whatever its line ends: %s %#', async (path, text, texts) => {
    const lines = await linesOf(path, text);
    expect(lines.map((line) => line.text)).toEqual(texts);
    expect(await linesOf(path, `\uFEFF${text.replaceAll('\n', '\r\n')}`)).toEqual(lines);
  });

  it.each([
    [
      'requirements.md',
      '**User Story:** As a user\n\n**Acceptance Criteria:**\n\n1. One\n\n#### Acceptance Criteria\n\n3.1 Two\n3.2. Three\n',
      ['One', 'Two', 'Three'].map((text) => `${text} (User Story: As a user)`),
    ],
    ['spec.md', '- **FR-001a**: One\n- **FR-001b**: Two\n', ['FR-001a: One', 'FR-001b: Two']],
    [
      'spec.md',
      '### Requirement: A\nBare.\n### Requirement: B\n#### Scenario 2: C\n##### Details\n- D\n',
      ['A: Bare.', 'C: Details D (B)'],
    ],
  ])('drops nothing that strays from its template: %s %#', async (path, text, texts) => {
    expect((await linesOf(path, text)).map((line) => line.text)).toEqual(texts);
  });

  it('tells the same words in two specs apart', async () => {
    const [[one], [other]] = await Promise.all(
      ['a', 'b'].map((name) => linesOf(`${name}/requirements.md`, kiro('It SHALL refuse'))),
    );
    expect(one.hash).not.toBe(other.hash);
  });

  it('keeps an id, and changes the hash, when any part of a scenario changes', async () => {
    const [, before] = await linesOf('a.feature', FEATURE);
    for (const edit of [
      ['a user', 'an admin'],
      ['| 3 |', '| 4 |'],
      ['I fail', 'I pass'],
    ]) {
      const [first, edited] = await linesOf('a.feature', FEATURE.replace(...edit));
      expect([first.id, edited.id, edited.hash === before.hash]).toEqual(['AC-7', before.id, false]);
    }
  });

  it.each([kiro, specKit])('keeps ids and hashes when a list is renumbered %#', async (spec) => {
    const marks = async (...items) => (await linesOf('spec.md', spec(...items))).map(({ id, hash }) => id + hash);
    expect(await marks('new', 'two', 'one')).toEqual(expect.arrayContaining(await marks('one', 'two')));
  });
});

describe('the gate', () => {
  const config = { sources: ['specs/**'] };

  it('proves new scenarios in place, by id or by name, and misses one that is removed', () => {
    const box = provable({
      config,
      rows: [`AC-7 redirects :: ${FIXED}`, `Locked out :: ${FIXED}`],
      files: { 'specs/old/requirements.md': kiro('WHEN old THEN landed') },
    });
    box.remove(PLAN);
    box.write({ 'specs/login.feature': FEATURE }).commit();
    expect(statesOf(verify(box))).toEqual(['verified', 'verified']);
    box.write({ 'specs/login.feature': FEATURE.split('  Scenario Outline')[0] });
    expect(codesOf(box.check())).toContain('scenario-removed');
    box.write({ 'specs/login.feature': 'Feature: Login\n  Scenario: A\n    Given b\n  nonsense\n' });
    expect(box.json('check')).toMatchObject({
      code: 2,
      error: { message: expect.stringContaining('specs/login.feature:4') },
    });
  });

  it('lets no test stand for two scenarios of one name, but follows a scenario that is modified', () => {
    const box = provable({
      config,
      rows: [`Bad input :: ${FIXED}`, `Expired login :: ${FIXED}`],
      files: { 'specs/auth/spec.md': OPENSPEC },
    });
    const feature = (name) => `Feature: ${name}\n  Scenario: Bad input\n    Given ${name}\n`;
    box.remove(PLAN);
    box.write({
      'specs/a.feature': feature('A'),
      'specs/b.feature': feature('B'),
      'specs/change/spec.md': OPENSPEC.replace('/login', '/signin'),
    });
    expect(statesOf(verify(box))).toEqual(['unmapped', 'unmapped', 'verified']);
  });

  it('finds a shared id ambiguous until a Test Plan names the test', () => {
    const plan = (text, table = '') => `# Plan\n\n## Acceptance Criteria\n\n- **AC-1:** ${text}\n${table}`;
    const box = provable({ config });
    box.remove(PLAN);
    box.write({
      'specs/a/plan.md': plan('One.'),
      'specs/b/plan.md': plan('Two.'),
      ...suite(`AC-1 one :: ${FIXED}`, `AC-1 two :: ${FIXED}`),
    });
    expect(codesOf(verify(box))).toEqual(['ambiguous-id', 'ambiguous-id']);
    const table = (title) => `\n## Test Plan\n\n| AC | Test |\n|---|---|\n| AC-1 | test/change.txt: ${title} |\n`;
    box.write({
      'specs/a/plan.md': plan('One.', table('AC-1 one')),
      'specs/b/plan.md': plan('Two.', table('AC-1 two')),
    });
    expect(codesOf(verify(box))).toEqual([]);
  });
});

it('the verdict and doctor name what "sources" did not read', () => {
  const box = Sandbox.change(undefined, {
    config: { sources: ['features/**/*.feature', 'spces/*.md'] },
    files: {
      'features/empty.feature': '# To do\n',
      'features/partly.feature': 'Feature: A\n  Given a step\n  Scenario: B\n    Given b\n',
    },
  });
  symlinkSync('empty.feature', box.path('features/link.feature'));
  const notes = [
    'No file matches these "sources": spces/*.md.',
    'No criterion was read from these files of "sources": features/empty.feature.',
    'This text looks like a scenario, but no criterion holds it: features/partly.feature (line 2).',
    'These links or submodules under "sources" were not followed: features/link.feature.',
  ];
  expect(box.check().notes).toEqual(notes);
  expect(box.json('doctor').checks).toContainEqual(
    expect.objectContaining({ status: 'warning', message: notes.join(' ') }),
  );
});
