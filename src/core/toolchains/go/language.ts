import type { Node } from 'web-tree-sitter';
import { fileNameOf } from '../../util/source-text.js';
import type { CompileError, Language, Source } from '../syntax/language.js';
import type { Span } from '../syntax/nodes.js';
import { isWithin, spanOf } from '../syntax/nodes.js';
import { functions } from './functions.js';

const TESTS = `
  ([(function_declaration name: (_) @name) (method_declaration name: (_) @name)] @test
    (#match? @name "^(Test|Fuzz|Example)([^a-z]|$)"))
  ((call_expression
    function: (selector_expression operand: (identifier) field: (_) @method)
    arguments: (argument_list . [(interpreted_string_literal) (raw_string_literal)] @name)) @case (#eq? @method "Run"))`;

/** An example is only run if it says what it prints. */
function liveComments({ comments, tests }: Pick<Source, 'comments' | 'tests'>): Span[] {
  const examples = tests.filter(({ name }) => name.startsWith('Example'));
  return comments.flatMap(({ at, text }): Span[] => {
    const mark = /^\/\/ ?(?:Unordered o|O)utput:/.exec(text)?.[0];
    return mark && examples.some(({ span }) => isWithin(at, span)) ? [[at, at + mark.length]] : [];
  });
}

function errorsIn(output: string): CompileError[] {
  return Array.from(
    output.matchAll(/^(?:vet: )?(\S.*?\.go):(\d+):(\d+): (.*)/gm),
    ([, file = '', line, column, message = '']) => ({
      file,
      line: Number(line),
      column: Number(column),
      isAboutUnused: /and not used|but not used/.test(message),
    }),
  );
}

function removable(node: Node, text: string): Span | undefined {
  const isRowOfTable =
    node.type === 'literal_element' && node.parent?.type === 'literal_value' && node.text.startsWith('{');
  if (isRowOfTable)
    return [
      node.startIndex,
      node.endIndex + (/^\s*,/.exec(text.slice(node.endIndex, node.endIndex + 200))?.[0].length ?? 0),
    ];
  const isSubtest = node.type === 'expression_statement' && /^\w+\.Run\(["`]/.test(node.text);
  const isOneOfGroup = node.type === 'import_spec' && node.parent?.type === 'import_spec_list';
  const isTopLevel = node.parent?.type === 'source_file' && node.type !== 'package_clause';
  return isSubtest || isOneOfGroup || isTopLevel ? spanOf(node) : undefined;
}

export const language: Language = {
  files: /\.go$/,
  parsing: {
    grammars: { go: /./ },
    comments: ['comment'],
    literals: ['interpreted_string_literal', 'raw_string_literal', 'rune_literal'],
    tests: TESTS,
    liveComments,
    layout: {
      readsComments: /^(?:import)?[ \t(]*"C"/m,
      // swag writes a service's description from comments such as `// @Router`.
      directive: /^\/\/(?:go:|export |line |extern | ?\+\w| ?@\w)/,
    },
    functions,
  },
  skips:
    /\b(?:[tbf]|tb|tt|T\(\))\.Skip(?:f|Now)?(?=\()|\b[XPF](?:It|Describe|Context)(?=\(")|\breturn(?=\s*\n\t\w)(?<=\n\treturn)|\bif false\b|\bos\.Exit\(0\)/g,
  assertions:
    /\b(?:[tbf]|tb|tt)\.(?:Errorf?|Fatalf?|Fail|FailNow)\(|\b(?:assert|require|s|suite|is)\.(?:Require\(\)\.)?(?!Run|T\(|New)[A-Z]\w*\(|(?<!func )\b(?:assert[A-Z]\w*|Expect)\(|\/\/ ?(?:Unordered o|O)utput:/g,
  weakAssertion: /^\w+\.(?:NotNil|NotEmpty|NotEqual|Greater)\(/,
  truthAssertion: /^assert\.True\(/,
  suppressions: { comment: /nolint\b|lint:(?:file-)?ignore/, forOneLine: /^(?:nolint|lint:ignore)/ },
  seesRunner: /\btesting\.Testing\(\)|Lookup\("test\.\w+"\)|os\.Args\[0\], "\.test"/g,
  endsProcess: /\b(?:os|syscall)\.Exit\(0\)/g,
  skipComment: { pattern: /^\/\/ ?(?:go:build|\+build) /, alwaysSkips: /\bignore\b/ },
  missingValue: /nil pointer dereference|index out of range \[\d+\] with length 0|entry in nil map/,
  marksTestsBy: 'name',
  staysInReach: (_, to) => /^[^_.].*_test\.go$/.test(fileNameOf(to)),
  importsOf: (code) =>
    Array.from(code.matchAll(/^(?:import)?\s*(?:[\w.]+ )?"([^"\n]+)"\s*$/gm), ([, path = '']) => path),
  importsFolders: true,
  importStatements: /^import (?:\([^)]*\)|.*)/gm,
  onlyForTests: /_test\.go$/,
  affectsOtherTests: (_, code) => /^func (?:TestMain|init)\(/m.test(code),
  // The compiler names a file from its package's folder.
  pathInErrors: fileNameOf,
  compiling: { errorsIn, removable },
};
