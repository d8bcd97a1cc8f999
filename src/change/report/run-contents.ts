import type { Mention } from '../../core/gate/index.js';
import { failingKeys } from '../../core/model/criterion-tests.js';
import { idOf } from '../../core/model/record-ids.js';
import { mainArtifact } from '../../core/model/record-view.js';
import type { ArtifactRef, RunRecord, Stored } from '../../core/model/records.js';
import type { CriterionDetail, Media } from '../../core/render/page/input.js';
import { programOutput } from '../../core/render/plain-text.js';
import { failuresListedIn } from '../../core/test-reports/failure-listing.js';
import { withoutGoEvents } from '../../core/test-reports/formats/go.js';
import { readReports } from '../../core/test-reports/read.js';
import { failureText, hasFailed, titleOf } from '../../core/test-reports/report.js';
import { isPresent, memo } from '../../core/util/collections.js';
import { MIB } from '../../core/util/limits.js';
import { decodeLoosely } from '../../core/util/text.js';
import type { Repo } from '../../git/repo.js';
import type { Store } from '../../store/store.js';
import { diffOf } from '../diff-text.js';

/** What a page holds at most, so that a browser opens it at once. The store has the rest. */
export const BUDGET = {
  mediaBytes: 48 * MIB,
  outputCharacters: 4 * MIB,
  perOutput: 40_000,
  perFailure: 3000,
  failuresPerCriterion: 3,
};
export const SHOWN_TYPES = /^(?:image\/(?:png|jpeg|gif|webp|avif|bmp|svg\+xml)|video\/(?:webm|mp4))$/;

function ending(text: string, most: number): string {
  return text.length > most ? `[…]\n${text.slice(-most).replace(/^.*\n/, '')}` : text;
}

/** Reads what runs printed and captured, rehashed and within the budget of one page. */
export class Contents {
  private mediaBytes = 0;
  private readonly messages = new Map<Stored<RunRecord>, Promise<Map<string, string>>>();

  constructor(
    private readonly repo: Repo,
    private readonly store: Store,
  ) {}

  async output({ record }: Pick<Stored<RunRecord>, 'record'>): Promise<string> {
    const ref = [mainArtifact(record.artifacts), ...record.artifacts].find(
      (one) => one?.role === 'output' || (one?.role === 'file' && one.mime.startsWith('text/')),
    );
    const bytes = ref ? await this.store.artifacts.bytes(ref) : await diffOf(this.repo, record);
    return bytes ? programOutput(ending(withoutGoEvents(decodeLoosely(bytes)), BUDGET.perOutput)).trimEnd() : '';
  }

  async media(run: Stored<RunRecord> | undefined, matches: (ref: ArtifactRef) => boolean): Promise<Media[]> {
    const items: Media[] = [];
    for (const ref of run?.record.artifacts.filter(matches) ?? []) {
      const fits = SHOWN_TYPES.test(ref.mime) && this.mediaBytes + ref.size <= BUDGET.mediaBytes;
      this.mediaBytes += fits ? ref.size : 0;
      const base64 = fits ? (await this.store.artifacts.bytes(ref))?.toString('base64') : undefined;
      const name = run?.details.files?.[ref.sha256] ?? run?.details.fileName ?? ref.role;
      items.push({ run: run ? idOf(run) : '', name, mime: ref.mime, sha256: ref.sha256, base64 });
    }
    return items;
  }

  /** What the failed tests of a run said, by title. A runner that writes a report may print none of it. */
  messagesOf(run: Stored<RunRecord>): Promise<Map<string, string>> {
    const read = async (): Promise<Map<string, string>> => {
      const reports = run.record.artifacts.filter(({ role }) => role === 'report');
      const refs = reports.length > 0 ? reports : run.record.artifacts.filter(({ role }) => role === 'output');
      const files = await Promise.all(
        refs.map(async (ref) => ({
          name: ref.sha256,
          bytes: (await this.store.artifacts.bytes(ref)) ?? Buffer.alloc(0),
        })),
      );
      const listed = failuresListedIn(files[0]?.bytes.toString() ?? '');
      if (listed.size > 0)
        return new Map(Array.from(listed, ([title, text]) => [title, programOutput(text).slice(0, BUDGET.perFailure)]));
      const failed = readReports(files).reports.flatMap(({ tests }) =>
        tests.filter((test) => hasFailed(test) && test.message?.trim()),
      );
      return new Map(
        failed.map((test) => [titleOf(test), programOutput(failureText(test)).slice(0, BUDGET.perFailure)]),
      );
    };
    return memo(this.messages, run, read);
  }

  async failuresOf({ run, entry: { tests } }: Mention<Stored<RunRecord>>): Promise<CriterionDetail['failures']> {
    const common = { run: idOf(run), isAtBase: run.record.red === true || run.record.outcome === 'reproduced' };
    const titles = (tests ? failingKeys(tests) : []).map((key) => run.details.tests?.[key]).filter(isPresent);
    const messages = titles.length > 0 ? await this.messagesOf(run) : undefined;
    const own = titles.flatMap((title) =>
      messages?.has(title) ? [{ ...common, title, text: messages.get(title) ?? '' }] : [],
    );
    const hasFailure =
      titles.length > 0 ||
      tests?.loadFailure ||
      (['failed', 'reproduced', 'not-started'].includes(run.record.outcome) &&
        (!tests || run.record.check?.cause === 'ending'));
    const text = own.length === 0 && hasFailure ? ending(await this.output(run), BUDGET.perFailure) : '';
    return text ? [{ ...common, title: 'The end of its output', text }] : own.slice(0, BUDGET.failuresPerCriterion);
  }
}
