import { resolve } from 'node:path';
import { openCase } from '../../change/case.js';
import { inRepo } from '../../change/session.js';
import { credentialPlaces, grantable } from '../../consult/grants.js';
import { measureHeadroom, ranked } from '../../consult/headroom.js';
import { changeSections } from '../../consult/prompt.js';
import { type ConsultOptions, checkedRequest, resumedTurn } from '../../consult/request.js';
import { openObjections, recordReview, supportsAll } from '../../consult/review.js';
import { isReview } from '../../consult/roles.js';
import { loadSettings, type Profile, type Settings } from '../../consult/settings.js';
import { Consultation } from '../../consult/turn.js';
import type { ConsultResult, FailureKind, Headroom } from '../../core/model/consultation.js';
import { badInput } from '../../core/model/errors.js';
import { findPlan } from '../../core/plan/lookup.js';
import { clip } from '../../core/util/phrases.js';
import { Repo } from '../../git/repo.js';
import { cwdOf, type Where } from '../../process/paths.js';
import { redactorFor } from '../../store/recorder.js';

function nextAfter(kind: FailureKind, { models }: Pick<Profile, 'models'>, model: string): string {
  const other = models[models.indexOf(model) + 1];
  if (kind === 'refused') return other ? `reword the brief, or ask the fallback: --model ${other}` : 'reword the brief';
  if (kind === 'timeout') return 'narrow the brief, or give a longer --timeout';
  return kind === 'rate_limited' || kind === 'no_headroom'
    ? 'git fable headroom'
    : "run it again, or check the profile's command and login";
}

function candidatesOf(settings: Settings, room: Headroom, wanted: string | undefined): Profile[] {
  return ranked(room).flatMap(({ name }) =>
    settings.profiles.filter((profile) => profile.name === name && (wanted ?? name) === name),
  );
}

function assertListed({ profiles }: Settings, profile: string | undefined, model: string | undefined): void {
  const chosen = profiles.filter(({ name }) => (profile ?? name) === name);
  if (profile !== undefined && chosen.length === 0)
    throw badInput(
      `There is no profile "${clip(profile, 64)}".`,
      `name one of: ${profiles.map(({ name }) => name).join(', ')}`,
    );
  const allowed = [...new Set(chosen.flatMap(({ models }) => models))];
  if (model !== undefined && !allowed.includes(model))
    throw badInput(
      `The model "${clip(model, 80)}" is not on the allow-list.`,
      `give --model one of: ${allowed.join(', ')}`,
    );
}

/** Runs one headless turn of one of the user's own agents. A failure of that agent is a result, and bad input is thrown. */
export async function consult(options: ConsultOptions): Promise<ConsultResult> {
  const request = await checkedRequest(options);
  const { role, armed, effort, gitWrites } = request;
  const cwd = cwdOf(options);
  return inRepo({ cwd: resolve(cwd, options.targetRepo ?? '.') }, async (repo) => {
    const settings = loadSettings(repo.root);
    const credentials = credentialPlaces(settings);
    const [, ...material] = [repo.root, ...(options.material ?? [])].map((path) => grantable(cwd, path, credentials));
    const last = resumedTurn(request, repo.root);
    const [wantedProfile, wantedModel] = [last?.profile ?? options.profile, options.model ?? last?.model];
    assertListed(settings, wantedProfile, wantedModel);
    const current = isReview(role) ? await openCase(repo, { base: options.base }, 'keep') : undefined;
    if (current) findPlan(current.change, undefined);

    const blank = {
      id: null,
      role,
      armed,
      effort,
      answer: null,
      review: null,
      recorded: [],
      supports: null,
      profile: null,
      model: null,
      fallback: false,
    };
    const room = await measureHeadroom(settings, repo.root, wantedModel);
    const [first, second] = candidatesOf(settings, room, wantedProfile);
    if (!first) {
      const why = room.profiles
        .filter(({ name }) => (wantedProfile ?? name) === name)
        .map(({ name, reason }) => `${name}: ${reason}`);
      const message = `No profile has headroom. ${[...why, room.problem ?? []].flat().join('; ') || 'None is configured'}.`;
      const failure = { kind: 'no_headroom', message, next: 'git fable headroom' } as const;
      return {
        ...blank,
        ok: false,
        failure,
        cost_usd: null,
        duration_ms: 0,
        turns: null,
        permission_denials: [],
        warnings: [],
      };
    }

    const consultation = new Consultation(
      repo,
      settings,
      request,
      material,
      current ? await changeSections(current) : [],
      last,
    );
    const warnings: string[] = [];
    const headBefore = await repo.history.resolve('HEAD');
    const model = wantedModel ?? first.models[0] ?? '';
    let profile = first;
    let answer = await consultation.ask(profile, model);
    // Only a turn that can have changed nothing is tried again, once, and with the same model.
    if (answer.failure?.kind === 'rate_limited' && !armed && second?.models.includes(model)) {
      warnings.push(`The profile ${first.name} is rate limited, so ${second.name} was asked.`);
      profile = second;
      answer = await consultation.ask(profile, model);
    }
    if (!gitWrites && (await repo.history.resolve('HEAD')) !== headBefore)
      warnings.push('HEAD moved during the consultation, which was not allowed to commit: git reflog');

    const { failure, review } = answer;
    const [answering, preferred = ''] = [answer.model ?? model, profile.models[0]];
    // "opus" stands for whichever model has that in its name.
    const fallback =
      !failure &&
      (model !== preferred || !answering.toLowerCase().includes(preferred.toLowerCase().replace(/\[.*/, '')));
    if (fallback) warnings.unshift(`FALLBACK MODEL: this answer is from ${answering}, not ${preferred}.`);
    const reviewer = `${role} by ${answering}${fallback ? ', a FALLBACK model' : ''}`;
    const recorded =
      current && review && !failure ? await recordReview(current, review, reviewer, last === undefined) : [];
    const standing = current && review && supportsAll(review) ? await openObjections(current) : [];
    if (standing.length > 0)
      warnings.push(`This does not lift an earlier objection (${standing.join(', ')}): git fable check`);
    const who = failure?.kind === 'refused' ? `${answering} refused` : `${profile.name} (${answering}) failed`;
    return redactorFor(undefined).data({
      ...blank,
      ok: !failure,
      id: consultation.id,
      failure: failure
        ? {
            kind: failure.kind,
            message: `${who}: ${clip(failure.message, 1000)}`,
            next: nextAfter(failure.kind, profile, model),
          }
        : null,
      answer: failure ? null : (review?.summary ?? answer.text ?? JSON.stringify(answer.structured)),
      review: review ?? null,
      recorded,
      supports: review ? supportsAll(review) : null,
      profile: profile.name,
      model: answering,
      fallback,
      cost_usd: answer.costUsd ?? null,
      duration_ms: answer.durationMs,
      turns: answer.turns ?? null,
      permission_denials: answer.denials ?? [],
      warnings,
    });
  });
}

/** Each profile's usage and cooldown, and which would be picked. It starts no agent, and changes nothing. */
export async function headroom(options: Where & { model?: string | undefined } = {}): Promise<Headroom> {
  const repo = await Repo.find(cwdOf(options));
  await repo?.close();
  const settings = loadSettings(repo?.places.root);
  assertListed(settings, undefined, options.model);
  return redactorFor(undefined).data(await measureHeadroom(settings, repo?.places.root, options.model));
}
