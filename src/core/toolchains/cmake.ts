import { OUT_DIR } from '../model/paths.js';
import { blanked, fileNameOf, folderOf, groupEnd, squeezed } from '../util/source-text.js';
import { program } from './common/command.js';
import { anyOf, hasOption, titlePattern } from './common/filters.js';
import { NOTHING, oneSuite } from './project.js';
import type { Span } from './syntax/nodes.js';
import { withReplaced } from './syntax/nodes.js';
import type { PartTools, TestParts, Toolchain } from './toolchain.js';

const BUILD = `${OUT_DIR}/cmake`;
const LISTS = /(?:^|\/)CMakeLists\.txt$/;

interface Command {
  name: string;
  args: string[];
  span: Span;
}

function commandsOf(text: string): Command[] {
  const code = text.replace(/"(?:[^"\\]|\\.)*"|#\[\[[\s\S]*?\]\]|#.*/g, blanked);
  const commands: Command[] = [];
  const opening = /(\w+)\s*\(/g;
  for (let match = opening.exec(code); match; match = opening.exec(code)) {
    const end = groupEnd(code, opening.lastIndex - 1);
    const args =
      text
        .slice(opening.lastIndex, end - 1)
        .replace(/(?<!\S)#.*/g, '')
        .match(/[^\s"]+/g) ?? [];
    commands.push({ name: match[1]?.toLowerCase() ?? '', args, span: [match.index, end] });
    opening.lastIndex = end;
  }
  return commands;
}

/** A command, or a whole block such as `if … endif`. */
interface Statement {
  text: string;
  span: Span;
  isOfTests: boolean;
  /** The variable that it sets, if that is all it does. */
  sets: string | undefined;
}

const ABOUT_TESTS = /(?<![a-z])(?:c|g|google)?test(?:s|ing)?(?![a-z])/i;

function statementsOf(path: string, text: string, { isTestFile }: PartTools): Statement[] {
  const commands = commandsOf(text);
  const isTestSource = (word: string): boolean => isTestFile(folderOf(path) + word.replace(/^\$\{\w+\}\//, ''));
  const programs = commands
    .filter(({ name, args }) => name === 'add_executable' && args.some(isTestSource))
    .map(({ args }) => args[0]);
  const isOfTests = ({ name, args: [first = ''] }: Command): boolean =>
    !/^(?:project|option|add_library|message|(?:else)?if)$/.test(name) &&
    (ABOUT_TESTS.test(`${name} ${first}`) || programs.includes(first));
  const statements: Statement[] = [];
  let [depth, from] = [0, 0];
  for (const [at, { name, span }] of commands.entries()) {
    if (/^(?:end)?(?:if|foreach|while|function|macro|block)$/.test(name)) depth += name.startsWith('end') ? -1 : 1;
    if (depth > 0) continue;
    const block = commands.slice(from, at + 1);
    const whole: Span = [block[0]?.span[0] ?? 0, span[1]];
    statements.push({
      text: text.slice(...whole),
      span: whole,
      isOfTests: block.some(isOfTests),
      sets: block.length === 1 ? block[0]?.args[{ set: 0, list: 1, file: 1 }[name] ?? -1] : undefined,
    });
    from = at + 1;
  }
  return statements;
}

const testParts: TestParts = {
  file: LISTS,
  layOver({ path, base, target }, tools) {
    if (base === undefined) return undefined;
    const [olds, news] = [statementsOf(path, base, tools), statementsOf(path, target, tools)];
    // A variable belongs to the tests if they use it, and nothing else of the base does.
    const uses = (statements: readonly Statement[], name: string | undefined): boolean =>
      statements.some(({ text }) => text.includes(`\${${name}}`));
    const ofProgram = olds.filter(({ isOfTests, sets }) => !isOfTests && !sets);
    for (const statement of [...news.toReversed(), ...olds])
      statement.isOfTests ||=
        uses(
          news.filter(({ isOfTests }) => isOfTests),
          statement.sets,
        ) && !uses(ofProgram, statement.sets);
    const placeOf = new Map(olds.map(({ text, span }) => [squeezed(text), span[0]]));
    const stays = new Set(news.map(({ text }) => squeezed(text)));
    const edits = olds
      .filter(({ text, isOfTests }) => isOfTests && !stays.has(squeezed(text)))
      .map(({ span }): [Span, string] => [span, '']);
    // A new statement goes in front of the next one that both versions have.
    let next = base.length;
    const added = new Map<number, string>();
    for (const { text, isOfTests } of news.toReversed()) {
      const place = placeOf.get(squeezed(text));
      if (place !== undefined) next = place;
      else if (isOfTests) added.set(next, `\n${text}\n${added.get(next) ?? ''}`);
    }
    for (const [at, text] of added) edits.push([[at, at], text]);
    return edits.length > 0 ? withReplaced(base, edits) : undefined;
  },
  standIn: { file: /\.(?:c|cc|cpp|cxx)$/, text: 'int main(void) { return 0; }\n' },
  testsBuiltFrom(text, source) {
    const commands = commandsOf(text);
    const programs = commands.filter(
      ({ name, args }) => name === 'add_executable' && args.some((word) => fileNameOf(word) === fileNameOf(source)),
    );
    return commands
      .filter(
        ({ name, args }) =>
          name === 'add_test' && programs.some((program) => args.slice(1).includes(program.args[0] ?? '')),
      )
      .map(({ args }) => args[args[0] === 'NAME' ? 1 : 0] ?? '');
  },
};

export const cmake: Toolchain = {
  name: 'cmake',
  languages: [
    {
      files: /\.(?:c|cc|cpp|cxx)$/,
      parsing: { declaration: /^(?:TEST(?:_[FP])?\(\s*\w+,\s*(\w+)|(?:TEST_CASE|SCENARIO)\(\s*("[^"\n]*"))/dgm },
      skips: /\bDISABLED_(?=\w)|\b(?:GTEST_)?SKIP(?=\()/g,
      assertions: /\b(?:(?:EXPECT|ASSERT|TEST_ASSERT)_\w+|(?:REQUIRE|CHECK)(?:_\w+)?|assert)\(/g,
    },
  ],
  projectFile: /^CMakeLists\.txt$/,
  runnerFinds: (path) => /(?:(?:^|\/)tests?\/[^/]+|_test)\.(?:c|cc|cpp|cxx)$/.test(path),
  detect(project) {
    const lists = project.files.has('CMakeLists.txt') ? [...project.files].filter((file) => LISTS.test(file)) : [];
    if (!lists.some((file) => /\b(?:enable_testing\s*\(|include\s*\(\s*CTest)/i.test(project.read(file))))
      return NOTHING;
    const command = `cmake -S . -B ${BUILD} && cmake --build ${BUILD} && ctest --test-dir ${BUILD} --output-on-failure --output-junit ctest.xml`;
    return oneSuite('ctest', command, 'CTest, read as JUnit', `${BUILD}/ctest.xml`);
  },
  versions: [
    {
      file: /(?:^|\/)CMakeLists\.txt$/,
      without: (text) =>
        text.replace(
          /^(\s*(?:project|cmake_minimum_required)\s*\([^)]*?VERSION\s+|\s*find_package\s*\(\w+\s+|\s*GIT_TAG\s+v?)\d[\w.]*/gim,
          '$1',
        ),
    },
    { file: /(?:^|\/)vcpkg\.json$/, keys: /(?:^|\/)version(?:>=|-\w+)?$/ },
    { file: /(?:^|\/)conanfile\.txt$/, without: (text) => text.replace(/^([\w.-]+\/)\d[\w.]*/gm, '$1') },
  ],
  runners: [
    {
      name: 'ctest',
      exitCodeFor: () => 8,
      call: program('ctest'),
      takesNoFiles: true,
      select: ({ tests, args }) =>
        hasOption(args, '-R', '--tests-regex')
          ? undefined
          : [...args, '-R', `"^${anyOf(tests.map(({ name }) => titlePattern(name)))}$"`],
    },
  ],
  testParts,
};
