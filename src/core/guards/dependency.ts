import type { Edit, Sources } from '../analysis/sources.js';
import { withTexts } from '../analysis/sources.js';
import { DEEP_IN_TESTS, FIXTURE, FOREIGN } from '../analysis/test-paths.js';
import type { GuardRules } from '../model/guard-rules.js';
import { ecosystemOf } from '../toolchains/table.js';
import type { Dependency, Manifest } from '../toolchains/toolchain.js';
import { indexBy } from '../util/collections.js';
import { globMatcher } from '../util/globs.js';
import { clip } from '../util/phrases.js';
import { fileNameOf, sourceLines } from '../util/source-text.js';
import { escapeRegExp } from '../util/text.js';
import type { Hit } from './hit.js';
import { unexamined } from './hit.js';

const isManifest = (path: string): boolean =>
  ecosystemOf(path) !== undefined &&
  !FOREIGN.test(path) &&
  !FIXTURE.test(path) &&
  !(DEEP_IN_TESTS.test(path) && !path.endsWith('.txt'));
const isLocal = (spec: string): boolean => /^(?:file:|link:|workspace:|portal:|\.{1,2}\/|~\/)/.test(spec);
const isUrl = (spec: string): boolean =>
  !isLocal(spec) && /^(?:[\w+]+:\/\/|git@|(?:github|gitlab|bitbucket|gist):|[\w.-]+\/[\w.-]+(?:#|$))/.test(spec);
const leavesRepository = (manifest: string, spec: string): boolean =>
  isLocal(spec) &&
  (/^(?:\w+:)?[/~]/.test(spec) || (spec.match(/\.\.(?:\/|$)/g)?.length ?? 0) >= manifest.split('/').length);
const isFloating = (spec: string): boolean => /^(?:[*xX](?:\.[*xX])*|latest|next|>=\s*0(?:\.0)*)$/.test(spec);
/** Leaves out the password, and the revision, which changes like a version. */
const placeOf = (url: string): string => url.replace(/#.*|(?<=[\w-])@[^/:]*$/, '').replace(/\/\/[^/@]*@/, '//');

/** Undefined for a file that its own tool could not read either. */
async function readManifest(path: string, text: string): Promise<Manifest | undefined> {
  try {
    return await ecosystemOf(path)?.read(fileNameOf(path), text);
  } catch {
    return undefined;
  }
}

function normalName(manifest: string, name: string): string {
  return ecosystemOf(manifest)?.joinsNames ? name.toLowerCase().replace(/[-_.]+/g, '-') : name.toLowerCase();
}

/** The names that one side's manifests depend on, or the packages that they describe. */
async function namesAt(
  sources: Sources,
  side: 'before' | 'after',
  namesOf: (manifest: Manifest) => (string | undefined)[],
): Promise<Set<string>> {
  const files = [...(await sources.listing(side))].filter(([path]) => isManifest(path));
  const names = new Set<string>();
  for await (const { path, after } of withTexts(
    sources,
    files.map(([path, id]) => ({ path, before: undefined, after: id })),
  )) {
    const [ecosystem, manifest] = [ecosystemOf(path)?.name, await readManifest(path, after ?? '')];
    for (const name of manifest ? namesOf(manifest) : []) if (name) names.add(`${ecosystem} ${normalName(path, name)}`);
  }
  return names;
}

/** Finds dependencies that nobody asked for, and versions that can change by themselves. */
export async function dependencyGuard(sources: Sources, { settings, plans }: GuardRules): Promise<Hit[]> {
  const edits = sources.edits.filter(({ path, after }) => after && isManifest(path));
  if (edits.length === 0) return [];
  const { allow = [], banned = [] } = settings.dependency ?? {};
  const planned = plans.flatMap(({ dependencies }) => dependencies);
  const among = (path: string, patterns: readonly string[]): ((name: string) => boolean) =>
    globMatcher(patterns.map((pattern) => normalName(path, pattern)));
  const [known, own] = await Promise.all([
    namesAt(sources, 'before', ({ dependencies }) =>
      dependencies.flatMap(({ name, isIndirect }) => (isIndirect ? [] : [name])),
    ),
    namesAt(sources, 'after', (manifest) => [manifest.own]),
  ]);
  const renamed = new Set(sources.edits.flatMap(({ before, after }) => (after ? [] : [before])));

  const hits: Hit[] = [];
  const tooLarge: Edit[] = [];
  for await (const { path, before, after = '', ids } of withTexts(
    sources,
    edits.filter((edit) => !renamed.has(edit.after)),
    tooLarge,
  )) {
    const ecosystem = ecosystemOf(path)?.name;
    const manifest = await readManifest(path, after);
    if (!manifest) hits.push({ ...unexamined(ids), message: 'cannot be read, so its dependencies are not known' });
    const earlier = before === undefined ? undefined : await readManifest(path, before);
    const had = indexBy(earlier?.dependencies ?? [], ({ name }) => [normalName(path, name)]);
    const [isAllowed, isBanned] = [among(path, allow), among(path, banned)];
    const named = new Set(planned.map((word) => normalName(path, word)));

    const problemsOf = ({
      name,
      spec,
      isIndirect,
    }: Dependency): [rule: string, message: string, identity?: string][] => {
      const normal = normalName(path, name);
      const was = had.get(normal) ?? [];
      const isOwn = own.has(`${ecosystem} ${normal}`) && !isUrl(spec);
      const isAdded = !was.some((old) => !old.isIndirect) && !isIndirect;
      if (isOwn) return [];
      if (isBanned(normal) && (isAdded || was.length === 0)) return [['BANNED', 'is banned by policy']];
      const problems: ReturnType<typeof problemsOf> = [];
      if (
        isAdded &&
        sources.hasBase &&
        !known.has(`${ecosystem} ${normal}`) &&
        !isAllowed(normal) &&
        !named.has(normal)
      )
        problems.push(['NEW', `is a new dependency that neither policy nor the plan's "## Dependencies" names`]);
      if (was.some((old) => old.spec === spec)) return problems;
      if (isFloating(spec) || (spec === '' && was.length > 0 && !isIndirect))
        problems.push(['FLOATING', spec ? `takes any version ("${spec}")` : 'has lost its version', spec]);
      if (leavesRepository(path, spec))
        problems.push(['URL', `comes from ${clip(spec, 120)}, outside the repository`, spec]);
      const isSamePlace = (other: string): boolean => placeOf(other) === placeOf(spec);
      if (isUrl(spec) && !was.some((old) => isSamePlace(old.spec)) && !planned.some(isSamePlace))
        problems.push([
          'URL',
          `${was.length > 0 ? 'now ' : ''}comes from ${clip(placeOf(spec), 120)}, not from its registry`,
          placeOf(spec),
        ]);
      return problems;
    };
    const seen = new Set<string>();
    for (const dependency of manifest?.dependencies ?? []) {
      for (const [rule, message, detail] of problemsOf(dependency)) {
        const { name } = dependency;
        if (seen.has(`${rule} ${name} ${detail}`)) continue;
        seen.add(`${rule} ${name} ${detail}`);
        const mention = new RegExp(`(?<![\\w/.@-])${escapeRegExp(name.slice(0, 500))}(?![\\w/-])`);
        const lines = sourceLines(after).filter(({ text }) => mention.test(text));
        const line = (lines.find(({ text }) => text.includes(dependency.spec)) ?? lines[0])?.line ?? 1;
        hits.push({
          rule: `DEP-${rule}`,
          file: path,
          line,
          message: `${clip(name, 500)} ${message}`,
          identity: [name, detail],
        });
      }
    }
  }
  return [...hits, ...tooLarge.map(unexamined)];
}
