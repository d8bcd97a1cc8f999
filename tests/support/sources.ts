import { analyse, examine } from '../../src/core/guards/examine.js';
import { DEFAULT_POLICY } from '../../src/core/model/policy.js';
import { SourceReader } from '../../src/core/toolchains/syntax/reader.js';
import { sha256 } from '../../src/core/util/digest.js';

import { grammar } from './grammars.js';

export const readerFor = (...paths) => SourceReader.for(paths, grammar);

const RULES = { settings: {}, checks: [], tests: DEFAULT_POLICY.tests, plans: [] };

/** A change from one set of files to another, with no repository. `edits` are laid over `before`; null deletes. */
export function sourcesOf(before, edits) {
  const after = { ...before, ...edits };
  const texts = new Map();
  const idOf = (text) => texts.set(sha256(text), Buffer.from(text)) && sha256(text);
  const listing = (files) =>
    new Map(Object.entries(files).flatMap(([path, text]) => (text === null ? [] : [[path, idOf(text)]])));
  const sides = { before: listing(before), after: listing(after) };
  const changed = Object.keys(edits)
    .map((path) => ({ path, before: sides.before.get(path), after: sides.after.get(path) }))
    .filter((edit) => edit.before !== edit.after);
  return {
    edits: changed,
    hasBase: true,
    grammar,
    steps: async () => [{ commit: undefined, edits: changed }],
    bytes: async (id) => texts.get(id),
    text: async (id) => texts.get(id).toString(),
    filesWith: async (side, words) =>
      [...sides[side]].flatMap(([path, id]) => (words.some((word) => texts.get(id).includes(word)) ? [path] : [])),
    idAt: async (side, path) => sides[side].get(path),
    listing: async (side) => sides[side],
  };
}

export const findingsOf = (guard, before, edits, rules = {}) =>
  examine([guard], sourcesOf(before, edits), { ...RULES, ...rules });

export const analysisOf = (before, edits, policy = DEFAULT_POLICY) =>
  analyse(sourcesOf(before, edits), { policy, paths: Object.keys(edits), unusual: new Set() });

export const rulesOf = async (...args) => (await findingsOf(...args)).map(({ rule }) => rule);

/** Put together here, so that no scanner takes this file for a leak. */
export const TOKEN = ['ghp', 'R8x2Lq9Vt4Kp7Zm1Wn6Yb3Hc5Jd0Fs8Ga2Ue'].join('_');
