import { mkdtempSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { CaptureWork } from '../../core/gate/index.js';
import type { Policy } from '../../core/model/policy.js';
import type { Outcome } from '../../core/model/records.js';
import { LIMITS } from '../../core/util/limits.js';
import { byteSize, listSome } from '../../core/util/phrases.js';
import type { Repo } from '../../git/repo.js';
import { BoundedOutput, joined } from '../../process/bounded-output.js';
import { findChromium, screenshotArgv } from '../../process/chromium.js';
import { type CommandResult, notRun } from '../../process/run-command.js';
import type { NewArtifact } from '../../store/draft.js';
import { mediaArtifact } from '../../store/media.js';
import type { Execution } from '../checks/execute-check.js';
import { unstarted } from '../checks/execute-check.js';
import { findFiles } from '../checks/report-files.js';
import { outputArtifact } from '../output.js';
import { outcomeOfEnding } from '../workspace/leftovers.js';
import type { Workspace } from '../workspace/workspace.js';
import { visitApp } from './app.js';
import { statusOf } from './routes.js';

const DEFAULT_TIMEOUT_SECONDS = 300;

interface Shot {
  outcome: Outcome;
  explanation: string;
  results: CommandResult[];
}

interface Setting {
  workspace: Workspace;
  work: CaptureWork;
  browser: string | undefined;
  /** Where the files go. */
  folder: string;
  /** At the base, a page that does not exist yet is expected. */
  isBase: boolean;
}

const shotOf = (result: CommandResult): Shot => ({
  outcome: outcomeOfEnding(result),
  explanation: result.description,
  results: [result],
});

async function shoot(setting: Setting, app?: { url: string; wait: number; ended: AbortSignal }): Promise<Shot> {
  const { workspace, work, browser = '', folder, isBase } = setting;
  const {
    name,
    command,
    route = '',
    viewport = '1280x800',
    timeout: timeoutSeconds = DEFAULT_TIMEOUT_SECONDS,
  } = work.capture;
  const url = (app?.url ?? '').replace(/\/+$/, '');
  if (command !== undefined || !app) {
    const env = { FABLE_CAPTURE_DIR: folder, FABLE_URL: url, FABLE_ROUTE: route, FABLE_BROWSER: browser };
    return shotOf(await workspace.run(name, command ?? '', { timeoutSeconds, env, use: { writable: [folder] } }));
  }
  // Chromium would also take a screenshot of an error page.
  const status = await statusOf(url, route, app.wait, app.ended);
  const isMeant = work.criteria.every(({ attributes }) =>
    attributes.status ? attributes.status === String(status) : Number(status) < 400,
  );
  const argv = screenshotArgv(browser, {
    url: url + route,
    file: join(folder, 'page.png'),
    profile: mkdtempSync(`${folder}-profile-`),
    viewport,
  });
  if (typeof status === 'string')
    return { outcome: 'failed', explanation: `got no page at ${route}: ${status}`, results: [] };
  // The browser is the user's own program, and keeps the page in a sandbox of its own.
  const shot = shotOf(await workspace.run(name, argv, { timeoutSeconds, use: { kind: 'own', of: 'the browser' } }));
  // A failure of the browser does not count against the change.
  if (shot.outcome === 'failed')
    return { ...shot, outcome: 'not-started', explanation: `could not start, because the browser ${shot.explanation}` };
  return shot.outcome !== 'passed' || isMeant || isBase
    ? shot
    : { ...shot, outcome: 'failed', explanation: `got status ${status} at ${route}` };
}

async function shootApp(setting: Setting, start: string): Promise<Shot> {
  const { name, url, wait, timeout = DEFAULT_TIMEOUT_SECONDS } = setting.work.capture;
  const { value, problem, result } = await visitApp(
    setting.workspace,
    `capture ${name}`,
    { start, url, wait },
    2 * timeout + (wait ?? 60),
    (address, left, ended) => shoot(setting, { url: address, wait: left, ended }),
  );
  const results = [result, ...(value?.results ?? [])];
  if (value && !problem) return { ...value, results };
  return { outcome: problem?.outcome ?? 'not-started', explanation: problem?.text ?? '', results };
}

async function collect(folder: string, mostBytes: number): Promise<{ files: NewArtifact[]; leftOut: string[] }> {
  const isPicture = (name: string): number => Number(/\.(?:png|jpe?g|gif|webp|avif|svg|webm|mp4)$/i.test(name));
  const names = (await findFiles(folder, '**')).sort((a, b) => isPicture(b) - isPicture(a));
  const kept = names
    .filter((name) => statSync(join(folder, name)).size <= mostBytes)
    .slice(0, LIMITS.filesPerCriterion);
  const files = await Promise.all(kept.map((name) => mediaArtifact(name, readFileSync(join(folder, name)))));
  // The first is what `show` writes out.
  files.sort((a, b) => Number(b.mime.startsWith('image/')) - Number(a.mime.startsWith('image/')));
  return {
    files: files.filter(({ bytes }) => bytes.length > 0),
    leftOut: names.filter((name) => !kept.includes(name)),
  };
}

export async function executeCapture(
  repo: Repo,
  workspace: Workspace,
  work: CaptureWork,
  policy: Policy,
  isBase: boolean,
): Promise<Execution> {
  const { start, command, route } = work.capture;
  const asked = process.env.GIT_FABLE_BROWSER || (await repo.config('fable.browser'));
  const setting = {
    workspace,
    work,
    browser: findChromium(asked),
    folder: mkdtempSync(join(repo.scratch(), 'capture-')),
    isBase,
  };
  const started = performance.now();
  const noBrowser = `could not start, because ${asked ? `the browser "${asked}"` : 'Chromium'} was not found. Install it, or name it with: git config fable.browser <path>`;
  const shot =
    command === undefined && !setting.browser
      ? shotOf(notRun(noBrowser))
      : await (start === undefined ? shoot(setting) : shootApp(setting, start));

  const { files, leftOut } = await collect(setting.folder, policy.limits.artifactBytes);
  const changed = await workspace.changedFiles();
  let { outcome, explanation } = shot;
  if (outcome === 'passed') {
    const shows = work.type === 'screenshot' ? files.some(({ mime }) => mime.startsWith('image/')) : files.length > 0;
    outcome = changed.length > 0 ? 'changed-files' : shows ? 'passed' : 'empty';
    if (changed.length > 0) explanation = `changed ${listSome(changed)} while it ran`;
    else if (shows)
      explanation = `captured ${command === undefined ? route : listSome(files.map(({ name = '' }) => name))}`;
    else if (command === undefined) explanation = `got no picture of ${route} from the browser`;
    else explanation = `wrote no ${work.type === 'screenshot' ? 'image' : 'file'} to FABLE_CAPTURE_DIR`;
  }
  if (leftOut.length > 0)
    explanation += `, and ${listSome(leftOut)} went past ${LIMITS.filesPerCriterion} files of ${byteSize(policy.limits.artifactBytes)}`;

  const output = new BoundedOutput(policy.limits);
  for (const result of shot.results) output.add(joined(result.output));
  const result = {
    ...notRun(explanation),
    output: output.result(),
    durationMs: Math.round(performance.now() - started),
  };
  const escaped = workspace.takeEscape();
  if (escaped && outcome !== 'interrupted') return unstarted({ outcome: 'not-started', explanation: escaped, result });
  const nothing = { cause: undefined, tests: undefined, blindFormat: undefined };
  return {
    ...nothing,
    outcome,
    explanation,
    result,
    tainted: changed.length > 0,
    artifacts: isBase && outcome === 'passed' ? files : [...files, outputArtifact(result.output)],
  };
}
