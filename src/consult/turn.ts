import { randomUUID } from 'node:crypto';
import { copyFileSync, mkdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { badInput } from '../core/model/errors.js';
import { LIMITS } from '../core/util/limits.js';
import type { Repo } from '../git/repo.js';
import { CONSULTED } from '../process/consulted.js';
import { Aliases } from './aliases.js';
import { denyGitWrites } from './git-denial.js';
import { type Answer, launch } from './launch.js';
import { promptOf } from './prompt.js';
import type { ConsultRequest } from './request.js';
import { isReview, reviewJsonSchema } from './roles.js';
import type { Profile, Settings } from './settings.js';
import { consultationFolder, saveTurn, startCooldown, type Turn } from './state.js';

export class Consultation {
  id: string | null = null;

  constructor(
    private readonly repo: Repo,
    private readonly settings: Settings,
    private readonly request: ConsultRequest,
    private readonly material: string[],
    private readonly sections: [string, string][],
    private readonly last: Turn | undefined,
  ) {}

  /** One turn with one profile. Its id is on disk before the program starts. */
  async ask(profile: Profile, model: string): Promise<Answer> {
    const { repo, settings, request, last } = this;
    const { role, armed, gitWrites, effort, options } = request;
    const id = options.resume ?? randomUUID();
    const turn: Turn = {
      number: (last?.number ?? 0) + 1,
      role,
      armed,
      profile: profile.name,
      model,
      repository: repo.root,
      pid: process.pid,
    };
    if (!saveTurn(id, turn, true)) throw badInput(`Another call has just resumed ${id}.`, 'wait for its answer');
    this.id = id;
    options.onNote?.(`Consulting ${model} (${profile.name}, ${effort} effort${armed ? ', armed' : ''}): ${id}`);

    // A session is found again by its working directory, so every turn has the same one.
    const home = join(consultationFolder(id), 'home');
    mkdirSync(home, { recursive: true });
    const schema = isReview(role)
      ? { value: reviewJsonSchema(), file: join(repo.scratch(), 'schema.json') }
      : undefined;
    if (schema) writeFileSync(schema.file, JSON.stringify(schema.value));
    // Access to a file would give access to its folder, so the agent gets a copy, under a name that configures nothing.
    const folders = this.material.filter((path) => statSync(path).isDirectory());
    const copies = this.material
      .filter((path) => !folders.includes(path))
      .map((path, index) => {
        const copy = join(home, `material-${index + 1}-${basename(path)}`);
        copyFileSync(path, copy);
        return copy;
      });
    const aliases = new Aliases(id);
    const hide = (text: string): string => ((options.aliasHosts ?? settings.aliasHosts) ? aliases.hide(text) : text);
    const parts = {
      role,
      root: repo.root,
      brief: hide(request.brief),
      scope: request.scope && hide(request.scope),
      material: [...folders, ...copies],
      armed,
      gitWrites,
    };

    const answer = await launch({
      profile,
      request: {
        id,
        role,
        prompt: promptOf(parts, this.sections),
        model,
        effort,
        armed,
        gitWrites,
        userSettings: profile.userSettings,
        directories: [repo.root, ...folders],
        home,
        schema,
        resume: last?.session,
      },
      env: { [CONSULTED]: id, ...(!gitWrites && denyGitWrites(repo, repo.scratch())) },
      timeoutSeconds: options.timeoutSeconds ?? settings.timeout,
      signal: options.signal,
      onSession: (session) => saveTurn(id, Object.assign(turn, { session }), false),
    }).finally(() => rmSync(home, { recursive: true, force: true }));
    saveTurn(
      id,
      { ...turn, session: answer.session ?? turn.session, ending: answer.failure?.kind ?? 'answered' },
      false,
    );
    if (answer.failure?.kind === 'rate_limited') {
      const { resetsAt = 0 } = answer.failure;
      startCooldown(
        profile.name,
        resetsAt > Date.now()
          ? Math.min(resetsAt, Date.now() + LIMITS.timeoutSeconds * 1000)
          : Date.now() + settings.cooldown * 1000,
      );
    }
    return aliases.restore(answer);
  }
}
