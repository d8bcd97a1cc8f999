import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import type { Case } from '../../change/case.js';
import { assertTrackable } from '../../change/fable-folder.js';
import { formatterWidth } from '../../change/formatter-width.js';
import { inCase } from '../../change/session.js';
import { indentOf, jsonText } from '../../core/config/json-text.js';
import { parseTestMap } from '../../core/config/test-map.js';
import { factsOf } from '../../core/gate/index.js';
import { badInput } from '../../core/model/errors.js';
import { checkedText } from '../../core/model/input-checks.js';
import { CONFIG_PATH, MAP_PATH, MAP_SUFFIX, PLANS_DIR } from '../../core/model/paths.js';
import { criteriaOf } from '../../core/model/plan.js';
import type { MapEntry, MappedTest, TestMap } from '../../core/model/test-map.js';
import { portablePath } from '../../core/plan/criterion-mappings.js';
import { criterionNamer, parseAddress } from '../../core/plan/ids.js';
import { findCriterion } from '../../core/plan/lookup.js';
import { TestIndex } from '../../core/test-reports/mapping.js';
import { unique } from '../../core/util/collections.js';
import { clip, shellWord } from '../../core/util/phrases.js';
import { cwdOf, isInside, type Where } from '../../process/paths.js';
import { writeInside } from '../../process/write-file.js';
import { storedResults } from '../../run/checks/stored-results.js';

export interface MapOptions extends Where {
  line: string;
  /** A test's, or an enclosing group's, whole name. */
  test?: string | undefined;
  /** The file that the test is in. */
  file?: string | undefined;
  /** Paths or globs of the code that the criterion uses. */
  code?: readonly string[] | undefined;
  /** Take these out of the map. */
  remove?: boolean | undefined;
}

export interface MapResult {
  /** The file that holds the criterion's entries. */
  path: string;
  /** If no test that has run has this name, the nearest ones. */
  near_names: string[];
  line: string;
  changed: boolean;
  tests: MappedTest[];
  code: string[];
}

/** A path as the map spells it, given from the current folder or from the root. */
function fromRoot(root: string, cwd: string, path: string): string {
  const candidates = [resolve(realpathSync.native(cwd), path), resolve(root, path)].filter((candidate) =>
    isInside(root, candidate),
  );
  const found = candidates.find((candidate) => existsSync(candidate)) ?? candidates[0];
  if (found === undefined) throw badInput(`"${path}" is outside the repository.`, 'give a path inside it');
  return portablePath(relative(root, found));
}

function edited(
  { tests = [], code = [] }: MapEntry,
  entry: MappedTest | undefined,
  paths: readonly string[],
  remove: boolean,
): Pick<MapResult, 'tests' | 'code'> {
  const isReplaced = ({ name, file }: MappedTest): boolean =>
    name === entry?.name && (file === entry.file || (remove ? entry.file === undefined : file === undefined));
  const others = tests.filter((other) => !isReplaced(other));
  if (remove) return { tests: others, code: code.filter((path) => !paths.includes(path)) };
  const isThere = tests.some(({ name, file }) => name === entry?.name && file === entry.file);
  return { tests: !entry || isThere ? tests : [...others, entry], code: unique([...code, ...paths]) };
}

/** If the tests have run on this content and none has the name, those that come closest. */
async function nearNames(current: Case, name: string): Promise<string[]> {
  const runs = factsOf(current).runs.onTarget.filter(({ record }) => record.check);
  const tests = (await Promise.all(runs.map(({ record }) => storedResults(current.store, record)))).flatMap(
    (each) => each?.tests ?? [],
  );
  if (
    new TestIndex(tests, [], [{ name }]).find({ plan: '', id: '' }, { entries: [{ name }], sharedId: false }).tests
      .length > 0
  )
    return [];
  const pairsOf = (text: string): Set<string> =>
    new Set([...text.toLowerCase()].map((_, at, all) => all.slice(at, at + 2).join('')));
  const wanted = pairsOf(name);
  const likeness = (other: string): number =>
    [...pairsOf(other)].filter((pair) => wanted.has(pair)).length / (wanted.size + pairsOf(other).size);
  return unique(tests.map((test) => (test.isAssertion ? (test.groups.at(-1) ?? '') : test.name)))
    .map((other) => ({ other, score: likeness(other) }))
    .sort((a, b) => b.score - a.score)
    .slice(0, 3)
    .map(({ other }) => other);
}

/** Names a test, or code, for a criterion in the map. */
export async function mapLine(options: MapOptions): Promise<MapResult> {
  const usage = `git fable map ${shellWord(options.line)} --test "<its name>" [--file <file>]`;
  const { remove = false } = options;
  const isPlaceholder = options.test === '<its name>' && !remove;
  if (isPlaceholder || (options.test === undefined && (options.file !== undefined || !options.code?.length)))
    throw badInput('No test is named.', usage);
  const name = options.test === undefined ? undefined : checkedText(options.test, "test's name", usage);

  return inCase({ cwd: options.cwd }, async (current) => {
    const { repo, change } = current;
    const { root } = repo;
    const criterion = findCriterion(change, options.line);
    const ref = criterionNamer(criteriaOf(change.plans))(criterion);
    const file = options.file === undefined ? undefined : fromRoot(root, cwdOf(options), options.file);
    if (file !== undefined && !remove && !statSync(join(root, file), { throwIfNoEntry: false })?.isFile())
      throw badInput(`There is no file "${clip(file, 200)}".`, usage);
    const read = (from: string): TestMap =>
      existsSync(join(root, from)) ? parseTestMap(readFileSync(join(root, from)), from) : {};
    const isOwn = (key: string): boolean => {
      const address = parseAddress(key);
      return (
        address?.id === criterion.id &&
        (address.plan === undefined
          ? ref === criterion.id || !change.openCriteria.includes(criterion)
          : address.plan === criterion.plan)
      );
    };
    // Beside the plan, branches never conflict. Entries that the shared map has are edited where they are.
    const ownPath = `${PLANS_DIR}/${criterion.plan}${MAP_SUFFIX}`;
    const isBesidePlan = Object.hasOwn(read(ownPath), criterion.id) || !Object.keys(read(MAP_PATH)).some(isOwn);
    const mapPath = isBesidePlan ? ownPath : MAP_PATH;
    await assertTrackable(repo, mapPath);
    const [path, map] = [join(root, mapPath), read(mapPath)];
    const key = isBesidePlan ? criterion.id : (Object.keys(map).find(isOwn) ?? ref);
    const before = map[key] ?? {};
    const paths = (options.code ?? []).map((glob) => fromRoot(root, cwdOf(options), glob));
    const { tests, code } = edited(before, name === undefined ? undefined : { name, file }, paths, remove);
    const changed = JSON.stringify([tests, code]) !== JSON.stringify([before.tests ?? [], before.code ?? []]);
    if (remove && !changed) throw badInput(`The map has no such entry for ${ref}.`, `look at ${mapPath}`);

    if (tests.length + code.length === 0) delete map[key];
    else map[key] = { tests: tests.length > 0 ? tests : undefined, code: code.length > 0 ? code : undefined };
    const model = [path, join(root, CONFIG_PATH)].find(existsSync);
    const indent = model && indentOf(readFileSync(model, 'utf8'));
    if (changed) writeInside(root, path, jsonText(map, indent, formatterWidth(root)));
    return {
      line: ref,
      changed,
      tests,
      code,
      path: mapPath,
      near_names: name && !remove ? await nearNames(current, name) : [],
    };
  });
}
