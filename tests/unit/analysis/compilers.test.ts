// Whatever the analysis calls harmless must be the same program to the language's own compiler.

import { spawnSync } from 'node:child_process';
import { transformSync } from 'esbuild';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseAst } from 'vitest/node';
import { normalisedSyntax } from '../../../src/core/toolchains/syntax/normalised.js';
import { readerFor } from '../../support/sources.js';
import { lacks } from '../../support/tools.js';

const reader = await readerFor('a.js', 'a.ts', 'a.py');
const RUNS = Number(process.env.FABLE_PROPERTY_RUNS ?? 100);

/** Programs as lists of tokens. */
function programs({ atoms, operators, prefixes, statements }) {
  const { expression } = fc.letrec((tie) => ({
    expression: fc.oneof(
      { maxDepth: 3, withCrossShrink: true },
      fc.constantFrom(...atoms).map((atom) => [atom]),
      fc.tuple(tie('expression'), fc.constantFrom(...operators), tie('expression')).map((parts) => parts.flat()),
      fc.tuple(tie('expression'), fc.constantFrom(...operators), tie('expression')).map((parts) => parts.flat()),
      fc.tuple(fc.constantFrom(...prefixes), tie('expression')).map((parts) => parts.flat()),
      tie('expression').map((inner) => ['f', '(', ...inner, ')']),
    ),
  }));
  const filled = (form, ...values) => form.split(' ').flatMap((word) => (word === '_' ? values.shift() : [word]));
  return fc.tuple(fc.constantFrom(...statements), expression, expression).map((parts) => filled(...parts));
}

/** Versions of one program that differ only in what a careless reader would take for layout. */
function versionsOf(program, noise, spell) {
  const edit = fc.tuple(fc.nat(), fc.nat(4), fc.constantFrom(...noise));
  const edited = (tokens, edits) =>
    edits.reduce((words, [place, length, added]) => {
      const at = place % (words.length + 1);
      return added === '()'
        ? words.toSpliced(at + length + 1, 0, ')').toSpliced(at, 0, '(')
        : words.toSpliced(at, 0, added);
    }, tokens);
  return fc
    .tuple(program, fc.array(fc.array(edit, { minLength: 1, maxLength: 2 }), { minLength: 25, maxLength: 25 }))
    .map(([tokens, all]) => [[], ...all].map((edits) => spell(edited(tokens, edits))));
}

/** The groups of versions that the analysis takes for one program. */
function alike(path, versions) {
  const groups = new Map();
  for (const text of new Set(versions)) {
    const syntax = normalisedSyntax(reader, { path, text }, true);
    groups.set(syntax, [...(groups.get(syntax) ?? []), text]);
  }
  return [...groups.values()].filter((group) => group.length > 1);
}

/** A version that does not compile is left to the checks, which must pass whatever the kind of change. */
function disagreements(groups, compiled) {
  expect(groups.length).toBeGreaterThan(RUNS / 4);
  const distinct = (group) =>
    [...new Map(group.map((text) => [compiled(text), text]))].flatMap(([output, text]) => (output ? [text] : []));
  return groups.map(distinct).filter((texts) => texts.length > 1);
}

const SCRIPTS = programs({
  atoms: ['a', 'b', '1', '`t`', 'a.b', 'a?.b', '[a]', '/x/', '{}'],
  operators: ['+', '-', '*', '**', '??', '&&', '||', '<', '>', ',', '&', '^', '==', 'in', '/'],
  prefixes: ['-', '!', 'await', 'typeof', 'new', 'yield', '++', 'x=>', 'async'],
  statements: [
    'return _ ; _',
    'x = _ ; _',
    'throw _',
    'if ( _ ) _',
    'const x = _ , y = _',
    'g ( _ , _ )',
    '_ ? _ : 0',
    '_ . c',
  ],
});

test.each([
  ['js', ['()', '()', '\n', '/*\n*/', ';', ',']],
  ['ts', ['()', '()', '\n', '!', 'as T', '<T>', ';', 'satisfies T']],
])('esbuild gives the same output for %s files that are called the same', (loader, noise) => {
  const versions = versionsOf(SCRIPTS, noise, (tokens) => `async function* m() { ${tokens.join(' ')} }`);
  const groups = fc.sample(versions, RUNS).flatMap((some) => alike(`a.${loader}`, some));
  const compiled = (text) => {
    try {
      // esbuild keeps the brackets around a function as a hint to engines, so its output is parsed.
      const { code } = transformSync(text, { loader, minifyWhitespace: true, logLevel: 'silent' });
      return JSON.stringify(parseAst(code), (key, value) => (key === 'start' || key === 'end' ? undefined : value));
    } catch {
      return undefined;
    }
  };
  expect(disagreements(groups, compiled)).toEqual([]);
});

const DUMP = `
import ast, json, sys
def dump(text):
    try: return ast.dump(ast.parse(text))
    except SyntaxError: return None
print(json.dumps([dump(text) for text in json.load(sys.stdin)]))`;

test.skipIf(lacks('python3 --version'))("Python's ast.dump is the same for files that are called the same", () => {
  const program = programs({
    atoms: ['a', 'b', '1', 'a.b', 'a[1]', '[a]'],
    operators: ['+', '*', '**', '^', '&', '|', '<', 'and', 'or', ',', 'if b else', 'in', '<<', '@'],
    prefixes: ['-', 'not', 'await', 'lambda:', '*', 'yield', '~'],
    statements: [
      'return _',
      'x = _ \n\t _',
      'for x in _ : \n\t\t g() \n\t return _',
      'assert _ , _',
      'g ( _ , _ )',
      'x [ _ ]',
      'x : _ = _',
      'del x',
      'with _ : pass',
    ],
  });
  const spell = (tokens) => `async def m():\n\t${tokens.join(' ').replace(/ ?([\t\n]) ?/g, '$1')}\n`;
  const versions = versionsOf(program, ['()', '()', '()', ',', '\t', '\n\t', '\\\n', '# c\n\t'], spell);
  const groups = fc.sample(versions, RUNS).flatMap((some) => alike('a.py', some));
  const texts = groups.flat();
  const dumps = JSON.parse(
    spawnSync('python3', ['-W', 'ignore', '-c', DUMP], { input: JSON.stringify(texts), maxBuffer: 2 ** 28 }).stdout,
  );
  const dumpOf = new Map(texts.map((text, at) => [text, dumps[at]]));
  expect(disagreements(groups, (text) => dumpOf.get(text))).toEqual([]);
});
