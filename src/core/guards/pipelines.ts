import { WORKFLOW } from '../analysis/data-files.js';
import type { ReadEdit } from '../analysis/sources.js';
import { clip } from '../util/phrases.js';
import { changedLines, sourceLines, squeezed, uncommented } from '../util/source-text.js';
import type { Hit } from './hit.js';
import { addedMarkers, type Marker } from './markers.js';

export const PIPELINE = new RegExp(
  `${WORKFLOW.source}|^\\.(?:github/actions|husky|githooks|ci)/|(?:^|/)(?:package\\.json|(?:GNU)?[mM]akefile|[jJ]ustfile|Taskfile\\.ya?ml|tox\\.ini|pom\\.xml|build\\.gradle(?:\\.kts)?|\\.?lefthook\\.ya?ml|\\.pre-commit-config\\.yaml|\\.lintstagedrc[^/]*)$|\\.(?:sh|bash|mk)$`,
);

const ALWAYS =
  /\b(?:continue-on-error|continueOnError|allow_failure|soft_fail|ignore_errors|ignore_outcome|ignoreFailures|testFailureIgnore|maven\.test\.failure\.ignore)\b["']?\s*(?:[:=>]\s*(?!\s|["']?false\b)[^<]*|$)|--no-verify\b|\b(?:if|condition):\s*["']?(?:\$\{\{\s*)?(?:false|0|!\s*true)\b|\bif:.*&&\s*false\b|<skipTests>true/;
/** These are usual in a command that packages or deploys. They count only if the command ran without them before. */
const ONCE_ADDED =
  / (?:-DskipTests(?:=true)?|-Dmaven\.test\.skip(?:=true)?|-x (?:test|check)|--pass[wW]ithNoTests|--exit-zero|--no-run|--if-present)(?![\w=-])|\b(?:HUSKY|LEFTHOOK)=0 |(?<=^\t@?)-(?=\w)/;
const SWALLOWS =
  /\|\|\s*(?:true\b|\/bin\/true\b|:(?=[\s;")]|$)|exit 0\b|echo\b(?!.*\bexit [1-9$]))|;\s*(?:true|exit 0)\s*(?=["']|$)/g;

const HOUSEKEEPING =
  /^(?:rm|rmdir|rimraf|mkdir|cp|mv|ln|ls|cat|find|grep|egrep|rg|sed|awk|kill|pkill|killall|wait|chmod|chown|touch|which|command|type|test|\[\[?|echo|printf|read|shift|unset|source|tail|head|diff|du|df|tar|curl|wget|git (?!fable)|gh|husky|docker(?:[ -]compose)?(?: -\S+ \S+)* (?:rm|rmi|stop|kill|down|logs|pull|network|volume|image|system)|kubectl|systemctl|apt(?:-get)?|brew)(?![\w./-])/;
const CHECKS =
  /(?:\b|_)(?:tests?|specs?|lint|check|verify|audit|build|coverage|typecheck|e2e|ci|fable|tsc|eslint|biome|jest|vitest|mocha|ava|tape?|playwright|cypress|pytest|unittest|tox|nox|mypy|ruff|flake8|pylint|clippy|vet|mvnw?|gradlew?)(?:\b|_)/;

/** The command whose failure is thrown away. */
function commandBefore(line: string): string {
  const last = line.split(/&&|;|\$\(|\b(?:run|script):|":\s*"/).at(-1) ?? '';
  return last.replace(/^[\s@("'-]*(?:(?:sudo|then|do|npx|\w+=\S*) +)*/, '').trim();
}

function weakeningsOf(file: string, text: string | undefined, earlier: ReadonlySet<string>): Marker[] {
  const joined = uncommented(file, text ?? '').replace(
    /^(?:.*\\\r?\n)+.*/gm,
    (lines) => lines.replace(/\\\r?\n/g, ' ') + '\n'.repeat(lines.split('\n').length - 1),
  );
  let step = '';
  return sourceLines(joined).flatMap(({ text: whole, line }) => {
    const row = whole.slice(0, 2000);
    const marker = (what: string, loose = what): Marker => ({
      file,
      line,
      message: `the pipeline was weakened: ${clip(squeezed(what), 120)}`,
      exact: `${row.trim() === what ? step : ''} ${squeezed(row).replace(/,$/, '')}`,
      loose,
    });
    if (/^\s*(?:- \w|[\w-]+:\s*$)/.test(row)) step = squeezed(row);
    // A flag that is only printed does nothing.
    const said = row.replace(
      /\b(?:echo|printf) +(?:"[^"]*"|'[^']*'|[^;&|"]*)|^\s*(?:- )?(?:name|description):.*/g,
      'echo',
    );
    const always = ALWAYS.exec(said)?.[0];
    const ranWithout = (plain: string): boolean => earlier.has(bare(plain));
    const swallowed = [...row.matchAll(SWALLOWS)].flatMap(({ 0: tail, index }) => {
      const command = commandBefore(row.slice(0, index));
      const isScript = /^\s*"(?:test|lint|check|typecheck|build)[^"]*":/.test(row);
      const matters = CHECKS.test(command) || isScript || ranWithout(row.slice(0, index));
      return matters && !HOUSEKEEPING.test(command)
        ? [marker(`${command} ${tail.trim()}`, command.split(' ', 2).join(' '))]
        : [];
    });
    const flag =
      ONCE_ADDED.test(row) && ranWithout(row.replace(ONCE_ADDED, '')) && !HOUSEKEEPING.test(commandBefore(row));
    return [
      ...(always ? [marker(always.trim(), `${always.trim()} ${earlier.has(bare(step)) ? step : ''}`)] : []),
      ...swallowed,
      ...(flag ? [marker(row, '')] : []),
    ];
  });
}

const bare = (line: string): string => line.replace(/[\s"',]+/g, '');
const bareLines = (text: string | undefined): Set<string> => new Set(sourceLines(text).map((line) => bare(line.text)));

async function jobsOf({ path }: ReadEdit, text: string | undefined): Promise<Map<string, string> | undefined> {
  const { parse } = await import('yaml');
  let jobs: unknown;
  try {
    const root = parse(text ?? '', { logLevel: 'error', uniqueKeys: false, prettyErrors: false });
    jobs = path.includes('gitlab') ? root : root?.jobs;
  } catch {
    return undefined;
  }
  const entries = typeof jobs === 'object' && jobs && !Array.isArray(jobs) ? Object.entries(jobs) : [];
  return new Map(
    entries.flatMap(([name, job]): [string, string][] => {
      const work = job?.steps ?? job?.script ?? job?.uses ?? job?.extends ?? job?.trigger;
      return work && !name.startsWith('.') ? [[name, JSON.stringify(work)]] : [];
    }),
  );
}

/** A job that was renamed, or moved to another workflow, has the same steps there. */
async function deletionHits(workflows: readonly ReadEdit[], harmless: ReadonlySet<string>): Promise<Hit[]> {
  const parsed = await Promise.all(
    workflows.map(async (edit) => ({
      edit,
      had: await jobsOf(edit, edit.before),
      has: await jobsOf(edit, edit.after),
    })),
  );
  const arrived = new Set(
    parsed.flatMap(({ edit, had, has }) => [
      ...(edit.before === undefined ? [edit.ids.after] : []),
      ...[...(has ?? [])].flatMap(([name, work]) => (had?.has(name) ? [] : [work])),
    ]),
  );
  return parsed.flatMap(({ edit: { path, before, after, ids }, had, has }) => {
    const hit = (message: string, identity: unknown, line = 1): Hit => ({
      rule: 'R4',
      file: path,
      line,
      message,
      identity,
    });
    const lost = [...(had ?? [])].filter(([name, work]) => !has?.has(name) && !arrived.has(work)).map(([name]) => name);
    if (before === undefined || harmless.has(path) || (after === undefined && arrived.has(ids.before))) return [];
    if (after === undefined) return had?.size && lost.length === 0 ? [] : [hit('a workflow was deleted', 'deleted')];
    if (had?.size && !has) return [hit('the workflow is no longer valid YAML, so none of its jobs runs', ids.after)];
    const lineOf = (name: string): number | undefined =>
      sourceLines(before).find(({ text }) => text.trim() === `${name}:`)?.line;
    return lost.map((name) => hit(`the job "${clip(name, 80)}" was deleted`, name, lineOf(name)));
  });
}

/** What a script or a hook no longer does. */
function scriptHits({ path, before, after }: ReadEdit): Hit[] {
  const hit = (line: number, message: string): Hit => ({ rule: 'R4', file: path, line, message, identity: message });
  if (before === undefined) return [];
  if (after === undefined) return /(?:^|\/)pre-(?:commit|push)$/.test(path) ? [hit(1, 'a hook was deleted')] : [];
  const [gone, fresh] = changedLines(before, after);
  const stopsOnError = (text: string): boolean =>
    /^set -\w*e|^set -o errexit|^#!.* -e/m.test(text) && !/^set \+e(?![\s\S]*^set -e)/m.test(text);
  const wereRun = new Set(gone.map(({ text }) => bare(text)));
  return [
    ...(stopsOnError(before) && !stopsOnError(after)
      ? [hit(1, 'the script no longer stops at a failure (set -e)')]
      : []),
    ...fresh.flatMap(({ text, line }) => {
      const command = /^\s*#+\s*(.*)/.exec(text)?.[1] ?? '';
      const isSilenced = CHECKS.test(command) && wereRun.has(bare(command));
      const endsEarly =
        /^exit(?: 0)?\s*$/.test(text) && CHECKS.test(uncommented(path, after).split('\n').slice(line).join('\n'));
      if (isSilenced) return [hit(line, `a check was commented out: ${clip(command, 100)}`)];
      return endsEarly ? [hit(line, 'the script exits before its checks')] : [];
    }),
  ];
}

/** R4: a failure no longer stops the pipeline, or a part of it is gone. */
export async function pipelineHits(edits: readonly ReadEdit[], harmless: ReadonlySet<string>): Promise<Hit[]> {
  const markers = edits.map(({ path, before, after }): [Marker[], Marker[]] => {
    const [had, has] = [bareLines(before), bareLines(after)];
    const common = new Set([...had].filter((line) => has.has(line)));
    // If the original line is still there, a weaker copy of it changes nothing.
    const known = new Set([...had].filter((line) => !has.has(line) || /^-\w+:|:$/.test(line)));
    return [weakeningsOf(path, before, common), weakeningsOf(path, after, known)];
  });
  const workflows = edits.filter(({ path }) => WORKFLOW.test(path));
  return [...addedMarkers('R4', markers), ...edits.flatMap(scriptHits), ...(await deletionHits(workflows, harmless))];
}
