import type { GrammarFiles } from '../toolchains/syntax/grammar.js';
import type { ExactEncoding } from '../util/text.js';
import { exactEncoding } from '../util/text.js';

/** A file that differs, with the ids of its two versions. */
export interface Edit {
  path: string;
  before: string | undefined;
  after: string | undefined;
}

/** The same with their texts. */
export interface ReadEdit extends Edit {
  ids: Edit;
}

/** All that the analysis and the guards may know of a change. */
export interface Sources {
  /** From the base to the target, outside `.fable/`. */
  edits: Edit[];
  hasBase: boolean;
  /** What each commit did by itself, oldest first, and last the uncommitted work. */
  steps(): Promise<{ commit: string | undefined; edits: Edit[] }[]>;
  /** Both are undefined for a file over the limit. The text is for reading only, because it can lose bytes. */
  bytes(id: string): Promise<Buffer | undefined>;
  text(id: string): Promise<string | undefined>;
  /** The files that hold one of some words. */
  filesWith(side: 'before' | 'after', words: readonly string[]): Promise<string[]>;
  /** The id of a file, changed or not. */
  idAt(side: 'before' | 'after', path: string): Promise<string | undefined>;
  grammar: GrammarFiles;
  /** Every file's id by path. */
  listing(side: 'before' | 'after'): Promise<Map<string, string>>;
}

/** The text of a file, changed or not. Undefined if that side lacks it, or it is over the limit. */
export async function textOfFile(
  sources: Sources,
  side: 'before' | 'after',
  path: string,
): Promise<string | undefined> {
  const id = await sources.idAt(side, path);
  return id ? sources.text(id) : undefined;
}

const BATCH = 200;
const MEDIA =
  /\.(?:png|jpe?g|gif|webp|avif|heic|ico|icns|bmp|tiff?|psd|mp[34]|m4[av]|mov|webm|mkv|ogg|wav|flac|pdf|woff2?|[ot]tf|eot|zip|t?gz|bz2|xz|zst|7z|jar|war|wasm|so|dll|dylib|exe|class|pyc|parquet|onnx|safetensors)$/i;

export function isMedia(path: string): boolean {
  return MEDIA.test(path);
}

/** Reads edits a batch at a time, so that only the texts that the caller keeps are held. */
export async function* withTexts(
  sources: Sources,
  edits: readonly Edit[],
  tooLarge: Edit[] = [],
): AsyncGenerator<ReadEdit> {
  const read = (id: string | undefined): Promise<string | undefined> | undefined => (id ? sources.text(id) : undefined);
  const readBatch = (at: number): Promise<(string | undefined)[]> =>
    Promise.all(edits.slice(at, at + BATCH).flatMap(({ before, after }) => [read(before), read(after)]));
  for (let [at, next] = [0, readBatch(0)]; at < edits.length; at += BATCH) {
    const [batch, texts] = [edits.slice(at, at + BATCH), await next];
    // git reads the next batch while this one is examined. Its failure is met at the next await, if there is one.
    next = readBatch(at + BATCH);
    next.catch(() => {});
    for (const [index, ids] of batch.entries()) {
      const [before, after] = [texts[2 * index], texts[2 * index + 1]];
      if (ids.after && after === undefined) tooLarge.push(ids);
      else yield { path: ids.path, before, after, ids };
    }
  }
}

/** Both versions of a file as text from which their bytes can be made again. */
export interface ExactEdit extends Edit {
  encoding: ExactEncoding;
  /** It is too large, or no text. The ids of its versions stand for their texts. */
  isUnread?: boolean;
}

/** Undefined if a version is over the limit. */
export async function exactEdit(sources: Sources, { path, ...ids }: Edit): Promise<ExactEdit | undefined> {
  const [before, after] = await Promise.all([ids.before, ids.after].map((id) => (id ? sources.bytes(id) : undefined)));
  if ((ids.before && !before) || (ids.after && !after)) return undefined;
  const encoding = exactEncoding(before, after);
  return { path, before: before?.toString(encoding), after: after?.toString(encoding), encoding };
}
