import { inRepo } from '../../change/session.js';
import { badInput, FableError } from '../../core/model/errors.js';
import { type RecordView, viewOf } from '../../core/model/record-view.js';
import { clip } from '../../core/util/phrases.js';
import { assertNotConsulted } from '../../process/consulted.js';
import type { Where } from '../../process/paths.js';
import { Recorder } from '../../store/recorder.js';
import { Store } from '../../store/store.js';

/** Signs records that are stored already, such as an approval that somebody else wrote. */
export async function signRecords(options: Where & { ids: readonly string[] }): Promise<RecordView[]> {
  assertNotConsulted('sign');
  return inRepo(options, async (repo) => {
    const store = await Store.open(repo.objects);
    const views: RecordView[] = [];
    for (const id of options.ids) {
      const name = await store.recordNamed(id);
      const { records: [stored] = [], damage = [] } = name ? await store.loadNamed(name) : {};
      if (!stored) throw badInput(`"${clip(id, 60)}" does not name one record of this clone.`, 'git fable fetch');
      const view = viewOf(stored, damage);
      if (view.problems.length > 0)
        throw new FableError('store', `${id} is damaged: ${view.problems.join('; ')}.`, 'git fable fsck');
      const source = view.run?.reused_from;
      if (source)
        throw badInput(`${id} only repeats ${source}, and is never signed in its place.`, `git fable sign ${source}`);
      views.push(view);
    }
    const recorder = await Recorder.open(repo, store, undefined, { sign: true });
    await recorder.append(await recorder.signatures(views.map(({ name }) => name)));
    return views;
  });
}
