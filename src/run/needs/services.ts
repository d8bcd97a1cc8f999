import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { FableError } from '../../core/model/errors.js';
import { CONFIG_PATH } from '../../core/model/paths.js';
import type { Policy, Service } from '../../core/model/policy.js';
import { memo, once } from '../../core/util/collections.js';
import { clip } from '../../core/util/phrases.js';
import type { Repo } from '../../git/repo.js';
import type { CommandResult } from '../../process/run-command.js';
import { Background, DEFAULT_WAIT_SECONDS, poll } from '../app/background.js';
import { lastLines } from '../output.js';
import type { Watcher } from '../watcher.js';
import { outcomeOfEnding } from '../workspace/leftovers.js';
import { workspacesOf } from '../workspace/location.js';
import type { Place, WorkspacePool } from '../workspace/pool.js';
import { Slot } from '../workspace/slots.js';
import type { Workspace } from '../workspace/workspace.js';

const STOP_SECONDS = 120;
/** A server that cannot have its port has failed by then. */
const CLASH_SECONDS = 3;

const hasPassed = (result: CommandResult): boolean => outcomeOfEnding(result) === 'passed';

/**
 * The services of one `verify`. Their commands run outside the sandbox, so they get a workspace of their own, which
 * holds the target's files and which no experiment can write to.
 */
export class Services {
  private readonly started = new Map<string, Promise<void>>();
  private readonly running = new Map<string, Background>();
  private turn: Promise<unknown> = Promise.resolve();
  private lock: Slot | undefined;

  constructor(
    private readonly repo: Repo,
    private readonly policy: Policy,
    private readonly pool: WorkspacePool,
    private readonly target: Pick<Place, 'tree' | 'head'>,
    private readonly watcher: Watcher,
  ) {}

  /** Does some work while some services are ready and reset, and no other run uses any. It throws if one is not. */
  during<T>(names: readonly string[], work: (assertReady: () => Promise<void>) => Promise<T>): Promise<T | undefined> {
    if (names.length === 0) return work(async () => undefined);
    const done = this.turn.then(async () => {
      const workspace = await this.workspace();
      // The work runs the same `setup`, and says why that fails.
      const unstarted = () =>
        this.unusable('The services could not start, because "setup" failed', undefined, 'fix it');
      if (!workspace) return work(() => Promise.reject(unstarted()));
      for (const name of names) await memo(this.started, name, () => this.start(workspace, name));
      for (const name of names) await this.reset(workspace, name);
      return work(async () => {
        for (const name of names) await this.assertStillReady(workspace, name);
      });
    });
    this.turn = done.catch(() => undefined);
    return done.catch((error) => (this.watcher.signal?.aborted ? undefined : Promise.reject(error)));
  }

  async stopAll(): Promise<void> {
    for (const [name, service] of [...this.running].reverse()) {
      const { hasStopFailed } = await service.stop().catch(() => ({ hasStopFailed: false }));
      if (hasStopFailed) this.watcher.onNote?.(`The "stop" of the service ${name} failed, so it may still be running`);
    }
    this.lock?.release();
  }

  private readonly workspace = once(async (): Promise<Workspace | undefined> => {
    const { signal, onNote } = this.watcher;
    const take = (): Slot | undefined => (this.lock = Slot.takeIfFree(join(workspacesOf(this.repo), 'services-lock')));
    if (!take()) onNote?.("Waiting for another verify, which is using this repository's services");
    // Two that ask at the same moment both back off.
    while (!this.lock) await sleep(100 + 200 * Math.random(), undefined, { signal }).then(take);
    const place = { ...this.target, where: 'target', paths: undefined, use: { kind: 'own', of: 'setup' } } as const;
    // The checks' workspace comes first, so that this one can copy its dependencies.
    if (await this.pool.use(place, async (_, failure) => failure)) return undefined;
    return this.pool.use({ ...place, purpose: 'services' }, async (workspace, failure) => {
      if (failure) throw this.unusable(`The services ${failure.explanation}`, failure.result, 'fix "setup"');
      return workspace;
    });
  });

  private serviceOf(name: string): Service {
    return this.policy.services?.[name] as Service;
  }

  private async ask(workspace: Workspace, name: string): Promise<CommandResult | undefined> {
    const { ready, wait = DEFAULT_WAIT_SECONDS } = this.serviceOf(name);
    const settings = { timeoutSeconds: wait, isQuiet: true, use: { of: name } };
    return ready === undefined ? undefined : workspace.run(name, ready, settings);
  }

  private async start(workspace: Workspace, name: string): Promise<void> {
    const { start, stop, reset, wait = DEFAULT_WAIT_SECONDS } = this.serviceOf(name);
    const began = performance.now();
    let answer = await this.ask(workspace, name);
    const wasReady = answer !== undefined && hasPassed(answer);
    let hasReturned = false;
    const service =
      (start ?? stop) === undefined
        ? undefined
        : new Background(workspace, `service ${name}`, start ?? ':', {
            use: { of: name },
            onStart: (pid) => this.lock?.claimFor(pid),
            service: {
              stop,
              stopSeconds: STOP_SECONDS,
              mayStopOther: wasReady,
              onReturn() {
                hasReturned = true;
              },
            },
          });
    if (service) this.running.set(name, service);
    const ended = service?.ended ?? this.watcher.signal;
    // Only a `start` that has ended well shows that what answers is ours to empty.
    const isOurs = !service || !wasReady || (await poll(async () => hasReturned, reset ? wait : CLASH_SECONDS, ended));
    if (!isOurs && reset && !ended?.aborted)
      throw this.unusable(
        `The service ${name} was not reset, because its "ready" passed before its "start" ran, so somebody else's may be answering`,
        undefined,
        'stop the one that is running, or give this one a port of its own',
      );
    const isReady = async (): Promise<boolean> => {
      answer = await this.ask(workspace, name);
      return answer ? hasPassed(answer) : hasReturned;
    };
    // Nobody is starting one that has no `start`, so it is waited for only if the config asks for that.
    const seconds = start === undefined ? (this.serviceOf(name).wait ?? CLASH_SECONDS) : wait;
    if (await poll(isReady, seconds, ended)) {
      const ending = { summary: 'ready', ok: true, durationMs: performance.now() - began, excerpt: '' };
      await this.watcher.onEnd?.({ name: `service ${name}`, where: 'target' }, ending);
      return;
    }
    const fix = `fix "services.${name}" in ${CONFIG_PATH}`;
    if (service?.ended.aborted) {
      const result = await service.stop();
      const other = wasReady ? ', and something else answered for it before that' : '';
      const next = wasReady ? 'stop the one that is running' : fix;
      throw this.unusable(`The service ${name} did not start: its "start" ${result.description}${other}`, result, next);
    }
    const problem = answer ? `its "ready" ${answer.description}` : 'it has no "ready", and its "start" has not ended';
    if (start === undefined) throw this.unusable(`The service ${name} is not ready: ${problem}`, answer, `start it`);
    throw this.unusable(`The service ${name} is not ready after ${wait} s: ${problem}`, answer, fix);
  }

  private async reset(workspace: Workspace, name: string): Promise<void> {
    const { reset } = this.serviceOf(name);
    if (reset === undefined) return;
    const settings = { timeoutSeconds: this.policy.timeout, isQuiet: true, use: { of: name } };
    const result = await workspace.run(name, reset, settings);
    if (hasPassed(result)) return;
    const next = `fix "services.${name}.reset" in ${CONFIG_PATH}`;
    throw this.unusable(`The service ${name} could not be reset: its "reset" ${result.description}`, result, next);
  }

  /** A test that fails for a service that has gone away is neither a failure nor red before. */
  private async assertStillReady(workspace: Workspace, name: string): Promise<void> {
    if (this.watcher.signal?.aborted) return;
    const answer = await this.ask(workspace, name);
    if (!answer || hasPassed(answer)) return;
    const problem = `The service ${name} stopped being ready during a run: its "ready" ${answer.description}`;
    throw this.unusable(problem, answer, 'find out what stopped it');
  }

  private unusable(problem: string, result: CommandResult | undefined, next: string): FableError {
    const printed = result && lastLines(result.output).split('\n').slice(-5).join('\n').trim();
    return new FableError(
      'service',
      `${problem}. No failure is recorded for that.${printed ? `\nIt printed: ${clip(printed, 600)}` : ''}`,
      `${next}, then: git fable verify`,
    );
  }
}
