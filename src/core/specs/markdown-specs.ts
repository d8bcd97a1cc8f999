import { type Item, outlineOf } from '../plan/outline.js';
import { plainText, type Scenario, type Spec, withOwnMarks } from './scenario.js';

/** A list item or a line of prose. */
interface Entry extends Item {
  text: string;
  isNumbered: boolean;
  isHeading: boolean;
  /** It has no blank line above it. */
  follows: boolean;
}

function textOf({ blocks }: Item): string {
  return blocks
    .map(({ code, text }) => (code ? `\n${text}\n` : plainText(text)))
    .join(' ')
    .trim();
}

function fromEntries(source: string, pick: (entries: Entry[]) => Scenario[]): Spec {
  const { title, items, unclosed } = outlineOf(source);
  const lines = source.split('\n');
  const entries = items.map((item) => {
    const [above = '', line = ''] = [lines[item.lineNumber - 2], lines[item.lineNumber - 1]];
    const [isNumbered, isHeading] = [/^\s*\d/.test(line), /^\s*#+\s/.test(line)];
    return { ...item, text: textOf(item), isNumbered, isHeading, follows: above.trim() !== '' };
  });
  return {
    goal: title && plainText(title).replace(/^Feature Specification: /i, ''),
    scenarios: pick(entries),
    problems: unclosed ? [unclosed] : [],
  };
}

const isListed = ({ indent }: Entry): boolean => indent !== undefined;
const GOES_ON = /^(?:THEN|AND|BUT)\b/i;

/** A sentence can run over several lines or items. This gives each entry the text of the whole sentence that it is in. */
function sentencesOf(
  entries: readonly Entry[],
  goesOn: (entry: Entry, sentence: readonly Entry[]) => boolean,
): Map<Entry, string> {
  const sentences: Entry[][] = [];
  for (const entry of entries) {
    const last = sentences.at(-1);
    if (last && last.length < 100 && !entry.isHeading && !last[0]?.isHeading && goesOn(entry, last)) last.push(entry);
    else sentences.push([entry]);
  }
  return new Map(
    sentences.flatMap((sentence) => {
      const whole = sentence.map(({ text }) => text).join(' ');
      return sentence.map((entry): [Entry, string] => [entry, whole]);
    }),
  );
}

/** Its id follows from one entry's words, and its hash from the whole sentence. */
function scenarioOf({ lineNumber, text }: Entry, slug: string, sentence = text): Scenario {
  const [own, whole] = [withOwnMarks(text), withOwnMarks(sentence)];
  return {
    lineNumber,
    id: own.id ?? whole.id,
    braces: own.braces ?? whole.braces,
    text: whole.text,
    key: `${slug} ${own.text}`,
  };
}

const SHALL = /\bSHALL\b/;
const CONDITION = /^(?:WHEN|IF|WHILE|WHERE|GIVEN)\b/;

/** In any language, a requirement's heading has its number. The result is that heading's place among the entry's. */
function requirementAt({ headings }: Entry): number {
  return headings.findIndex((heading, at) => /^\D{1,30}\d/.test(heading) || (at > 0 && /^\d/.test(heading)));
}

/** Each item of a requirement's criteria, and each sentence of it that says SHALL, with the user story above it. */
export function readKiro(source: string, slug: string): Spec {
  // Markdown does not read either of these as its writer meant it.
  const plain = source
    .replace(/^[*_]{0,2}Acceptance Criteria[*_:]{0,3}[ \t]*$/gim, '#### Acceptance Criteria')
    .replace(/^([ \t]{0,8})\d+(?:\.\d+)+[.)]?(?=[ \t])/gm, (_, indent) => `${indent}1.`);
  return fromEntries(plain, (entries) => {
    const requirementOf = (entry: Entry): string => entry.headings.slice(0, requirementAt(entry) + 1).join('\n');
    const withCriteria = new Set(entries.filter(({ inCriteria }) => inCriteria).map(requirementOf));
    const isInCriteria = (entry: Entry): boolean => {
      const at = requirementAt(entry);
      if (entry.inCriteria || at < 0 || withCriteria.has(requirementOf(entry))) return entry.inCriteria;
      return entry.isNumbered || CONDITION.test(entry.text) || entry.headings.length > at + 1;
    };
    const standsAlone = (entry: Entry): boolean => isListed(entry) && isInCriteria(entry) && !GOES_ON.test(entry.text);
    const isStory = (entry: Entry, at: number): boolean =>
      /^user story\b/i.test(entry.text) ||
      (!isListed(entry) &&
        !entry.isHeading &&
        !SHALL.test(entry.text) &&
        entries[at - 1]?.isHeading === true &&
        requirementAt(entry) === entry.headings.length - 1 &&
        /^[^:：]{1,30}[:：]/.test(entry.text));
    const stories = new Set(entries.filter(isStory));
    const sentences = sentencesOf(entries, (entry, sentence) => {
      const last = sentence.at(-1) ?? entry;
      if (standsAlone(entry) || stories.has(entry) || stories.has(last)) return false;
      if (GOES_ON.test(entry.text)) return true;
      const isWhole = sentence.some(({ text }) => SHALL.test(text));
      if (isWhole && (SHALL.test(entry.text) || CONDITION.test(entry.text))) return false;
      return (
        /[:：]$/.test(last.text) ||
        (!isWhole && CONDITION.test(sentence[0]?.text ?? '')) ||
        (entry.follows && !isListed(entry) && !isListed(last))
      );
    });

    let story = '';
    return entries.flatMap((entry): Scenario[] => {
      if (entry.isHeading && requirementAt(entry) === entry.headings.length - 1) story = '';
      if (stories.has(entry)) story = ` (${entry.text})`;
      const says = SHALL.test(entry.text);
      const isCriterion = isListed(entry)
        ? says || isInCriteria(entry)
        : says && (entry.inCriteria || requirementAt(entry) >= 0);
      if (!isCriterion) return [];
      const scenario = scenarioOf(entry, slug, sentences.get(entry));
      return [{ ...scenario, text: scenario.text + story }];
    });
  });
}

/** Each item under `Acceptance Scenarios`, each sentence that starts with Given, and each requirement `FR-001`. */
export function readSpecKit(source: string, slug: string): Spec {
  return fromEntries(source, (entries) => {
    const startsOne = ({ text }: Entry): boolean => /^(?:given\b|N?FR-\d)/i.test(text);
    const sentences = sentencesOf(entries, (entry, [first = entry]) => {
      const isStep = GOES_ON.test(entry.text) || /^when\b/i.test(entry.text);
      return startsOne(first) && !startsOne(entry) && (isStep || (entry.follows && !isListed(first)));
    });
    let isInScenarios = false;
    return entries.flatMap((entry): Scenario[] => {
      const { text, headings, isNumbered } = entry;
      if (!isListed(entry)) isInScenarios = /^acceptance scenarios\b/i.test(text);
      const scenario = scenarioOf(entry, slug, sentences.get(entry));
      const [, kind, requirement] = /^(N?FR)-0*(\d\w*(?:\.\d+)*)/.exec(text) ?? [];
      if (requirement && (isListed(entry) || /^\S+\s*[:：]/.test(text)))
        return [{ ...scenario, key: `${slug} ${kind}-${requirement}` }];
      // In any language, a story's heading has its priority, and its scenarios are numbered.
      const isOfStory = isNumbered && headings.some((heading) => /\bP\d\b/.test(heading));
      const isScenario = isListed(entry)
        ? isInScenarios || isOfStory || /^given\b/i.test(text)
        : /^given\b.*\bthen\b/is.test(scenario.text) && startsOne(entry);
      return isScenario ? [scenario] : [];
    });
  });
}
