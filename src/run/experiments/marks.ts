// Reads what the probes of a run have written: which of them fired, and during which tests.

import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Case } from '../../change/case.js';
import { sourcesIn } from '../../change/source-files.js';
import type { Witness } from '../../core/experiments/experiment.js';
import { SWITCH_FILE } from '../../core/toolchains/syntax/functions.js';
import { memoised, once, unique } from '../../core/util/collections.js';
import { lineFinder } from '../../core/util/source-text.js';

const MOST_LINES = 5000;
const UNKNOWN: Witness = { name: '', file: undefined };

export class Marks {
  readonly folder = once(() => mkdtempSync(join(this.current.repo.scratch(), 'probes-')));
  /** The name of the innermost test around a line of a test file. */
  private readonly testFinderOf = memoised(async (path: string): Promise<(line: number) => string | undefined> => {
    const source = (await sourcesIn(this.current.repo.objects, this.current.change.target.tree, [path])).get(path);
    const lineOf = lineFinder(source?.text ?? '');
    const tests =
      source?.tests.map(({ name, span }) => ({ name, first: lineOf(span[0]), last: lineOf(span[1]) })) ?? [];
    return (line) => tests.findLast(({ first, last }) => first <= line && line <= last)?.name;
  });

  constructor(
    private readonly current: Case,
    private readonly isTestFile: (path: string) => boolean,
  ) {}

  withoutFolder(text: string | undefined): string | undefined {
    return text?.replaceAll(this.folder(), '');
  }

  /** Switches on one of the faults that some code holds, or none. */
  choose(variant: number | undefined): void {
    const path = join(this.folder(), SWITCH_FILE);
    rmSync(path, { recursive: true, force: true });
    if (variant !== undefined) writeFileSync(path, String(variant), { flag: 'wx' });
  }

  /** Empties the folder too. `files` are the paths of the workspace that the run had. */
  async take(files: ReadonlySet<string>): Promise<Map<number, Witness[]>> {
    const fileOf = memoised((place: string): string | undefined => {
      const parts = place.replaceAll('\\', '/').split('/');
      return parts.map((_, at) => parts.slice(at).join('/')).find((path) => files.has(path) && this.isTestFile(path));
    });
    const witnessOf = memoised(async (line: string): Promise<Witness> => {
      const [name = '', ...places] = line.split('\t');
      const file = places[0] ? fileOf(places[0]) : undefined;
      if (name || file) return { name, file };
      for (const place of places.toReversed()) {
        const [, path = '', number] = /^(.*):(\d+)$/.exec(place) ?? [];
        const caller = fileOf(path);
        const test = caller && (await this.testFinderOf(caller))(Number(number));
        if (test) return { name: test, file: caller };
      }
      return UNKNOWN;
    });
    const fired = new Map<number, Witness[]>();
    this.choose(undefined);
    for (const mark of readdirSync(this.folder(), { withFileTypes: true })) {
      const path = join(this.folder(), mark.name);
      const lines = mark.isFile() ? unique(readFileSync(path, 'utf8').split('\n').slice(0, -1)) : [];
      const witnesses = await Promise.all(lines.slice(0, MOST_LINES).map(witnessOf));
      fired.set(Number(mark.name), lines.length > MOST_LINES ? [...witnesses, UNKNOWN] : witnesses);
      rmSync(path, { recursive: true, force: true });
    }
    return fired;
  }
}
