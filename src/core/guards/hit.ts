import type { Edit } from '../analysis/sources.js';

/** A finding before it has its key. */
export interface Hit {
  rule: string;
  file: string;
  line: number;
  message: string;
  /** What an approval is bound to, beside the rule and the file. */
  identity: unknown;
  past?: boolean;
}

/** What cannot be examined is not known to be clean. */
export function unexamined({ path, after }: Edit): Hit {
  return { rule: 'UNREAD', file: path, line: 1, message: 'is too large to be examined', identity: after };
}
