import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { EVIDENCE_TYPES } from '../../src/core/model/evidence-types.js';
import { composePlan, parseGoal, slugFor } from '../../src/core/plan/compose.js';
import { parsePlan, scanPlan } from '../../src/core/plan/parse.js';
import { templateCriteria, templateFor } from '../../src/core/plan/templates.js';

const HEAD = '# Goal\n\n## Acceptance criteria\n\n';
const parse = (body) => parsePlan('p.md', Buffer.from(HEAD + body));
const hashOf = (body) => parse(body).lines[0].hash;

describe('reading', () => {
  test('takes the id, text, types, attributes and unchanged', () => {
    const { goal, lines } = parse(
      '- AC-001: One.\n* **ac-2:** Two\n  rows. {Screenshot, test, tier = preprod}\n1. [x] AC-3: Three {unchanged}\n',
    );
    expect(goal).toBe('Goal');
    expect(lines).toMatchObject([
      { id: 'AC-1', text: 'One.', types: ['test'], unchanged: false, lineNumber: 5 },
      { id: 'AC-2', text: 'Two rows.', types: ['screenshot', 'test'], attributes: { tier: 'preprod' } },
      { id: 'AC-3', types: ['test'], unchanged: true, lineNumber: 8 },
    ]);
  });

  test('nested items, paragraphs and code belong to the criterion', () => {
    const [line] = parse(
      '- AC-1: Prints: {diff}\n  * first\n\n  More.\n  ```\n  a  b\n  - AC-9: not a line\n  ```\n',
    ).lines;
    expect(line).toMatchObject({ types: ['diff'], text: 'Prints: - first More.\na  b\n- AC-9: not a line' });
  });

  test('ignores fences, comments and notes, but no criterion outside the section', () => {
    const { lines } = parse(
      '- AC-1: One.\n\n```\n- AC-7: no\n```\n<!--\n- AC-8: no\n-->\n## Notes\n- AC-1 is hard\n- ACME too\n- AC-2: Two.\n',
    );
    expect(lines.map((line) => line.id)).toEqual(['AC-1', 'AC-2']);
  });

  test.each([
    ['- AC-2 has no colon', /not of the form/],
    ['- AC2: no hyphen', /not of the form/],
    ['- AC-x: no number', /not of the form/],
    ['- Given a user, then no id', /not of the form/],
    ['  - AC-2 nested, with no colon', /not of the form/],
    ['AC-2: no bullet', /looks like an acceptance criterion/],
    ['-AC-2: no space', /looks like an acceptance criterion/],
    ['### AC-2: a heading', /looks like an acceptance criterion/],
    ['- ~~AC-2: struck out~~', /not of the form/],
    ['- AC-01: again', /already used on line 5/],
    ['- AC-2:', /has no text/],
    ['- AC-2: Text {tset}', /"tset" is not an evidence type/],
    ['- AC-2: Text {}', /braces are empty/],
    ['- AC-2: Text {screenshot}.', /must close the criterion/],
    ['- AC-2: Text {screenshot', /must close the criterion/],
    ['- AC-2: Text {screenshot} {log}', /must close the criterion/],
    ['- AC-2: Text {a=1, a=2}', /given twice/],
    ['\x1b[31m- AC-2 in colour\x1b[0m', /not of the form/],
    ['```', /never closed/],
    ['<!-- AC-2', /never closed/],
    ['<<<<<<< HEAD', /merge conflict/],
    [`- AC-2: ${'x'.repeat(10_001)}`, /limit of 10000 characters/],
  ])('refuses %.40s with its row', (row, message) => {
    expect(() => parse(`- AC-1: One.\n${row}\n`)).toThrow(/p\.md:6: /);
    expect(() => parse(`- AC-1: One.\n${row}\n`)).toThrow(message);
  });

  test('refuses a scenario with no id under any heading', () => {
    expect(() => parse('- AC-1: One.\n## More\n- Given a user, then no id\n')).toThrow(/p\.md:7: /);
  });

  test('refuses what is past a limit, or is not text', () => {
    expect(() => parsePlan('p.md', Buffer.alloc(4 * 2 ** 20 + 1, 'a'))).toThrow(/limit of 4 MiB/);
    expect(() => parse(Array.from({ length: 10_001 }, (_, n) => `- AC-${n}: x\n`).join(''))).toThrow(
      /limit of 10000 criteria/,
    );
    expect(() => parsePlan('p.md', Buffer.from('- AC-1: caf\xe9', 'latin1'))).toThrow(/save it as UTF-8/);
  });

  test('any text gives lines or problems, and never loses a well-formed last line', () => {
    const piece = fc.constantFrom(
      '- ',
      'AC-1',
      'AC-2: ',
      '{',
      '}',
      'test',
      '**',
      '`',
      '```',
      '\n',
      '\n\n',
      '  ',
      '#',
      '<!--',
      '-->',
      'x',
      '---',
    );
    fc.assert(
      fc.property(fc.array(piece, { maxLength: 25 }), (pieces) => {
        const { plan, problems } = scanPlan('p.md', Buffer.from(`${pieces.join('')}\n\n- AC-9: Last.\n`));
        expect(problems.length > 0 || plan.lines.some((line) => line.id === 'AC-9')).toBe(true);
      }),
      { numRuns: 3000 },
    );
  });
});

describe('criterion hash', () => {
  const word = fc.constantFrom(
    'login',
    'Login',
    'not',
    'café',
    'Å',
    '日本語',
    '/account',
    '2**3',
    'a_b',
    '__init__',
    '`x`',
    '1.5',
    'once.',
    '>=',
    '😀',
  );
  const meaning = fc.record({
    number: fc.integer({ min: 1, max: 30 }),
    words: fc.array(word, { minLength: 1, maxLength: 6 }),
    types: fc
      .uniqueArray(fc.constantFrom(...EVIDENCE_TYPES), { minLength: 1, maxLength: 3 })
      .map((types) => types.toSorted()),
    tier: fc.constantFrom('', 'tier=a', 'tier=b'),
    unchanged: fc.boolean(),
  });
  const format = fc.record({
    bullet: fc.constantFrom('- ', '* ', '+ ', '1. ', '7) ', '-\t', '  - ', '- [ ] ', '* [x] '),
    id: fc.constantFrom('AC-#:', 'ac-#:', 'AC-00#:', '**AC-#:**', '**AC-#**:', '__AC-#:__'),
    space: fc.constantFrom(' ', '   ', '\n    ', '  \n\t', '\u00a0'),
    bold: fc.boolean(),
    reversed: fc.boolean(),
    end: fc.constantFrom('\n', '\r\n', '\r'),
    unicode: fc.constantFrom('NFC', 'NFD'),
    encoding: fc.constantFrom('utf8', 'bom', 'utf16le'),
  });
  const PLAIN = { bullet: '- ', id: 'AC-#:', space: ' ', end: '\n', unicode: 'NFC', encoding: 'utf8' };

  function hash(
    { number, words, types, tier, unchanged },
    { bullet, id, space, bold, reversed, end, unicode, encoding },
  ) {
    const items = [...types, tier, unchanged ? 'unchanged' : ''].filter(Boolean);
    const text = words.map((item) => (bold && /^\p{L}+$/u.test(item) ? `**${item}**` : item));
    const line = [
      bullet + id.replace('#', number),
      ...text,
      `{${(reversed ? items.toReversed() : items).join(`,${space}`)}}`,
    ].join(space);
    const source = `${encoding === 'utf8' ? '' : '\uFEFF'}${HEAD}${line}\n`.replaceAll('\n', end).normalize(unicode);
    return parsePlan('p.md', Buffer.from(source, encoding === 'bom' ? 'utf8' : encoding)).lines[0].hash;
  }

  test('formatting never changes it', () => {
    fc.assert(
      fc.property(meaning, format, (line, style) => hash(line, style) === hash(line, PLAIN)),
      { numRuns: 2000 },
    );
  });

  test('a change of any one part does', () => {
    const part = fc.constantFrom('number', 'words', 'types', 'tier', 'unchanged');
    fc.assert(
      fc.property(meaning, meaning, part, format, (line, other, key, style) => {
        fc.pre(JSON.stringify(line[key]) !== JSON.stringify(other[key]));
        return hash(line, PLAIN) !== hash({ ...line, [key]: other[key] }, style);
      }),
      { numRuns: 2000 },
    );
  });

  test.each([
    ['2**3 is 2**3', '23 is 23'],
    ['skips **/dist/** files', 'skips /dist/ files'],
    ['calls __init__ once', 'calls init once'],
    ['prints `a  b`', 'prints `a b`'],
    ['prints `**a**`', 'prints `a`'],
    ['is ~~not~~ shown', 'is not shown'],
    ['one\n  - two', 'one\n  - three'],
    ['one\n\n  two', 'one\n\n  three'],
  ])('tells %j from %j', (a, b) => {
    expect(hashOf(`- AC-1: ${a}`)).not.toBe(hashOf(`- AC-1: ${b}`));
  });

  test('a wholly bold criterion, and the default type spelled out, are the same criterion', () => {
    expect(hashOf('- **AC-1: It works.** {test}')).toBe(hashOf('- AC-1: It works.'));
  });
});

describe('writing', () => {
  test.each([
    ['Fix crash when copy fails', 'bug'],
    ['Fix the README typo', 'bug'],
    ['Move the save button', 'ui'],
    ['Extract the parser', 'refactor'],
    ['Update the changelog', 'docs'],
    ['Build a prefix tree', 'other'],
  ])('%s takes the %s template', (goal, template) => {
    expect(templateFor(goal)).toBe(template);
  });

  test('no goal can add, hide or alter a criterion', () => {
    const piece = fc.constantFrom(
      'Fix ',
      '\n',
      '- AC-9: x',
      'AC-7:',
      '{log}',
      '{',
      '```',
      '~~~',
      '<!--',
      '-->',
      '`',
      '**',
      '# ',
      '> ',
      '日本',
      '<<<<<<< ',
    );
    fc.assert(
      fc.property(fc.array(piece, { maxLength: 10 }), (pieces) => {
        const goal = parseGoal(pieces.join(''));
        fc.pre(goal !== undefined);
        const source = composePlan('0a1b2c', goal, templateCriteria('bug', goal.title), [1, 2, 3, 4, 5, 6]);
        const { lines } = parsePlan(`${slugFor(goal.title)}.md`, Buffer.from(source));
        expect(lines.map(({ id, types }) => `${id} ${types}`)).toEqual([
          'AC-1 test,log',
          'AC-2 diff',
          'AC-3 test',
          'AC-4 diff',
        ]);
      }),
      { numRuns: 2000 },
    );
  });
});
