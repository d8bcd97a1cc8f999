import { diffOf } from '../../change/diff-text.js';
import { inRepo } from '../../change/session.js';
import { badInput, FableError } from '../../core/model/errors.js';
import { idOf } from '../../core/model/record-ids.js';
import { mainArtifact, type RecordView, viewOf } from '../../core/model/record-view.js';
import { describeDamage, ofKind, type Stored } from '../../core/model/records.js';
import { parseAddress } from '../../core/plan/ids.js';
import { clip } from '../../core/util/phrases.js';
import { openIsomorphicReader } from '../../git/isomorphic-reader.js';
import { Objects } from '../../git/objects.js';
import type { Repo } from '../../git/repo.js';
import { cwdOf, type Where } from '../../process/paths.js';
import { writeOutput } from '../../process/write-file.js';
import { FOLDERS } from '../../store/layout.js';
import { Store } from '../../store/store.js';

export interface ShowOptions extends Where {
  /** Such as `EV-3fa9c01b22`. */
  id: string;
  /** The artifact to read, by role or by the start of its SHA-256. Default: the file, else the output. */
  artifact?: string | undefined;
  /** `isomorphic-git` needs no git program; `cwd` must then be the repository's root. */
  reader?: 'native' | 'isomorphic-git' | undefined;
}

export interface Shown {
  record: RecordView;
  /** Undefined if the record has no such artifact, or if it is damaged. */
  artifact: { role: string; mime: string; bytes: Uint8Array } | undefined;
  /** Some of its artifacts are in an archive that this clone has not fetched. */
  isArchived: boolean;
}

async function stateOfBlocker(store: Store, name: string, plan: string): Promise<string> {
  const { records } = await store.load([FOLDERS.plan(plan)]);
  const resolution = ofKind(records, 'resolution').find(({ record }) => record.blocker === name);
  return resolution ? `resolved (${idOf(resolution)})` : 'open';
}

async function awaitsArchive({ artifacts }: Store, { record, artifactProblems }: Stored): Promise<boolean> {
  if (artifactProblems.length === 0) return false;
  const purges = await artifacts.purged();
  return !(await artifacts.hasAll(record.artifacts.filter(({ sha256 }) => purges.get(sha256)?.archive)));
}

async function showFrom(objects: Objects, { id, artifact: asked }: ShowOptions, repo?: Repo): Promise<Shown> {
  const store = await Store.open(objects, undefined, { withArchives: true });
  const name = await store.recordNamed(id);
  if (!name) {
    const address = parseAddress(id);
    throw badInput(
      `There is no record "${clip(id, 60)}" in this clone.`,
      address ? `git fable log ${address.id}` : "git fable log (or, for another clone's: git fable fetch)",
    );
  }
  const {
    records: [stored],
    damage,
  } = await store.loadNamed(name);
  if (!stored)
    throw new FableError(
      'store',
      `The record ${id} is tampered with: it ${damage.map(describeDamage).join('; ')}.`,
      'git fable fetch',
    );

  const { artifacts } = stored.record;
  const view = viewOf(stored, damage);
  const isArchived = await awaitsArchive(store, stored);
  if (stored.record.kind === 'run' && stored.record.diffFrom && (asked ?? 'output') === 'output') {
    const bytes = repo && (await diffOf(repo, stored.record));
    return { record: view, isArchived, artifact: bytes && { role: 'output', mime: 'text/plain', bytes } };
  }
  const ref =
    asked === undefined
      ? mainArtifact(artifacts)
      : artifacts.find(({ role, sha256 }) => role === asked || (asked.length >= 4 && sha256.startsWith(asked)));
  if (asked !== undefined && !ref)
    throw badInput(
      `${id} has no artifact "${clip(asked, 60)}".`,
      `give --artifact one of: ${artifacts.map(({ role }) => role).join(', ')}`,
    );
  const bytes = ref && (await store.artifacts.bytes(ref));
  const record =
    stored.record.kind === 'blocker'
      ? { ...view, explanation: await stateOfBlocker(store, name, stored.record.plan) }
      : view;
  return { record, isArchived, artifact: ref && bytes && { role: ref.role, mime: ref.mime, bytes } };
}

/** One record, with every copy and artifact of it rehashed. */
export async function show(options: ShowOptions): Promise<Shown> {
  if (options.reader === 'isomorphic-git')
    return showFrom(new Objects(await openIsomorphicReader(cwdOf(options))), options);
  return inRepo(options, (repo) => showFrom(repo.objects, options, repo));
}

export function saveArtifact(path: string, bytes: Uint8Array): Promise<void> {
  return inRepo({}, async (repo) => writeOutput(repo.places.root, path, bytes));
}
