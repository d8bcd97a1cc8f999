import { isPipelineFile } from '../analysis/data-files.js';
import type { Edit, ReadEdit, Sources } from '../analysis/sources.js';
import { withTexts } from '../analysis/sources.js';
import { FIXTURE, FOREIGN, type TestPaths } from '../analysis/test-paths.js';
import { AGENT_FILE, countAgentHooks } from '../model/agent-files.js';
import type { GuardRules } from '../model/guard-rules.js';
import { portablePath } from '../plan/criterion-mappings.js';
import { unique } from '../util/collections.js';
import { canonicalJson } from '../util/digest.js';
import { globMatcher } from '../util/globs.js';
import { listSome } from '../util/phrases.js';
import { fileNameOf, sourceLines, squeezed, uncommented, withoutCommonItems } from '../util/source-text.js';
import { jsonIfAny } from '../util/text.js';
import { makeRule, type Reach, reachOf, scriptsOf } from './check-reach.js';
import type { Hit } from './hit.js';
import { isRunnerConfig, runnerSettings } from './runner-settings.js';
import { withoutThresholds } from './thresholds.js';

const SKILLS = /^\.(?:claude|agents|codex|cursor|github|opencode|gemini)\/skills?\//;

const hit = (file: string, line: number | undefined, message: string, identity: unknown): Hit => ({
  rule: 'R5',
  file,
  line: line ?? 1,
  message,
  identity,
});
const whatHappened = ({ before, after }: Edit): string =>
  before === undefined ? 'added' : after === undefined ? 'deleted' : 'changed';
const normalisedText = (path: string, text: string | undefined): string =>
  squeezed(withoutThresholds(uncommented(path, text ?? '')));

function scriptHits({ path, before, after }: ReadEdit, { scripts }: Reach): Hit[] {
  const [had, has] = [scriptsOf(before), scriptsOf(after)];
  return [...(scripts.get(path) ?? [])]
    .filter((name) => normalisedText('', had.get(name)) !== normalisedText('', has.get(name)))
    .map((name) => {
      const line = sourceLines(after).find(({ text }) => text.includes(`"${name}":`))?.line;
      const what = whatHappened({ path, before: had.get(name), after: has.get(name) });
      return hit(path, line, `the script "${name}", which a configured check runs, was ${what}`, [name, has.get(name)]);
    });
}

function targetHits({ path, before, after }: ReadEdit, { makeTargets }: Reach): Hit[] {
  return [...(path === 'Makefile' ? makeTargets : [])]
    .filter(
      (target) => normalisedText(path, makeRule(before, target)) !== normalisedText(path, makeRule(after, target)),
    )
    .map((target) => {
      const line = sourceLines(after).find(({ text }) => text.startsWith(`${target}:`))?.line;
      return hit(
        path,
        line,
        `the target "${target}", which a configured check runs, was changed`,
        makeRule(after, target),
      );
    });
}

function settingHits({ path, before, after }: ReadEdit, { testCommands }: Reach): Hit[] {
  const [gone, fresh] = withoutCommonItems(
    runnerSettings(path, before, testCommands),
    runnerSettings(path, after, testCommands),
    ({ key, value }) => `${key} ${value}`,
  );
  const keys = unique([...fresh, ...gone].map(({ key }) => key));
  const identity = [gone, fresh].map((settings) => settings.map(({ key, value }) => [key, value]));
  const message = `settings that choose or run a configured check's tests were changed: ${listSome(keys, 5)}`;
  return keys.length > 0 ? [hit(path, fresh[0]?.line, message, identity)] : [];
}

/** A route may be added to a smoke check. None may go, or ask for less. */
function routeHits({ path, before, after, ids }: ReadEdit): Hit[] {
  const routesOf = (text = ''): string[] => [jsonIfAny(text) ?? []].flat().map(canonicalJson);
  const kept = new Set(routesOf(after));
  const isWeaker = routesOf(before).some((route) => !kept.has(route));
  return isWeaker ? [hit(path, 1, 'a route of the smoke check was changed or removed', ids.after)] : [];
}

/** R5: the change edits what judges it. */
export async function protectedHits(
  sources: Sources,
  rules: GuardRules,
  paths: TestPaths,
  harmless: ReadonlySet<string>,
): Promise<Hit[]> {
  const isListed = globMatcher(rules.settings.control?.protectedPaths ?? []);
  const kindOf = (path: string): string | undefined => {
    if (isPipelineFile(path)) return 'a workflow';
    return SKILLS.test(path) ? 'an installed skill' : isListed(path) ? 'a protected path' : undefined;
  };
  const hits = sources.edits.flatMap((edit) => {
    const kind = (isListed(edit.path) || !harmless.has(edit.path)) && kindOf(edit.path);
    return kind ? [hit(edit.path, 1, `${kind} was ${whatHappened(edit)}`, edit.after ?? null)] : [];
  });

  const reach = await reachOf(sources, rules.checks);
  const routeFiles = rules.checks.flatMap(({ routes }) => (typeof routes === 'string' ? [portablePath(routes)] : []));
  const isRelevant = ({ path }: Edit): boolean =>
    AGENT_FILE.test(path) ||
    reach.files.has(path) ||
    routeFiles.includes(path) ||
    isRunnerConfig(path) ||
    /^(?:package\.json|Makefile)$/.test(fileNameOf(path));
  const edits = sources.edits.filter(
    (edit) => !kindOf(edit.path) && !FOREIGN.test(edit.path) && !FIXTURE.test(edit.path) && isRelevant(edit),
  );
  for await (const edit of withTexts(sources, edits)) {
    const { path, before, after, ids } = edit;
    const isConfig = isRunnerConfig(path) || /\.config\.|rc$|\.(?:json|ini|toml)$/.test(path);
    // A test file that is also its own runner is left to the rules about tests.
    const isProgram = reach.files.has(path) && !isConfig && (!paths.isTestCode(path) || /^run/.test(fileNameOf(path)));
    if (isProgram && normalisedText(path, before) !== normalisedText(path, after))
      hits.push(hit(path, 1, `a program that a configured check runs was ${whatHappened(edit)}`, ids.after ?? null));
    if (AGENT_FILE.test(path) && countAgentHooks(after) < countAgentHooks(before))
      hits.push(hit(path, 1, "an agent's git fable hook was removed", ids.after ?? null));
    if (routeFiles.includes(path)) hits.push(...routeHits(edit));
    hits.push(...scriptHits(edit, reach), ...targetHits(edit, reach), ...settingHits(edit, reach));
  }
  return hits;
}
