import type { Edit, ReadEdit, Sources } from '../analysis/sources.js';
import { isMedia, textOfFile, withTexts } from '../analysis/sources.js';
import { DOCUMENT, FOREIGN, TestPaths } from '../analysis/test-paths.js';
import type { GuardRules } from '../model/guard-rules.js';
import { globMatcher } from '../util/globs.js';
import { shortOid } from '../util/phrases.js';
import { changedLines, countUpTo, lineFinder, type SourceLine } from '../util/source-text.js';
import type { Hit } from './hit.js';
import { unexamined } from './hit.js';
import { type Candidate, candidatesIn, isPlaceholder, looksMadeUp } from './secret-patterns.js';

/** The added lines of many files are scanned as one text: each call of the scanner has a cost of its own. */
const SCAN_CHARACTERS = 2_000_000;
const EXAMPLE_FILE = /[._-](?:example|sample|template|dist)(?:\.\w+)?$|(?:^|\/)(?:docs?|examples?)\//i;

interface Addition {
  edit: ReadEdit;
  lines: SourceLine[];
}

async function scan(additions: readonly Addition[]): Promise<(Candidate & { edit: ReadEdit; line: number })[]> {
  const texts = additions.map(({ lines }) => `${lines.map(({ text }) => text).join('\n')}\n\0\n`);
  const starts: number[] = [];
  texts.reduce((offset, text) => starts.push(offset) && offset + text.length, 0);
  const whole = texts.join('');
  const lineOf = lineFinder(whole);
  return (await candidatesIn(whole)).flatMap((candidate) => {
    const index = countUpTo(starts, candidate.start) - 1;
    const addition = additions[index];
    const line = addition?.lines[lineOf(candidate.start) - lineOf(starts[index] ?? 0)]?.line;
    return addition && line ? [{ ...candidate, edit: addition.edit, line }] : [];
  });
}

/** Finds secrets in the lines that any commit of the change adds. No message holds one. */
export async function secretGuard(sources: Sources, rules: GuardRules): Promise<Hit[]> {
  const isIgnored = globMatcher(rules.settings.secret?.ignore ?? []);
  const paths = new TestPaths(rules);
  const hits = new Map<string, Hit>();
  const tooLarge: Edit[] = [];

  const isReal = ({ value, isGuess }: Candidate, path: string): boolean => {
    const isExample = DOCUMENT.test(path) || EXAMPLE_FILE.test(path);
    if (isPlaceholder(value) || (isExample && looksMadeUp(value))) return false;
    return !isGuess || !(isExample || paths.isAmongTests(path) || FOREIGN.test(path));
  };
  const textAt = async (side: 'before' | 'after', path: string): Promise<string> =>
    (await textOfFile(sources, side, path)) ?? '';

  for (const { commit, edits } of await sources.steps()) {
    const deleted = edits.filter(({ path, after }) => after === undefined && !isMedia(path));
    const deletedIds = new Set(deleted.map(({ before }) => before));
    // A secret that a file brings along under a new name, or keeps in an edited line, was there already.
    const wasThere = async (value: string, { before }: ReadEdit): Promise<boolean> => {
      if (before?.includes(value)) return true;
      for await (const old of withTexts(sources, deleted)) if (old.before?.includes(value)) return true;
      return false;
    };
    const report = async (additions: Addition[]): Promise<void> => {
      const taken = new Set<string>();
      for (const found of await scan(additions)) {
        const { value, kind, edit } = found;
        const [file, place] = [edit.path, `${found.line} ${edit.path}`];
        if (!isReal(found, file) || (taken.has(place) && !kind.match(/^an? (?!secret|credential|password)/))) continue;
        taken.add(place);
        if ((await wasThere(value.split('\n').at(-1) ?? value, edit)) || (await textAt('before', file)).includes(value))
          continue;
        const now = (await textAt('after', file)).replaceAll('\r\n', '\n');
        const past = commit !== undefined && !now.includes(value);
        const message = past
          ? `${kind} was added in ${shortOid(commit)}. This file no longer has it, but a push would publish that commit`
          : `${kind} was added`;
        const line = past ? found.line : lineFinder(now)(now.indexOf(value)) || found.line;
        hits.set(`${file}\0${value}`, { rule: 'SECRET', file, line, message, identity: value, ...(past && { past }) });
      }
    };

    const relevant = edits.filter(
      ({ path, after }) => after && !deletedIds.has(after) && !isMedia(path) && !isIgnored(path),
    );
    let [additions, size]: [Addition[], number] = [[], 0];
    for await (const edit of withTexts(sources, relevant, tooLarge)) {
      const [, lines] = changedLines(edit.before, edit.after);
      additions.push({ edit, lines });
      size += edit.after?.length ?? 0;
      if (size < SCAN_CHARACTERS) continue;
      await report(additions);
      [additions, size] = [[], 0];
    }
    await report(additions);
  }
  return [...hits.values(), ...tooLarge.map(unexamined)];
}
