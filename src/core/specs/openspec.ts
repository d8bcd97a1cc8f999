import { plainText, type Scenario, type Spec, withOwnMarks } from './scenario.js';

const SCENARIO = /^Scenario(?: [\w.]{1,10})?:\s*(.*)/i;
const REQUIREMENT = /^Requirement:\s*(.*)/i;

interface Section {
  lineNumber: number;
  level: number;
  title: string;
  lines: string[];
}

function sectionsOf(source: string): Section[] {
  const sections: Section[] = [];
  let fence: string | undefined;
  for (const [index, line] of source.split(/\r\n|\r|\n/).entries()) {
    const [, hashes, title = ''] = (fence ? null : /^ {0,3}(#{1,6})\s+(.*)/.exec(line)) ?? [];
    const mark = /^\s*(`{3,}|~{3,})/.exec(line)?.[1];
    if (mark) fence = fence === undefined ? mark : mark.startsWith(fence) ? undefined : fence;
    const above = sections.at(-1);
    const level = hashes?.length ?? 0;
    const isBelowScenario = above && (level > 4 || (SCENARIO.test(above.title) && level > above.level));
    const isDetail = isBelowScenario && !SCENARIO.test(title) && !REQUIREMENT.test(title);
    if (isDetail) above.lines.push(title);
    else if (hashes) sections.push({ lineNumber: index + 1, level, title: plainText(title), lines: [] });
    else sections.at(-1)?.lines.push(fence ? line : line.replace(/^\s*(?:[-*+]|\d+[.)])\s+|^\s*-{3,}\s*$/, ''));
  }
  return sections;
}

/**
 * Each scenario with the words of its requirement, or a requirement that has none. One that is removed or renamed promises
 * nothing. OpenSpec goes by a heading's level, so the words `Requirement:` and `Scenario:` may be absent or translated.
 */
export function readOpenSpec(source: string): Spec {
  const sections = sectionsOf(source);
  const scenarios: Scenario[] = [];
  const withdrawn: [number, number][] = [];
  let [isPromised, isInRequirements, requirement, words] = [true, false, '', ''];
  let bare: Scenario | undefined;
  for (const [at, { lineNumber, level, title, lines }] of sections.entries()) {
    const body = plainText(lines.join('\n'));
    const named = SCENARIO.exec(title)?.[1];
    const stated =
      REQUIREMENT.exec(title)?.[1] ?? (isInRequirements && level === 3 && named === undefined ? title : undefined);
    const heading = named ?? (level === 4 && requirement !== '' ? title : undefined);
    if (stated !== undefined) {
      [requirement, words] = [stated, body];
      const { text: name, ...marks } = withOwnMarks(stated);
      bare = { lineNumber, ...marks, text: `${name}: ${body}`, key: name };
      // A bare heading only groups the requirements below it.
      if (isPromised && (body !== '' || stated !== title)) scenarios.push(bare);
    } else if (heading !== undefined && isPromised) {
      if (scenarios.at(-1) === bare) scenarios.pop();
      const { text: name, ...marks } = withOwnMarks(heading);
      const text = `${name}: ${body} (${[requirement, words].filter(Boolean).join(': ')})`;
      scenarios.push({
        lineNumber,
        ...marks,
        text,
        key: `${requirement}\n${name}`,
        hints: [{ name, isImplied: true }],
      });
    } else if (level <= 2 && heading === undefined) {
      isPromised = !/^(?:REMOVED|RENAMED)\b/i.test(title);
      isInRequirements = /^(?:[A-Z]+ )?Requirements$/i.test(title);
      [requirement, words] = ['', ''];
    }
    if (!isPromised || title === 'Purpose')
      withdrawn.push([lineNumber, sections[at + 1]?.lineNumber ?? Number.POSITIVE_INFINITY]);
  }
  return { goal: sections.find(({ level }) => level === 1)?.title, scenarios, withdrawn };
}
