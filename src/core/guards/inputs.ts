import type { GrammarFiles } from '../toolchains/syntax/reader.js';

/** A file that differs, with the ids of its two versions. */
export interface Edit {
  path: string;
  before: string | undefined;
  after: string | undefined;
}

/** The same with their texts. */
export interface TextEdit extends Edit {
  ids: Edit;
}

/** All that the guards may know of a change. */
export interface Sources {
  /** From the base to the target, outside `.fable/`. */
  edits: Edit[];
  hasBase: boolean;
  /** What each commit did by itself, oldest first, and last the uncommitted work. */
  steps(): Promise<{ commit: string | undefined; edits: Edit[] }[]>;
  /** Undefined for a file over the limit. */
  text(id: string): Promise<string | undefined>;
  /** The id of a file, changed or not. */
  idAt(side: 'before' | 'after', path: string): Promise<string | undefined>;
  grammar: GrammarFiles;
  /** Every file's id by path. */
  listing(side: 'before' | 'after'): Promise<Map<string, string>>;
}

/** A finding before it has its key. */
export interface Hit {
  rule: string;
  file: string;
  line: number;
  message: string;
  /** What an approval is bound to, beside the rule and the file. */
  identity: unknown;
  past?: boolean;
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
): AsyncGenerator<TextEdit> {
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

/** What cannot be examined is not known to be clean. */
export function unexamined({ path, after }: Edit): Hit {
  return { rule: 'UNREAD', file: path, line: 1, message: 'is too large to be examined', identity: after };
}
