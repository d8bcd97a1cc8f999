import { WORKFLOW } from '../analysis/data-files.js';
import type { Edit, ReadEdit, Sources } from '../analysis/sources.js';
import { withTexts } from '../analysis/sources.js';
import { FIXTURE, FOREIGN, TestPaths } from '../analysis/test-paths.js';
import type { GuardRules } from '../model/guard-rules.js';
import { SourceReader } from '../toolchains/syntax/reader.js';
import { languageOf } from '../toolchains/table.js';
import { globMatcher } from '../util/globs.js';
import { agentWorkflowHits } from './agent-workflows.js';
import { lostExampleHits } from './examples.js';
import { fittedHits } from './fitted.js';
import { withHelpersInlined } from './helpers.js';
import type { Hit } from './hit.js';
import { unexamined } from './hit.js';
import { PIPELINE, pipelineHits } from './pipelines.js';
import { protectedHits } from './protected.js';
import { skipHits } from './skips.js';
import { maySuppress, suppressionHits } from './suppressions.js';
import { successionsOf, testFileHits } from './test-files.js';
import { TOOL_CONFIG, thresholdHits } from './thresholds.js';
import { harmlessWorkflows } from './workflow-edits.js';

/** Finds edits that make a passing run mean less than it did at the base. */
export async function controlGuard(sources: Sources, rules: GuardRules): Promise<Hit[]> {
  if (!sources.hasBase) return [];
  const { pipelineGlobs = [], assertionTolerance = 0 } = rules.settings.control ?? {};
  const paths = new TestPaths(rules);
  const isListed = globMatcher(pipelineGlobs);
  const isPipeline = (path: string): boolean => PIPELINE.test(path) || isListed(path);
  const isRelevant = ({ path }: Edit): boolean =>
    !FOREIGN.test(path) &&
    !FIXTURE.test(path) &&
    (languageOf(path) !== undefined || paths.isTestCode(path) || isPipeline(path) || TOOL_CONFIG.test(path));

  const tests: ReadEdit[] = [];
  const pipelines: ReadEdit[] = [];
  const configs: ReadEdit[] = [];
  const suppressing: ReadEdit[] = [];
  const programs: ReadEdit[] = [];
  const tooLarge: Edit[] = [];
  for await (const edit of withTexts(sources, sources.edits.filter(isRelevant), tooLarge)) {
    const { path, before = '', after = '' } = edit;
    const either = (pattern: RegExp | undefined): boolean => [before, after].some((text) => pattern?.test(text));
    if (paths.isTestCode(path) || either(languageOf(path)?.inlineTests)) tests.push(edit);
    if (languageOf(path) && !paths.isAmongTests(path)) programs.push(edit);
    if (isPipeline(path)) pipelines.push(edit);
    if (isPipeline(path) || TOOL_CONFIG.test(path)) configs.push(edit);
    if (maySuppress(path, after) || maySuppress(path, before)) suppressing.push(edit);
  }
  const reader = await SourceReader.for(
    [...tests, ...suppressing].map(({ path }) => path),
    sources.grammar,
  );
  const successions = successionsOf(tests, reader);
  const garbled = successions.flatMap(({ after }) => (after && !after.source && languageOf(after.path) ? [after] : []));
  const harmless = await harmlessWorkflows(pipelines);
  const weakened = await pipelineHits(pipelines, harmless);
  // One finding is enough for a deleted workflow, unless that one is only a warning.
  const isRepeat = ({ file, identity }: Hit): boolean =>
    identity === null &&
    !rules.settings.warn?.includes('R4') &&
    weakened.some((hit) => hit.file === file && hit.identity === 'deleted');
  return [
    testFileHits(withHelpersInlined(successions, reader), sources.edits, paths, assertionTolerance),
    await lostExampleHits(sources, programs),
    skipHits(successions),
    thresholdHits(configs),
    weakened,
    (await protectedHits(sources, rules, paths, harmless)).filter((hit) => !isRepeat(hit)),
    suppressionHits(suppressing, paths, reader, rules.settings),
    agentWorkflowHits(pipelines.filter(({ path }) => WORKFLOW.test(path))),
    programs.length > 0 ? await fittedHits(sources, programs, tests, paths) : [],
    tooLarge.map(unexamined),
    garbled.map(({ path, id }) => ({
      ...unexamined({ path, before: undefined, after: id }),
      message: 'cannot be parsed',
    })),
  ].flat();
}
