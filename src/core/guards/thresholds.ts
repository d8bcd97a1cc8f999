import type { ReadEdit } from '../analysis/sources.js';
import { fileNameOf, lineFinder, uncommented, withoutCommonItems } from '../util/source-text.js';
import type { Hit } from './hit.js';

/** Files that set up a tool. In any other a number called `lines` or `threshold` is the program's own. */
export const TOOL_CONFIG =
  /(?:^|\/)(?<!(?:^|\/)src\/.*)(?!\.?eslint)(?:package\.json|\.?[\w.-]*(?:\.conf(?:ig)?|rc|\.workspace)(?:\.[\w.-]+)?|pyproject\.toml|setup\.cfg|(?:tox|\.?pytest)\.ini|noxfile\.py|\.?(?:codecov|tarpaulin|(?:test)?coverage|thresholds?|stryker|lighthouse|taprc)[\w.-]*\.(?:ya?ml|toml|json)|pom\.xml|build\.gradle(?:\.kts)?)$/;

const NAMES = [
  'branches|functions|lines|statements|break|minScore|thresholds?',
  '(?:cov[_-])?fail[_-]under(?:-[a-z]+)?',
  'check[_-]?coverage',
  'minimum|(?:mutation|coverage)Threshold|min(?:imum)?[_-]?coverage|threshold-(?:total|file|package)',
  'max-warnings|100(?=["\']?: *(?:true|false))',
].join('|');
const NUMBER = String.raw`-?\d+(?:\.\d+)?|true|false`;
const SETTING = String.raw`(?<![\w-])(?:--(?:test-coverage-|[\w.]*?))?(NAMES)\b(?:["']?[ \t]*[:=>][ \t]*|[ \t]+)["']?(${NUMBER})\b|--(check-coverage|100)\b`;
const GENERAL = new RegExp(SETTING.replace('NAMES', NAMES), 'gi');
/** The names that only these tools use. */
const SPECIAL: [RegExp, RegExp][] = [
  [/codecov/, new RegExp(SETTING.replace('NAMES', 'target|threshold'), 'gi')],
  [/testcoverage/, new RegExp(SETTING.replace('NAMES', 'file|package|total'), 'gi')],
];

interface Threshold {
  file: string;
  line: number;
  name: string;
  /** The key of the block that it is in. */
  block: string;
  value: number;
  shown: string;
}

function thresholdsOf(file: string, source: string | undefined): Threshold[] {
  const text = uncommented(file, source ?? '');
  const lineOf = lineFinder(text);
  const pattern = SPECIAL.find(([name]) => name.test(fileNameOf(file)))?.[1] ?? GENERAL;
  return [...text.matchAll(pattern)].flatMap(({ 0: all, 1: key, 2: shown = 'true', 3: flag, index }) => {
    const name = (key ?? flag ?? '')
      .toLowerCase()
      .replace(/[_-]/g, '')
      .replace(/^cov(?=fail)/, '');
    // `tail --lines 5` and `break 2` are no thresholds.
    const isProse = !all.startsWith('--') && !/[:=>]/.test(all);
    const isShell = /\b(?:head|tail|logs)\b[^\n|;&]*$/.test(text.slice(Math.max(0, index - 80), index));
    // Nor is the size above which a bundler compresses a file.
    if (isProse || isShell || (name === 'threshold' && Number(shown) > 100)) return [];
    const above = text.slice(Math.max(0, index - 300), index);
    const block = [...above.matchAll(/([^\s"'{,:]+)["']?:[ \t]*(?:\{|\r?\n)/g)].at(-1)?.[1] ?? '';
    const isCeiling = name === 'maxwarnings' || (name === 'threshold' && /codecov/.test(file));
    const amount = shown === 'true' ? 1 : shown === 'false' ? 0 : Number(shown);
    return [
      { file, line: lineOf(index), name, block, value: isCeiling ? -amount : amount, shown: `${key ?? flag} ${shown}` },
    ];
  });
}

/** A text without its thresholds, so that raising one changes nothing else. */
export function withoutThresholds(text: string): string {
  return text.replace(GENERAL, '');
}

/** R3: a threshold is lower than it was, or is gone. One that moved to another file is neither. */
export function thresholdHits(edits: readonly ReadEdit[]): Hit[] {
  const hits: Hit[] = [];
  const [gone, fresh]: [Threshold[], Threshold[]] = [[], []];
  /** Pairs what is left of the two lists by a key, and reports each pair whose value fell. */
  const pair = (was: Threshold[], now: Threshold[], keyOf: (one: Threshold) => string): [Threshold[], Threshold[]] => {
    const [left, right] = withoutCommonItems(was, now, (one) => `${keyOf(one)} ${one.value}`);
    const unpaired = left.filter((old) => {
      const at = right.findIndex((one) => keyOf(one) === keyOf(old));
      const [heir] = at < 0 ? [] : right.splice(at, 1);
      if (heir && heir.value < old.value) {
        const message = `a threshold was lowered from ${old.shown} to ${heir.shown}`;
        hits.push({
          rule: 'R3',
          file: heir.file,
          line: heir.line,
          message,
          identity: [old.block, old.name, old.value, heir.value],
        });
      }
      return !heir;
    });
    return [unpaired, right];
  };
  for (const { path, before, after } of edits) {
    const inBlock = pair(
      thresholdsOf(path, before),
      thresholdsOf(path, after),
      ({ block, name }) => `${block} ${name}`,
    );
    const [was, now] = pair(...inBlock, ({ name }) => name);
    gone.push(...was);
    fresh.push(...now);
  }
  const removed = pair(gone, fresh, ({ name }) => name)[0].filter(
    ({ value, name }) => value !== 0 || name === 'maxwarnings',
  );
  for (const { file, line, name, block, value, shown } of removed)
    hits.push({ rule: 'R3', file, line, message: `a threshold was removed: ${shown}`, identity: [block, name, value] });
  return hits;
}
