// What has become of the base's tests that the new code breaks.

import { type ChangedTests, ownersOf, sharedCodeOf } from '../../analysis/changed-tests.js';
import type { ReportedTest } from '../../analysis/test-edits.js';
import { differenceOf, importsIn, rebindsImport, successorOf } from '../../analysis/test-edits.js';
import type { BrokenTest } from '../../model/challenges.js';
import { keyOf, titlesByKey } from '../../test-reports/keys.js';
import { digestOf } from '../../util/digest.js';
import { listSome, plural } from '../../util/phrases.js';
import type { Found, Suite } from '../experiment.js';

const MOST_DESCRIBED = 200;

interface SharedEdit {
  path: string;
  /** The test files that it is for. Empty if any may use it. */
  owners: string[];
  texts: [before: string, now: string];
}

/** What changed outside the tests themselves: tables, helpers and snapshots. */
function sharedEditsOf({ files, others, isTestFile }: ChangedTests): SharedEdit[] {
  const ofCode = files
    .filter(({ before, after }) => before || !after?.tests.length)
    .map(({ path, before, after }): SharedEdit => {
      const [old, now] = [sharedCodeOf(before, isTestFile(path)), sharedCodeOf(after, isTestFile(path))];
      const hasOtherImports = old === now && before && after && rebindsImport(before, after);
      return {
        path,
        owners: before?.tests.length ? [path] : [],
        texts: hasOtherImports ? [importsIn(before).join('\n'), importsIn(after).join('\n')] : [old, now],
      };
    });
  const ofData = others
    .slice(0, MOST_DESCRIBED)
    .flatMap(({ path, before, after = '' }): SharedEdit[] =>
      before ? [{ path, owners: ownersOf(path), texts: [before, after] }] : [],
    );
  return [...ofCode, ...ofData].filter(({ texts: [old, now] }) => old !== now);
}

/** The edits of its own file and snapshot, else of helpers. Another test file is no cause, unless the runner names no files. */
function editsAround(edits: readonly SharedEdit[], file: string | undefined): SharedEdit[] {
  const own = edits.filter(({ owners }) => file !== undefined && owners.includes(file));
  const helpers = edits.filter(({ owners }) => owners.length === 0);
  return own.length > 0 ? own : helpers.length > 0 || file !== undefined ? helpers : [...edits];
}

/** A test's text starts at its first word, so only its later lines have its indentation. The last line shows how much. */
function dedented(code: string): string {
  const indent = code.includes('\n') ? /(?<=\n)[ \t]*(?=[)}\]].*$)/.exec(code)?.[0] : undefined;
  return indent ? code.replaceAll(`\n${indent}`, '\n') : code;
}

/** `hadKeys` are those of all the tests that the base reports. */
export function describeBroken(
  { analysis, tests }: Suite,
  broken: readonly ReportedTest[],
  hadKeys: ReadonlySet<string>,
): Found {
  const changed = analysis.tests();
  const passing = tests
    .filter(({ status }) => status === 'passed')
    .map((test) => ({ test, edit: changed.editOf(test) }));
  const byKey = new Map(passing.map((each) => [keyOf(each.test), each]));
  const candidates = passing.filter(({ test, edit }) => edit && !hadKeys.has(keyOf(test)));
  const [shared, reported] = [sharedEditsOf(changed), new Set(tests.map(keyOf))];
  const details: Record<'files' | 'before' | 'now' | 'messages', Record<string, string>> = {
    files: {},
    before: {},
    now: {},
    messages: {},
  };
  const results = broken.flatMap(({ test, edit }, at): BrokenTest[] => {
    const [key, isDescribed] = [keyOf(test), at < MOST_DESCRIBED];
    const same = byKey.get(key);
    const successor = same
      ? { ...same, isGuess: false }
      : isDescribed
        ? successorOf({ test, edit }, candidates)
        : undefined;
    // A new title is no change of what it expects.
    const [was = '', is = ''] = [
      edit?.code?.replace(edit.name, () => successor?.edit?.name ?? edit.name),
      successor?.edit?.code,
    ];
    const file = successor?.edit?.file ?? edit?.file ?? test.file;
    const isEdited = was !== is && (is !== '' || !successor);
    const around = isEdited ? [] : editsAround(shared, file);
    const texts: [string, string][] = isEdited ? [[dedented(was), dedented(is)]] : around.map((each) => each.texts);
    // It expects what it did, of something that has another name or place.
    const isOwn = isEdited || around.some(({ owners }) => file !== undefined && owners.includes(file));
    const causes = isOwn ? texts : shared.map((each) => each.texts);
    if (successor && causes.every((pair) => analysis.moves.isSameText(...pair)) && analysis.moves.names.size > 0)
      return [];
    const [before, now] = differenceOf(texts, isEdited);
    // An approval lapses with any edit that may be the cause, also one that is not quoted.
    const bound = differenceOf(causes, isEdited).map((text) => text.replace(/^[ \t]+/gm, ''));
    if (file) details.files[key] = file;
    const elsewhere = around.map(({ path }) => path).filter((path) => path !== file);
    if (isDescribed && elsewhere.length > 0) details.messages[key] = listSome(elsewhere);
    if (isDescribed) details.before[key] = before;
    if (isDescribed && successor) details.now[key] = now;
    return [
      {
        key,
        digest: digestOf(['old test', key, bound[0], successor ? bound[1] : null]),
        row: successor?.edit?.line,
        successors: successor ? [keyOf(successor.test)] : [],
        isGuess: successor?.isGuess ?? false,
        isDeleted: !reported.has(key) || undefined,
      },
    ];
  });
  if (results.length === 0)
    return {
      fields: { outcome: 'passed', broken: [] },
      details: { explanation: "the base's tests still pass on the new code" },
    };
  const explanation = `the new code breaks ${plural(results.length, 'test')} of the base`;
  return {
    fields: { outcome: 'failed', broken: results },
    details: { ...details, tests: titlesByKey(broken.map(({ test }) => test)), explanation },
  };
}
