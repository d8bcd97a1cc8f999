import { withoutCommonItems } from '../util/source-text.js';
import type { Hit } from './hit.js';

/** Something that must not be added. */
export interface Marker {
  file: string;
  line: number;
  message: string;
  /** Identifies it wherever it moves. */
  exact: string;
  /** Identifies it within its file, after the code around it is edited. */
  loose?: string | undefined;
  /** A milder rule that it falls under. */
  rule?: string | undefined;
}

/** The markers that a change adds: not those that it moves, or edits around. */
export function addedMarkers(rule: string, files: readonly [before: Marker[], after: Marker[]][]): Hit[] {
  const own = files.map(([before, after]) =>
    withoutCommonItems(...withoutCommonItems(before, after, ({ exact }) => exact), ({ loose }) => loose),
  );
  const [, added] = withoutCommonItems(
    own.flatMap(([gone]) => gone),
    own.flatMap(([, fresh]) => fresh),
    ({ exact }) => exact,
  );
  return added.map(({ file, line, message, exact, ...own }) => ({
    rule: own.rule ?? rule,
    file,
    line,
    message,
    identity: exact,
  }));
}
