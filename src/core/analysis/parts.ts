import type { Policy } from '../model/policy.js';
import { proofRuleOf } from '../plan/exemptions.js';
import { outlinesOf } from '../toolchains/syntax/outline.js';
import type { SourceReader } from '../toolchains/syntax/reader.js';
import { isCode, TOOLCHAINS } from '../toolchains/table.js';
import { groupBy } from '../util/collections.js';
import { digestOf } from '../util/digest.js';
import { globMatcher } from '../util/globs.js';
import { diffLines } from '../util/line-diff.js';
import { fileNameOf } from '../util/source-text.js';
import type { AnalysedPart } from './code-parts.js';
import { codePartsOf } from './code-parts.js';
import type { ComparedFile } from './moves.js';
import { Moves } from './moves.js';
import type { Role } from './roles.js';
import type { ExactEdit } from './sources.js';
import { onlyEditsTemplate, templatePart } from './templates.js';

/** What no test of the program's code can judge, by the end of its name. */
const SORTS: [RegExp, string][] = [
  [/\.(?:css|s[ac]ss|less|styl)$/, 'a style sheet'],
  [/\.(?:html?|hbs|ejs|erb|njk|pug|j2|jinja2?|liquid|twig|mustache|tm?pl|gohtml)$/, 'a template'],
  [/\.(?:jsonc?|toml|ya?ml|ini|cfg|conf|properties|xml|lock)$|(?:^|\/)\.[^/]+$/, 'settings or data'],
];

function limitOf(path: string, role: Role, isProgramCode: boolean): string {
  if (role === 'generated') return 'It is generated';
  if (isProgramCode) return 'git fable cannot see a test execute this code';
  const sort = role === 'settings' ? 'settings' : SORTS.find(([pattern]) => pattern.test(path))?.[1];
  return sort ? `No test checks this edit of ${sort}` : 'No test checks this edit';
}

/** A file that is accounted for as a whole. */
function wholePart({ path, before, after, isUnread }: ExactEdit, role: Role, isHarmless: boolean): AnalysedPart {
  const isScript = !isUnread && (after ?? before ?? '').startsWith('#!');
  const isProgramCode = role !== 'generated' && role !== 'settings' && (isCode(path) || isScript);
  const change = isHarmless ? 'harmless' : after === undefined ? 'removed' : before === undefined ? 'added' : 'edited';
  const edit = isUnread
    ? [before, after]
    : diffLines(before ?? '', after ?? '').flatMap(({ kind, text }) => (kind === 'same' ? [] : [kind, text]));
  return {
    key: digestOf([path, 'file', edit]),
    path,
    kind: 'file',
    change,
    isCode: isProgramCode,
    rows: [],
    limit: change === 'added' || change === 'edited' ? limitOf(path, role, isProgramCode) : undefined,
    undos: () => ['whole'],
  };
}

export interface Split {
  /** In the order of their files. */
  parts: AnalysedPart[];
  moves: Moves;
}

/** Splits a change into its parts. `harmless` are the paths whose edit leaves the program as it was. */
export function partsOf(
  reader: SourceReader,
  edits: readonly ExactEdit[],
  { roleOf, harmless, policy }: { roleOf(path: string): Role; harmless: ReadonlySet<string>; policy: Policy },
): Split {
  const [compared, whole]: [ComparedFile[], AnalysedPart[]] = [[], []];
  for (const edit of edits) {
    const { path, before = '', after = '', isUnread } = edit;
    const isTakenApart = !isUnread && !harmless.has(path) && ['program', 'unclear'].includes(roleOf(path));
    const template = isTakenApart ? templatePart(edit) : undefined;
    if (template) whole.push(template);
    if (template && onlyEditsTemplate(reader, edit)) continue;
    const [old, now] = (isTakenApart && outlinesOf(reader, path, before, after)) || [];
    if (old && now) compared.push({ edit, old, now });
    else whole.push(wholePart(edit, roleOf(path), harmless.has(path)));
  }
  const moves = new Moves(compared);
  const arrivals = whole.flatMap(({ path, change }) => (change === 'added' || change === 'removed' ? [path] : []));
  const byPath = groupBy([...codePartsOf(compared, arrivals, moves), ...whole], ({ path }) => path);
  const [ruleOf, counts] = [proofRuleOf(policy), new Map<string, number>()];
  const isDocument = globMatcher(policy.exempt);
  const setsUpRunner = (path: string): boolean =>
    TOOLCHAINS.some(({ settings = [] }) => settings.some(({ files }) => files.test(fileNameOf(path))));
  const parts = edits.flatMap(({ path }) =>
    (byPath.get(path) ?? []).map((part) => {
      // Equal parts are numbered, so that approving one does not lift the next.
      counts.set(part.key, (counts.get(part.key) ?? 0) + 1);
      return {
        ...part,
        key: digestOf([part.key, counts.get(part.key)]),
        rule: ruleOf(path),
        isAside: (!part.isCode && (isDocument(path) || setsUpRunner(path))) || undefined,
      };
    }),
  );
  return { parts, moves };
}
