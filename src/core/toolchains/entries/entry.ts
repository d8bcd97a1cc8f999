/** A project's own way to run its tests, such as `make test`. */
export interface Entry {
  /** The file that defines it. */
  source: string;
  /** The command that runs all of it. */
  whole: string;
  /** Its commands, each of which starts in the project's folder. */
  lines: string[];
  /** False if something in it could not be worked out, so that `lines` are only a hint. */
  isExact: boolean;
  /** Assignments of the variables that every line gets. */
  variables: string[];
  /** pip's arguments, for an entry that makes an environment of its own. */
  installs?: string[];
}

/** A value as one word of the shell, in which variables are still expanded. */
export const assignment = (name: string, value: string): string =>
  `${name}=${/^[\w@%+=:,./-]*$/.test(value) ? value : `"${value.replace(/["\\`]/g, '\\$&')}"`}`;
