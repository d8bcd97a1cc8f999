// Imports and exports follow the parts that they name. Only the others are edits of their own.

import type { Link } from '../toolchains/syntax/functions.js';
import { namesIn } from '../toolchains/syntax/nodes.js';
import type { CodeOutline, StatementPiece } from '../toolchains/syntax/outline.js';
import { languageOf } from '../toolchains/table.js';
import { groupBy, once, unique } from '../util/collections.js';
import { squeezed, withoutCommonItems } from '../util/source-text.js';
import type { ComparedFile, Moves } from './moves.js';
import { KEYWORD } from './test-edits.js';

export interface LinkEdits {
  /** The statements that import or export something else than before, and whose edit no part explains. */
  stray: StatementPiece[];
  /** What they, and the imports that were there for their effects, said before. */
  before: string[];
  /** Names that it no longer imports or exports, and that no part explains. */
  dropped: string[];
}

/** `changed` are the names of what the change adds, edits or removes in any file, and of those files. */
export function linkEditsOf(
  { edit, old, now }: ComparedFile,
  hasParts: boolean,
  changed: ReadonlySet<string>,
  moves: Moves,
): LinkEdits {
  const linksOf = ({ statements }: CodeOutline): (Link & { piece: StatementPiece })[] =>
    statements.flatMap((piece) => piece.links?.map((link) => ({ ...link, piece })) ?? []);
  const [gone, fresh] = withoutCommonItems(linksOf(old), linksOf(now), ({ statement }) => squeezed(statement));
  const names = (link: Link, wanted: ReadonlySet<string>): boolean =>
    namesIn(link.statement).some((name) => !KEYWORD.test(name) && wanted.has(name));
  const identityOf = ({ name, isExport }: Link): string | undefined =>
    name ? `${name} ${isExport === true}` : undefined;
  const earlier = groupBy(gone, identityOf);
  const follows = (link: Link): boolean => (hasParts && link.name !== '') || names(link, changed);
  const used = once(
    () => new Set(old.code.replace(/(["']).*?\1/g, '').match(/(?<![\w$.])[\w$]+(?![\w$]|\s*(?::|=[^=]))/g)),
  );
  // A compiler would refuse that.
  const shadows = ({ name, isExport }: Link): boolean =>
    !isExport && !languageOf(edit.path)?.compiling && !moves.names.has(name) && used().has(name);
  // A name that now stands for something else changes all the code that uses it.
  const stray = fresh.filter((link) => {
    const [was] = earlier.get(identityOf(link) ?? '') ?? [];
    return was ? !names(was, moves.names) : shadows(link) || !follows(link);
  });
  const [rebound, strayNames] = [new Set(fresh.map(identityOf)), new Set(stray.map(identityOf))];
  const lost = gone.filter((link) => (link.name === '' || !rebound.has(identityOf(link))) && !follows(link));
  return {
    stray: unique(stray.map(({ piece }) => piece)),
    before: [
      ...gone.filter((link) => link.name !== '' && strayNames.has(identityOf(link))),
      ...lost.filter(({ name }) => name === ''),
    ].map(({ statement }) => statement),
    dropped: lost.flatMap(({ name }) => name || []),
  };
}
