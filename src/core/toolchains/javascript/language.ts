import type { Node } from 'web-tree-sitter';
import { squeezed } from '../../util/source-text.js';
import type { DeclaredTest, Language } from '../syntax/language.js';
import { childrenOf, nodesOf, spanOf } from '../syntax/nodes.js';
import { layout } from './code.js';
import { functions } from './functions.js';

const RUNNER = String.raw`(?<![\w$.])(?:it|test|describe|suite|context|specify|bench|tap|tape|t|st|ctx|this|testInfo|Deno\.test|QUnit)`;
const SWITCH = 'skip|only|todo|skipIf|runIf|fixme|fails|failing|expectFailure|pending';

const TAP_METHODS =
  'ok|notOk|true|false|truthy|falsy|is|not|isNot|(?:not|strict|notStrict)?(?:[sS]ame|(?:[dD]eep)?(?:[lL]oose|Strict)?[eE]quals?)|throws(?:Async)?|notThrows|doesNotThrow|rejects|resolves|(?:doesNot|not)?[mM]atch(?:Snapshot)?|regex|like|has|type|error|ifError|snapshot|assert(?:\\.\\w+)?';

/** Such as `(isWindows ? test.skip : test)`. */
const CHOSEN = String.raw`\([^?\n]{1,200}\?\s*(?:it|test|describe)(?:\.skip)?\s*:\s*(?:it|test|describe)(?:\.skip)?\s*\)`;
/** Such as `require('tape')`, and not `require('fs').readFileSync`. */
const REQUIRED = String.raw`require\(" *"\)(?!\s*\.(?!it\b|test\b|describe\b|suite\b|${SWITCH}))`;
const DECLARER = String.raw`[xf]?(?:it|test|describe|specify|context|suite)|tape|\w+\.test|${REQUIRED}|${CHOSEN}`;
const STARTS_AS_DECLARER = new RegExp(`(?:${DECLARER})(?![\\w$])`, 'y');
/** With modifiers such as `.skip`, and a table or a condition. */
const CALLEE = new RegExp(String.raw`^(?:${DECLARER})(?:\s*\.\s*\w+){0,4}(?:[(<"][\s\S]*)?$`);

function declaredTests(root: Node, { text, code }: { text: string; code: string }): DeclaredTest[] {
  return nodesOf(root, 'call_expression').flatMap((call) => {
    STARTS_AS_DECLARER.lastIndex = call.startIndex;
    const list = STARTS_AS_DECLARER.test(code) ? call.lastChild : null;
    let title = list?.firstNamedChild;
    while (title && text[title.startIndex] === '/' && title.type === 'comment') title = title.nextNamedSibling;
    if (!list || code[list.startIndex] !== '(' || !title?.type.endsWith('string')) return [];
    const callee = code.slice(call.startIndex, list.startIndex).trim();
    // `pattern.test('text')` has no body, and `test.skipIf('a')` has its title in the next call.
    const isOther =
      (/(?:\.(?:test|\w+If)|^require\(.*)$/.test(callee) &&
        childrenOf(list).filter(({ type }) => type !== 'comment').length === 1) ||
      /\.(?:each|for)$/.test(callee);
    if (isOther || !CALLEE.test(callee)) return [];
    return [{ name: squeezed(text.slice(title.startIndex + 1, title.endIndex - 1)), span: spanOf(call) }];
  });
}

export const language: Language = {
  files: /\.[cm]?[jt]sx?$/,
  parsing: {
    grammars: { typescript: /\.[cm]?ts$/, tsx: /\.tsx$/, javascript: /./ },
    mayBeEmpty: (path) => /\.[cm]?ts$/.test(path),
    holdsOnlyTypes: (path, text) => /\.d\.[cm]?ts$/.test(path) && !/\bconst\s+enum\b/.test(text),
    comments: ['comment'],
    literals: ['string', 'template_string', 'regex', 'jsx_text'],
    tests: declaredTests,
    layout,
    functions,
  },
  skips: new RegExp(
    [
      String.raw`${RUNNER}(?:\s*\.\s*(?:each|for|concurrent|sequential|serial|parallel|describe))*\s*\??\.\s*(?:${SWITCH})\b(?!\s*=[^=])`,
      String.raw`(?<![\w$.])test\.fail(?=\(\s*(?:\)|"[^"]*"\s*,))`,
      String.raw`(?<![\w$.]|function )[xf](?:it|test|describe|context|specify)(?=\s*\(\s*"|\.each)`,
      String.raw`(?<![\w$.])(?:it|test|describe)\s*\["[^"]*"\]`,
      String.raw`(?<![\w$.])(?:skip|pending)(?=\(\s*(?:"[^"]*")?\))`,
      // An option of node:test or tape, and a test that returns before it starts.
      String.raw`\b(?:skip|only|todo|fails|expectFailure)\s*:(?!\s*(?:false|undefined)\b)(?<=\b(?:it|test|describe|suite)\(\s*"[^"]{0,500}"\s*,\s*\{[^{}]{0,200})`,
      String.raw`\breturn(?=(?:\s*;|[ \t]*\r?\n)\s*(?![\s}]|case\b|default\b|(?:async )?function\b))(?<=[;{}]\s*return|[^\s)](?<!else)[ \t]*\r?\n\s*return|\bif\s*\([^()]{0,80}process\.env[^()]{0,80}\)\s*return)`,
      String.raw`(?<![^\n])process\.exit\(0?\)|\bif\s*\(\s*false\s*\)`,
    ].join('|'),
    'g',
  ),
  assertions: new RegExp(
    String.raw`(?<![\w$.]|function )(?:(?:chai\.)?(?:expect|assert)(?:[A-Z]\w*)?(?:\.(?!any|extend|assertions|(?:end|plan|comment|test|teardown)\b|\w+(?:Containing|Matching))\w+){0,2}|(?:s?t\d?|tt|s\d?t|tap|test|sinon)\.(?:${TAP_METHODS})|(?:\w+\.)?(?:(?:deep|not|notDeep)?[sS]trictEqual|(?:notD|d)eepEqual|notEqual|equal|doesNotThrow|ifError)|(?:plan|check)\.(?:${TAP_METHODS}))(?:<[^()\n]{0,200}>)?\s*\(|\.should\b|(?<=\))\s*\.expect\(`,
    'g',
  ),
  weakAssertion:
    /\.(?:toBeDefined|toBeTruthy|toBeInstanceOf|toBeTypeOf|toBe(?:Greater|Less)Than\w*|isNotNull|not(?:Strict)?(?:Equal)?)\(|\.not\.to(?:Be|Equal)\w*\(|\.toMatchObject\(\{\}\)|\(expect\.any\w*\(\w*\)\)$|\.toBeCloseTo\(.*,[01]\)$|\.to\.(?:exist|be\.ok)|^[\w.]+\((?:typeof|Array\.isArray\()|\.toThrow(?:Error)?\(\)/,
  truthAssertion: /^(?:assert|\w+\.(?:ok|truthy))\(/,
  suppressions: {
    comment:
      /(?:es|ox|ts)lint[-:]disable|eslint +[\w/@-]+ *: *["[]*(?:off|0)\b|@ts-(?:ignore|nocheck|expect-error)|(?:biome|deno-lint)-ignore|(?:istanbul|c8|v8) ignore|node:coverage (?:ignore|disable)|Stryker disable/,
    forOneLine:
      /^(?:\w+lint[-:]disable-(?:next-)?line|@ts-(?:ignore|expect-error)|(?:biome|deno-lint)-ignore\s|\w+ ignore (?:next|if|else))/,
  },
  seesRunner:
    /\b(?:NODE_TEST_CONTEXT|JEST_WORKER_ID|VITEST(?:_\w+)?)\b|\b(?:NODE_ENV|MODE)["'\])]*\s*[!=]==?\s*["']test(?:ing)?["']|["']test["']\s*[!=]==?\s*process\.env|\btypeof (?:global(?:This)?\.)?(?:jest|vi|describe|it|expect)\s*[!=]=/g,
  endsProcess: /\b(?:process\.(?:exit|reallyExit)|Deno\.exit)\(0?\)/g,
  conditionalSkip:
    /^(?:skip\s*:|[\w.]*\.(?:skipIf|runIf)\()\s*(?!true\b|false\b|![01]\b|!false\b)[!(a-zA-Z_]|^\w+\.skip\s*(?::\s*\w+\s*)?\)\s*\(/,
  importsOf: (code) =>
    Array.from(code.matchAll(/\b(?:from|import|require)\s*\(?\s*["'`]([^"'`\n]+)["'`]/g), ([, name = '']) =>
      // An alias such as @/ or #lib/ stands for some folder of the project.
      name.replace(/^[@~#$]\w*\//, '').replace(/\.(?:[cm]?[jt]sx?|json|vue|svelte)$/, ''),
    ),
  importStatements:
    /^[ \t]*(?:import\b[\w\s$*{},]{0,5000}["'][^"'\n]*["']|(?:const|let|var)\b[\w\s$:{},]{1,5000}= *require\(["'][^"'\n]*["']\)[\w.]*);?[ \t]*\r?$/gm,
  settingsFiles: /(?:\.(?:config|conf)|(?:^|\/)(?:\.[\w-]+rc|[gG](?:ulp|runt)file))\.[cm]?[jt]s$/,
  onlyForTests: /\.(?:test|spec|cy|test-d|tst)\.[cm]?[jt]sx?$/,
  affectsOtherTests: (path) => /(?:^|\/)__mocks__\//.test(path),
  lastingMock:
    /(?<!\bt\.)\b(?:mock\.method|spyOn|stub|doMock)\(|(?<!\bthis)(?:\.\w+|\]) *= *(?:[(]|function|async|\w+ *=>)|Reflect\.set/,
  missingName:
    /\bis not (?:a function|a constructor|defined)\b|Cannot find module|does not provide an export named|must be a method\. Received undefined|does not exist in the provided object|["']undefined["'][\s\S]{0,40}["']function["']|["']function["'][\s\S]{0,40}["']undefined["']/,
  missingValue:
    /Cannot (?:read|set|destructure|convert)\b.*\bundefined\b|undefined is not an object|\bis not (?:a function|iterable)\b/,
  unexpectedPass:
    /Expect test to fail|Failing test passed even though|(?:Test was e|E)xpected to fail,? but|failureType: '?expectedFailure/,
  loadError: /Cannot find (?:module|package)|does not provide an export named|SyntaxError|error TS\d+/,
};
