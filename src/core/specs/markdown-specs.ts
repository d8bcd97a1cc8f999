import { type Item, outlineOf } from '../plan/outline.js';
import { plainText, type Scenario, type Spec, withOwnMarks } from './scenario.js';

function textOf({ blocks }: Item): string {
  return blocks
    .map(({ code, text }) => (code ? `\n${text}\n` : plainText(text)))
    .join(' ')
    .trim();
}

function fromList(source: string, pick: (items: Item[]) => Scenario[]): Spec {
  const { title, items, unclosed } = outlineOf(source);
  const problems = unclosed
    ? [{ lineNumber: unclosed.lineNumber, message: `this ${unclosed.what} is never closed` }]
    : [];
  return { goal: title && plainText(title).replace(/^Feature Specification: /i, ''), scenarios: pick(items), problems };
}

const scenarioOf = (item: Item): Scenario => ({ lineNumber: item.lineNumber, ...withOwnMarks(textOf(item)) });

/** Each item under `Acceptance Criteria`, and any other that says SHALL, with the user story above it. */
export function readKiro(source: string, slug: string): Spec {
  // Markdown does not read either of these as its writer meant it.
  const plain = source
    .replace(/^[*_]{0,2}Acceptance Criteria[*_:]{0,3}[ \t]*$/gim, '#### Acceptance Criteria')
    .replace(/^([ \t]{0,8})\d+(?:\.\d+)+[.)]?(?=[ \t])/gm, '$1-');
  return fromList(plain, (items) => {
    let story = '';
    return items.flatMap((item): Scenario[] => {
      const text = textOf(item);
      if (/^user story\b/i.test(text)) story = ` (${text})`;
      const isCriterion =
        item.indent === undefined
          ? item.inCriteria && /\bSHALL\b/.test(text)
          : item.inCriteria || /\bSHALL\b/.test(text);
      const scenario = scenarioOf(item);
      return isCriterion ? [{ ...scenario, key: `${slug} ${scenario.text}`, text: scenario.text + story }] : [];
    });
  });
}

/** Each item under `Acceptance Scenarios`, any other that starts with Given, and each requirement `FR-001`. */
export function readSpecKit(source: string, slug: string): Spec {
  return fromList(source, (items) => {
    let isInScenarios = false;
    return items.flatMap((item): Scenario[] => {
      const text = textOf(item);
      if (item.indent === undefined) isInScenarios = /^acceptance scenarios\b/i.test(text);
      if (item.indent === undefined) return [];
      const requirement = /^FR-0*(\d\w*(?:\.\d+)*)/.exec(text)?.[1];
      if (requirement) return [{ ...scenarioOf(item), key: `${slug} FR-${requirement}` }];
      const scenario = scenarioOf(item);
      return isInScenarios || /^given\b/i.test(text) ? [{ ...scenario, key: `${slug} ${scenario.text}` }] : [];
    });
  });
}

const SCENARIO = /^Scenario(?: [\w.]{1,10})?:\s*(.*)/i;

interface Section {
  lineNumber: number;
  level: number;
  title: string;
  rows: string[];
}

function sectionsOf(source: string): Section[] {
  const sections: Section[] = [];
  let fence: string | undefined;
  for (const [index, row] of source.split(/\r\n|\r|\n/).entries()) {
    const [, hashes, title = ''] = (fence ? null : /^(#{1,6})\s+(.*)/.exec(row)) ?? [];
    const mark = /^\s*(`{3,}|~{3,})/.exec(row)?.[1];
    if (mark) fence = fence === undefined ? mark : mark.startsWith(fence) ? undefined : fence;
    const above = sections.at(-1);
    const isDetail =
      above && SCENARIO.test(above.title) && (hashes?.length ?? 0) > above.level && !SCENARIO.test(title);
    if (isDetail) above.rows.push(title);
    else if (hashes) sections.push({ lineNumber: index + 1, level: hashes.length, title: plainText(title), rows: [] });
    else sections.at(-1)?.rows.push(fence ? row : row.replace(/^\s*(?:[-*+]|\d+[.)])\s+|^\s*-{3,}\s*$/, ''));
  }
  return sections;
}

/** Each `Scenario:` with the words of its requirement, or a requirement that has none. One that is removed or renamed promises nothing. */
export function readOpenSpec(source: string): Spec {
  const sections = sectionsOf(source);
  const scenarios: Scenario[] = [];
  let [isPromised, requirement, words] = [true, '', ''];
  let bare: Scenario | undefined;
  for (const { lineNumber, level, title, rows } of sections) {
    const body = plainText(rows.join('\n'));
    const [stated, heading] = [/^Requirement:\s*(.*)/i.exec(title)?.[1], SCENARIO.exec(title)?.[1]];
    if (stated !== undefined) {
      [requirement, words] = [stated, body];
      const { text: name, ...marks } = withOwnMarks(stated);
      bare = { lineNumber, ...marks, text: `${name}: ${body}`, key: name };
      if (isPromised) scenarios.push(bare);
    } else if (heading !== undefined && isPromised) {
      if (scenarios.at(-1) === bare) scenarios.pop();
      const { text: name, ...marks } = withOwnMarks(heading);
      const text = `${name}: ${body} (${[requirement, words].filter(Boolean).join(': ')})`;
      scenarios.push({ lineNumber, ...marks, text, key: `${requirement}\n${name}`, hint: { name, isImplied: true } });
    } else if (level <= 2 && heading === undefined) isPromised = !/^(?:REMOVED|RENAMED)\b/i.test(title);
  }
  return { goal: sections.find(({ level }) => level === 1)?.title, scenarios };
}
