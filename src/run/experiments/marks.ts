// Reads what the probes of a run have written: which of them fired, and during which tests.

import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Case } from '../../change/case.js';
import { sourcesIn } from '../../change/source-files.js';
import type { Witness } from '../../core/experiments/experiment.js';
import { isPresent, memoised, once, unique } from '../../core/util/collections.js';
import { lineFinder } from '../../core/util/source-text.js';

const MOST_LINES = 500;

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

  /** Empties the folder too. `files` are the paths of the workspace that the run had. */
  async take(files: ReadonlySet<string>): Promise<Map<number, Witness[]>> {
    const fileOf = memoised((place: string): string | undefined => {
      const parts = place.replaceAll('\\', '/').split('/');
      return parts.map((_, at) => parts.slice(at).join('/')).find((path) => files.has(path) && this.isTestFile(path));
    });
    const witnessOf = memoised(async (line: string): Promise<Witness | undefined> => {
      const [name = '', ...places] = line.split('\t');
      if (name) return { name, file: places[0] ? fileOf(places[0]) : undefined };
      for (const place of places.toReversed()) {
        const [, path = '', number] = /^(.*):(\d+)$/.exec(place) ?? [];
        const file = fileOf(path);
        const test = file && (await this.testFinderOf(file))(Number(number));
        if (test) return { name: test, file };
      }
      return undefined;
    });
    const fired = new Map<number, Witness[]>();
    for (const mark of readdirSync(this.folder(), { withFileTypes: true })) {
      const path = join(this.folder(), mark.name);
      const lines = mark.isFile() ? unique(readFileSync(path, 'utf8').split('\n')).slice(0, MOST_LINES) : [];
      fired.set(Number(mark.name), (await Promise.all(lines.map(witnessOf))).filter(isPresent));
      rmSync(path, { recursive: true, force: true });
    }
    return fired;
  }
}
