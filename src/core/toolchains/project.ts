import type { CheckType } from '../model/evidence-types.js';

/** What detection may look at: the files that a workspace would have. */
export interface Project {
  files: ReadonlySet<string>;
  /** A file's text; empty when there is none. */
  read(path: string): string;
  /** Whether the checkout has a folder, even an ignored one. */
  hasFolder(path: string): boolean;
  /** Whether a command succeeds on this machine. */
  works(argv: string[]): Promise<boolean>;
}

export interface FoundCheck {
  name: string;
  type: CheckType;
  command: string;
  reports?: string[];
  /** What was recognised, and the format chosen for it. */
  what: string;
}

export interface Found {
  setup?: string | undefined;
  checks: FoundCheck[];
  notes: string[];
}
