// Where each fault would need a build, one build holds them all, and a switch chooses one for each run.

import type { AnalysedPart } from '../../analysis/code-parts.js';
import type { TestResult } from '../../test-reports/report.js';
import type { TextEdit } from '../../toolchains/syntax/nodes.js';
import { isWithin } from '../../toolchains/syntax/nodes.js';
import type { Switched, Variant } from '../../toolchains/syntax/switches.js';
import { switched } from '../../toolchains/syntax/switches.js';
import { grammarParsingOf } from '../../toolchains/table.js';
import { groupBy, isPresent } from '../../util/collections.js';
import { digestOf } from '../../util/digest.js';
import type { Baseline } from '../baseline.js';
import type { FileText, Planning } from '../experiment.js';
import { run } from '../experiment.js';
import { notPassing } from '../outcomes.js';
import type { FaultyCode, Proof } from './proof.js';
import { withEdits } from './proof.js';

type Code = NonNullable<AnalysedPart['code']>;

export interface PlannedFault {
  code: Code;
  edits: readonly TextEdit[];
  /** Its edits outside its function only serve its probe. */
  hasProbe?: boolean;
}

/** A compiler reports its errors a few at a time. */
const MOST_BUILDS = 5;

const keyOfFault = ({ code, edits }: PlannedFault): string => digestOf([code.path, edits]);

/** The number of the probe in a part's faults. Files that are built together must not share one. */
export const probeNumberOf = ({ parts }: Proof, { path }: Pick<Code, 'path'>): number =>
  parts.findIndex((part) => part.path === path);

export class Switchboard {
  private edits: FileText[] = [];
  private readonly numbers = new Map<string, number>();
  private faults: readonly PlannedFault[] = [];

  /** It holds those of the faults that can have a switch and that build. `tests` must pass with every switch off. */
  static *of(
    proof: Proof,
    faults: readonly PlannedFault[],
    tests: readonly TestResult[],
    baseline: () => Planning<Baseline>,
  ): Planning<Switchboard> {
    const { suite } = proof;
    const board = new Switchboard();
    let open = faults.map((fault, at) => ({ ...fault, number: at + 1 }));
    for (let round = 0; round < MOST_BUILDS; round++) {
      const files = Array.from(groupBy(open, ({ code }) => code.path).values(), (own) =>
        switchedFile(proof, own),
      ).filter(isPresent);
      const held = new Set(files.flatMap(({ numbers }) => numbers));
      if (held.size < 2) break;
      const edits = files.map(({ path, encoding, text }) => ({ path, encoding, text }));
      const { command } = yield* baseline();
      const result = yield* run(suite, {
        code: 'target',
        tests: 'target',
        command,
        edits,
        label: 'with switches',
        isTrial: true,
      });
      if (notPassing(suite, result, tests).length === 0) {
        [board.edits, board.faults] = [edits, faults];
        for (const fault of open) if (held.has(fault.number)) board.numbers.set(keyOfFault(fault), fault.number);
        break;
      }
      const refused = new Set(
        result.refused.flatMap(({ path, errors }) =>
          errors.map(({ line }) => files.find((file) => file.path === path)?.variantAt(line)),
        ),
      );
      if (!open.some(({ number }) => refused.has(number))) break;
      open = open.filter(({ number }) => !refused.has(number));
    }
    return board;
  }

  holds(fault: PlannedFault): boolean {
    return this.numbers.size > 0 && this.numbers.has(keyOfFault(fault));
  }

  /** The same fault with no switch. */
  unswitched<T extends FaultyCode>(faulty: T): T {
    const fault = this.faults[(faulty.variant ?? 0) - 1];
    return fault ? { ...faulty, variant: undefined, edits: [withEdits(fault.code, fault.edits)] } : faulty;
  }

  /** The code with one fault, which is behind a switch if it can be. */
  codeWith(fault: PlannedFault): Pick<FaultyCode, 'edits' | 'variant'> {
    const variant = this.numbers.get(keyOfFault(fault));
    return variant ? { edits: this.edits, variant } : { edits: [withEdits(fault.code, fault.edits)] };
  }
}

export const canSwitch = ({ path, node }: Code): boolean =>
  node !== undefined && grammarParsingOf(path)?.functions?.alterations?.switching !== undefined;

function switchedFile(
  proof: Proof,
  faults: readonly (PlannedFault & { number: number })[],
): (Switched & FileText) | undefined {
  const variants = faults.flatMap(({ code, edits, hasProbe, number }): Variant[] => {
    const { node } = code;
    if (!node || !canSwitch(code)) return [];
    const isSupport = ([[start], text]: TextEdit): boolean =>
      hasProbe === true &&
      (!isWithin(start, [node[0], node[1] + 1]) || (start === code.text.length && text.startsWith('\n')));
    return [{ number, node, edits: edits.filter((edit) => !isSupport(edit)), support: edits.filter(isSupport) }];
  });
  const [{ code }] = faults as [PlannedFault & { number: number }];
  const first = probeNumberOf(proof, code);
  const mark = { folder: proof.suite.marks(), first, number: first };
  const made = variants.length > 0 ? switched(proof.suite.analysis.reader, code, variants, mark) : undefined;
  return made?.numbers.length ? { ...made, path: code.path, encoding: code.encoding } : undefined;
}
