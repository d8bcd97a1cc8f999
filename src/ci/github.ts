import { appendFileSync, statSync } from 'node:fs';
import type { CheckRunView } from '../core/render/github-checks.js';
import { clip, clipBytes } from '../core/util/phrases.js';
import type { GitHub } from './environment.js';
import { type Answer, describeRefusal, type ForgeApi, isOk } from './http.js';

const LIMIT = {
  summaryBytes: 65_535,
  annotationsPerRequest: 50,
  /** Our own limit: a token has 1,000 requests an hour, and nobody reads more annotations than this. */
  annotations: 500,
  messageBytes: 64_000,
  titleCharacters: 255,
  descriptionCharacters: 140,
  /** GitHub can silently drop a step's summary that is just under its limit of 1 MiB. */
  stepSummaryBytes: 900_000,
};

export interface Posting {
  name: string;
  /** `none`: the token could do neither. */
  as: 'check-run' | 'status' | 'comment' | 'none';
  problem: string | null;
}

export const githubHeaders = ({ token }: GitHub): Record<string, string> => ({
  authorization: `Bearer ${token}`,
  accept: 'application/vnd.github+json',
  'x-github-api-version': '2022-11-28',
});

/** Posts results to one commit. Whatever goes wrong is reported, and never changes the verdict. */
export class GitHubClient {
  private takesCheckRuns = true;

  constructor(
    private readonly github: GitHub,
    private readonly commit: string,
    private readonly forge: ForgeApi,
  ) {}

  async post(view: CheckRunView): Promise<Posting> {
    const { name } = view;
    if (this.takesCheckRuns) {
      const { created, failed } = await this.postCheckRun(view);
      const problem = failed ? `some annotations are missing (${describeRefusal(failed)})` : null;
      if (created) return { name, as: 'check-run', problem };
      this.takesCheckRuns = failed?.status !== 403 && failed?.status !== 404;
    }
    // A status takes no character beyond three bytes of UTF-8.
    const description = clip(view.title.replace(/[\u{10000}-\u{10FFFF}]/gu, '?'), LIMIT.descriptionCharacters);
    const answer = await this.request('POST', `statuses/${this.commit}`, {
      state: view.conclusion,
      context: name,
      description,
      target_url: this.github.runUrl,
    });
    return isOk(answer)
      ? { name, as: 'status', problem: null }
      : { name, as: 'none', problem: describeRefusal(answer) };
  }

  private async postCheckRun({
    name,
    conclusion,
    title,
    summary,
    annotations,
  }: CheckRunView): Promise<{ created: boolean; failed?: Answer }> {
    const all = annotations.slice(0, LIMIT.annotations).map(({ path, line, title: heading, message, level }) => ({
      path,
      start_line: line,
      end_line: line,
      annotation_level: level ?? 'failure',
      title: clipBytes(heading, LIMIT.titleCharacters),
      message: clipBytes(message, LIMIT.messageBytes),
    }));
    const output = (from: number) => ({
      title: clipBytes(title, LIMIT.titleCharacters),
      summary: clipBytes(summary, LIMIT.summaryBytes),
      annotations: all.slice(from, from + LIMIT.annotationsPerRequest),
    });
    // The first request has the conclusion, so that it is posted even if the later ones fail.
    const fields = { name, head_sha: this.commit, status: 'completed', conclusion, details_url: this.github.runUrl };
    const created = await this.request('POST', 'check-runs', { ...fields, output: output(0) });
    if (!isOk(created)) return { created: false, failed: created };
    const { id } = Object(created.body);
    for (let from = LIMIT.annotationsPerRequest; from < all.length; from += LIMIT.annotationsPerRequest) {
      const updated = await this.request('PATCH', `check-runs/${Number(id)}`, { output: output(from) });
      if (updated.status !== 200) return { created: true, failed: updated };
    }
    return { created: true };
  }

  private request(method: 'POST' | 'PATCH', path: string, body: unknown): Promise<Answer> {
    const { api, repository } = this.github;
    // An update appends its annotations, so one that may have been applied is never sent again.
    const mayRepeat = method === 'POST';
    const url = `${api}/repos/${repository}/${path}`;
    return this.forge.request({ method, url, headers: githubHeaders(this.github), body, mayRepeat });
  }
}

export function appendStepSummary(file: string, markdown: string): void {
  const room = LIMIT.stepSummaryBytes - (statSync(file, { throwIfNoEntry: false })?.size ?? 0);
  if (room > 100) appendFileSync(file, `${clipBytes(markdown, room)}\n`);
}
