// The parts whose behaviour is compared, the probes that show a call getting to them, and the calls that tests make.

import type { AnalysedPart } from '../../analysis/code-parts.js';
import { REDACTED } from '../../secrets/redactor.js';
import { codeIn, isWithin, namesIn, nodesOf, spanOf } from '../../toolchains/syntax/nodes.js';
import { withProbes } from '../../toolchains/syntax/probes.js';
import { withSyntax } from '../../toolchains/syntax/sites.js';
import type { Value } from '../../toolchains/syntax/values.js';
import { isCall, valueFrom } from '../../toolchains/syntax/values.js';
import { groupBy, interleaved, unique } from '../../util/collections.js';
import { jsonIfAny } from '../../util/text.js';
import type { FileText, Suite } from '../experiment.js';
import { entryOf } from './usage.js';

/** Whether it has an old version that a call can reach. */
export const isComparable = ({ change, code, isCode }: AnalysedPart): boolean =>
  change === 'edited' && isCode && code !== undefined;

type Code = NonNullable<AnalysedPart['code']>;

export interface Probed {
  edits: FileText[];
  /** By a probe's number. */
  owners: AnalysedPart[];
}

/** The names that the changed statements outside functions declare. Undefined for one that does something else. */
function declaredIn({ analysis }: Suite, code: Code): (string | undefined)[] {
  return (
    withSyntax(analysis.reader, code, (root, { declared, linksOf }) =>
      codeIn(root)
        .filter((node) => code.offsets.some((offset) => isWithin(offset, spanOf(node))) && !linksOf(node))
        .map((node) => declared?.(node)?.name),
    ) ?? []
  );
}

/** Whether it is code outside functions that does nothing but declare new names. */
export const onlyAddsNames = (suite: Suite, { code, addedNames }: AnalysedPart): boolean =>
  code !== undefined && !code.node && declaredIn(suite, code).every((name) => name && addedNames?.includes(name));

/** Code outside functions runs when it is loaded. A call gets to it through the functions of its file that name it. */
export function readersOf(suite: Suite, code: Code): Code[] {
  const names = new Set(declaredIn(suite, code));
  const spans = withSyntax(suite.analysis.reader, code, (root, { types, nameOf }) =>
    nodesOf(root, ...types)
      .filter((node) => node.isNamed && nameOf(node) && namesIn(node.text).some((name) => names.has(name)))
      .map(spanOf),
  );
  return (spans ?? []).map((node) => ({ ...code, node, offsets: [] }));
}

export function probedInMemory(suite: Suite, parts: readonly AnalysedPart[]): Probed {
  const codes = parts.flatMap((part) =>
    (part.code?.node ? [part.code] : part.code ? readersOf(suite, part.code) : []).map((code) => ({ ...code, part })),
  );
  const probed: Probed = { edits: [], owners: [] };
  for (const own of groupBy(codes, ({ path }) => path).values()) {
    const [file] = own as [(typeof own)[number]];
    const { text, probes } = withProbes(suite.analysis.reader, file, own, {
      folder: '',
      first: probed.owners.length,
      isInMemory: true,
    });
    probed.edits.push({ path: file.path, encoding: file.encoding, text });
    for (const { code } of probes) probed.owners.push(code.part);
  }
  return probed;
}

export interface RecordedCalls {
  path: string;
  calls: Value[];
  hits: Set<number>;
  /** The same for each entry. */
  hitsOf: Map<string, number[]>;
}

/** So many of a function's calls are varied, each path through it in turn. */
const MOST_OF_ENTRY = 200;
const MOST_ENTRIES = 12;

/** By test file. A call that held a secret, or a path of this machine, is left out. */
export function recordedIn(
  reply: string,
  isWanted: (call: Value, hits: readonly number[]) => boolean,
): RecordedCalls[] {
  const lines = reply
    .split('\n')
    .filter((line) => line.includes('\t') && !line.includes(REDACTED) && !/\[(?:repo|home)\]|\/git-fable-/.test(line));
  const all = Array.from(
    groupBy(lines, (line) => line.slice(line.indexOf('\t'))),
    ([json, same]) => {
      const [path, call] = [jsonIfAny(json)].flat();
      return {
        json,
        path: String(path),
        call: valueFrom(call),
        hits: same.map((line) => Number.parseInt(line, 10)).sort(),
      };
    },
  );
  const wanted = all
    .filter(({ call, hits }) => isCall(call) && isWanted(call, hits))
    .sort((a, b) => a.json.length - b.json.length || (a.json < b.json ? -1 : 1));
  return Array.from(
    groupBy(wanted, ({ path }) => path),
    ([path, own]) => {
      const reachOf = (same: typeof own): number => new Set(same.flatMap(({ hits }) => hits)).size;
      const entries = [...groupBy(own, ({ call }) => entryOf(call)).values()].sort(
        (a, b) => reachOf(b) - reachOf(a) || b.length - a.length,
      );
      const kept = entries
        .slice(0, MOST_ENTRIES)
        .flatMap((same) =>
          interleaved([...groupBy(same, ({ hits }) => String(hits)).values()]).slice(0, MOST_OF_ENTRY),
        );
      return {
        path,
        calls: kept.map(({ call }) => call),
        hits: new Set(kept.flatMap(({ hits }) => hits)),
        hitsOf: new Map(
          entries.map((same) => [entryOf(same[0]?.call as Value), unique(same.flatMap(({ hits }) => hits))]),
        ),
      };
    },
  );
}
