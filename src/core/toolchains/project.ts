import type { CheckType } from '../model/evidence-types.js';

/** What detection may look at: the files that a workspace would have, from one folder down. */
export interface Project {
  files: ReadonlySet<string>;
  /** A file's text; empty when there is none. */
  read(path: string): string;
  /** Whether the checkout has a folder, even an ignored one. */
  hasFolder(path: string): boolean;
  /** Whether the user's environment has a variable. */
  hasVariable?(name: string): boolean;
  /** Whether a command succeeds on this machine. */
  works(argv: string[]): Promise<boolean>;
}

export interface FoundCheck {
  name: string;
  type: CheckType;
  runner?: string | undefined;
  command: string;
  reports?: string[] | undefined;
  /** The names of other checks that were found with it. */
  needs?: string[] | undefined;
  /** What was recognised, and the format chosen for it. */
  what: string;
}

export interface Found {
  setup?: string | undefined;
  /** Further patterns of what `setup` installs. */
  keep?: string[] | undefined;
  checks: FoundCheck[];
  notes: string[];
}

export const NOTHING: Found = { checks: [], notes: [] };

export function oneSuite(runner: string, command: string, what: string, report?: string): Found {
  return {
    checks: [{ name: runner, type: 'test', runner, command, what, reports: report ? [report] : undefined }],
    notes: [],
  };
}

export function hasFile({ files }: Project, pattern: RegExp): boolean {
  for (const file of files) if (pattern.test(file)) return true;
  return false;
}
