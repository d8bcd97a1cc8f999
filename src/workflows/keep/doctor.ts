import { basesSeen } from '../../change/base-branch.js';
import { entriesAt, isAmong } from '../../change/check-paths.js';
import { loadChange, locateChange } from '../../change/load-change.js';
import { projectIn } from '../../change/project.js';
import { sourceNotes } from '../../core/gate/index.js';
import { checksOf } from '../../core/model/checks.js';
import { asFableError } from '../../core/model/errors.js';
import { HOW_TO_INSTALL } from '../../core/model/hook-files.js';
import { CONFIG_PATH } from '../../core/model/paths.js';
import { DEFAULT_POLICY } from '../../core/model/policy.js';
import { shortRefName } from '../../core/model/target.js';
import { unrunNotes } from '../../core/toolchains/detect.js';
import { leftOutBy } from '../../core/toolchains/unrun-tests.js';
import { byteSize, listSome, plural, shellWord, shortOid } from '../../core/util/phrases.js';
import { Git } from '../../git/git.js';
import { listRefs } from '../../git/refs.js';
import { Repo, using } from '../../git/repo.js';
import { cwdOf, type Where } from '../../process/paths.js';
import { runCommand } from '../../process/run-command.js';
import { isSandboxOff, SANDBOX_OFF } from '../../run/sandbox/sandbox.js';
import { assertNotLocked } from '../../store/advance.js';
import { EVIDENCE_REF, isTrackingRef, trackingRef } from '../../store/layout.js';
import { oldArtifacts } from '../../store/old-artifacts.js';
import { hasUnappliedPurge, UNAPPLIED_PURGE } from '../../store/purge-holders.js';
import { Store } from '../../store/store.js';
import { audienceOf } from '../../sync/outgoing/audience.js';
import { readCheckpoint } from '../../sync/outgoing/checkpoint.js';
import { outgoingFor } from '../../sync/outgoing/outgoing.js';
import { refspecOf, usesJujutsu } from '../../sync/refspec.js';
import { atPushUrl, remoteAt } from '../../sync/remote.js';
import { sharingSettings } from '../../sync/settings.js';
import { hooksStatus } from '../share/hooks.js';

export interface Diagnosis {
  name: string;
  /** A `warning` is something that works, though perhaps not as meant. */
  status: 'ok' | 'warning' | 'problem';
  message: string;
  next: string | null;
}

type Result = Omit<Diagnosis, 'name'>;

const ok = (message: string): Result => ({ status: 'ok', message, next: null });
const warning = (message: string, next: string): Result => ({ status: 'warning', message, next });
const problem = (message: string, next: string): Result => ({ status: 'problem', message, next });

function version(program: string, found: string, major: number, minor: number): Result {
  const [has = 0, hasMinor = 0] = (/\d+\.\d+/.exec(found)?.[0] ?? '').split('.').map(Number);
  return has > major || (has === major && hasMinor >= minor)
    ? ok(found)
    : problem(`${found} is too old`, `install ${program} ${major}.${minor} or newer`);
}

async function hooks(where: Where): Promise<Result> {
  const { hooks: states, program_found, manager } = await hooksStatus(where);
  const faults = states.flatMap(({ name, state, problem: why }) => {
    if (state === 'installed') return why ? [`${name} runs, but ${why}`] : [];
    return [why ? `${name} does not run, because ${why}` : `${name} is not installed`];
  });
  const isServer = states.some(({ name }) => name === 'pre-receive');
  if (faults.length > 0) return warning(faults.join('; '), `git fable hooks install${isServer ? ' --server' : ''}`);
  return program_found
    ? ok(`installed${manager ? `, with ${manager}` : ''}`)
    : problem('they cannot find git-fable on PATH', HOW_TO_INSTALL);
}

async function refspecs(repo: Repo): Promise<Result> {
  const { remoteRef } = await sharingSettings(repo);
  const lines = ((await repo.git.textIfAny(['config', '--get-regexp', '^remote\\..*\\.(fetch|push)$'])) ?? '').split(
    '\n',
  );
  const remotes = await repo.remoteNames();
  const sound = remotes.map((remote) => `remote.${remote}.fetch ${refspecOf(remote, remoteRef)}`);
  const [key, value] = lines.find((line) => line.includes('refs/fable') && !sound.includes(line))?.split(' ') ?? [];
  if (key && value) {
    const harm = key.endsWith('.push')
      ? 'stops a plain git push from pushing the branch'
      : 'can break git fetch, or lose or misplace evidence';
    return problem(
      `${key} = ${value} ${harm}`,
      `git config --fixed-value --unset ${shellWord(key)} ${shellWord(value)}`,
    );
  }
  const without = remotes.filter((_, index) => !lines.includes(sound[index] ?? ''));
  if (usesJujutsu(repo))
    return without.length < remotes.length
      ? warning('jj cannot rename a remote that has the refspec for evidence', 'git fable hooks install')
      : ok('under jj, git fable fetch brings evidence');
  if (without.length > 0)
    return warning(`a plain git fetch brings no evidence from ${without.join(', ')}`, 'git fable hooks install');
  return ok(remotes.length > 0 ? 'git fetch brings evidence' : 'there is no remote');
}

async function config(repo: Repo): Promise<Result> {
  const position = await locateChange(repo, {}, 'discard');
  const change = await loadChange(position);
  const { adopted, plans } = change;
  if (!adopted) return warning('there is no .fable/', 'git fable init');
  const { checks, guards } = (await position.files.policy(position.target.tree)) ?? DEFAULT_POLICY;
  const gaps = sourceNotes(change);
  if (gaps.length > 0) return warning(gaps.join(' '), `correct those files, or "sources" in ${CONFIG_PATH}`);
  const counts = [
    plural(Object.keys(checks).length, 'check'),
    plural(guards.length, 'guard'),
    plural(plans.length, 'plan'),
  ];
  return ok(`well formed: ${counts.join(', ')}`);
}

async function tests(repo: Repo): Promise<Result> {
  const { files, target } = await locateChange(repo, {}, 'discard');
  const checks = checksOf((await files.policy(target.tree)) ?? DEFAULT_POLICY);
  const project = await projectIn(repo);
  const gaps = unrunNotes(project, checks);
  for (const { paths, ...check } of checks) {
    if (!paths) continue;
    const { tests: left, settings } = leftOutBy(
      project,
      check,
      isAmong(await entriesAt(repo.objects, target.tree, paths)),
    );
    for (const [what, list] of Object.entries({ 'test files': left, settings }))
      if (list.length > 0) gaps.push(`The "paths" of ${check.name} leave out these ${what}: ${listSome(list, 10)}.`);
  }
  if (gaps.length === 0) return ok('no test file was found that the checks leave out');
  return warning(gaps.join(' '), checks.length > 0 ? `edit the checks in ${CONFIG_PATH}` : 'git fable init --force');
}

async function sandbox(repo: Repo): Promise<Result> {
  if (await isSandboxOff(repo))
    return warning(
      "it is switched off, so the base's code and altered code can change any of your files",
      'git config --unset fable.sandbox',
    );
  const {
    sandbox: name,
    noSandbox,
    description,
  } = await runCommand([process.execPath, '--version'], {
    cwd: repo.root,
    env: {},
    limits: DEFAULT_POLICY.limits,
    strictPipeline: false,
    restrictions: { writable: [], memoryBytes: Number.MAX_SAFE_INTEGER },
  });
  return name
    ? ok(`experiments run under ${name}`)
    : problem(
        `there is none, so verify runs no experiment: ${noSandbox ?? `a trial ${description}`}`,
        `to accept the risk: ${SANDBOX_OFF}`,
      );
}

async function base(repo: Repo): Promise<Result> {
  const {
    base: { commit, ref = '', mode },
    files,
    target,
  } = await locateChange(repo, {}, 'discard');
  const [seen, policy] = [await basesSeen(repo), await files.policy(target.tree)];
  if (seen && policy && !policy.otherBases)
    return warning(
      'the remote has release branches, and work on them is judged from the default branch',
      `set "base" in ${CONFIG_PATH} to ${JSON.stringify(seen)}`,
    );
  return ok(
    mode !== 'unshared' && commit
      ? `the change starts at ${shortOid(commit)}, on ${shortRefName(ref)}`
      : 'there is nothing to compare with, so the newest plan is judged',
  );
}

async function evidence(repo: Repo): Promise<Result> {
  assertNotLocked(repo);
  const refs = await listRefs(repo.git, ['refs/fable/']);
  await Store.open(repo.objects, refs);
  const local = refs.find(({ name }) => name === EVIDENCE_REF);
  if (!local) return ok('none is stored yet');
  if (await hasUnappliedPurge(repo)) return problem(UNAPPLIED_PURGE, 'git fable fetch');
  if ((await repo.remoteNames()).length === 0) return ok('stored here only, as there is no remote');
  const dueAt = async (name: string): Promise<number> => {
    const remote = await remoteAt(repo, name, name);
    const checkpoint = readCheckpoint(repo, (await atPushUrl(repo, remote)).url);
    const audience = await audienceOf(repo, remote, [], checkpoint, { mayAsk: false });
    const theirs = refs.find((ref) => ref.name === trackingRef(name))?.oid;
    return remote.evidenceAt === undefined ? (await outgoingFor(repo, audience, theirs, checkpoint)).records : 0;
  };
  const names = await repo.remoteNames();
  const sharing = names.filter((name) => refs.some((ref) => ref.name === trackingRef(name)));
  const due = await Promise.all((sharing.length > 0 ? sharing : names).map(dueAt));
  const unpushed = sharing.length > 0 ? Math.min(...due) : Math.max(...due);
  return unpushed === 0
    ? ok('all that belongs to pushed commits has been pushed')
    : warning(`unpushed: ${plural(unpushed, 'record')} of pushed commits`, 'git fable push --evidence-only');
}

const KEPT_DAYS = 90;
/** So that it is due once a month, and not every day. */
const DUE_DAYS = KEPT_DAYS + 30;

async function retention(repo: Repo): Promise<Result> {
  // What only this clone has is fetched by nobody.
  const shared = (await listRefs(repo.git, ['refs/fable/'])).filter(({ name }) => isTrackingRef(name));
  const old = await oldArtifacts(
    await Store.open(repo.objects, shared.length > 0 ? shared : undefined),
    new Date(Date.now() - DUE_DAYS * 24 * 3600 * 1000),
  );
  if (old.size === 0) return ok(`no output is older than ${DUE_DAYS} days`);
  const canArchive = (await repo.remoteNames()).length > 0;
  const isCustomRef = (await sharingSettings(repo)).remoteRef === EVIDENCE_REF;
  const bytes = [...old.values()].reduce((sum, size) => sum + size, 0);
  return warning(
    `every clone fetches ${plural(old.size, 'artifact')} older than ${DUE_DAYS} days (${byteSize(bytes)} unpacked)`,
    `git fable purge --older-than ${KEPT_DAYS}d${canArchive ? (isCustomRef ? ' --archive' : ' --push') : ''}`,
  );
}

/** Checks the set-up. It changes nothing, and contacts no remote. */
export async function doctor(where: Where = {}): Promise<{ ok: boolean; checks: Diagnosis[] }> {
  const checks: Diagnosis[] = [];
  const look = async (name: string, examine: () => Promise<Result>): Promise<void> => {
    const result = await examine().catch((error: unknown) => {
      const { message, next } = asFableError(error);
      return problem(message, next);
    });
    if (!checks.some(({ message }) => message === result.message)) checks.push({ name, ...result });
  };
  await look('node', async () => version('Node', process.version, 20, 0));
  await look('git', async () => version('git', await Git.at(cwdOf(where)).text(['--version']), 2, 39));
  await look('repository', async () =>
    using(await Repo.open(cwdOf(where)), async (repo) => {
      await look('hooks', () => hooks(where));
      const examinations = repo.places.root
        ? { refspecs, base, config, tests, sandbox, evidence, retention }
        : { evidence };
      for (const [name, examine] of Object.entries(examinations)) await look(name, () => examine(repo));
      return ok(repo.places.root ?? repo.places.commonDir);
    }),
  );
  return { ok: checks.every(({ status }) => status !== 'problem'), checks };
}
