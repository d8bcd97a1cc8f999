// Rules 1, 2 and 10 of docs/gate.md, for ad hoc runs of `test` lines. It shares nothing with src/, not even a hash.

export const LINES = ['AC-1', 'AC-2'];

/** The version of each file, and of each criterion's wording. */
export interface Files {
  code: number;
  upstream: number;
  wordings: Record<string, number>;
}

/** Commits and their parents are told apart by identity alone. */
export interface Commit {
  parent: object;
  files: Files;
}

export interface Checkout {
  head: Commit;
  files: Files;
}

export interface Run {
  kind: 'pass' | 'failure';
  id: string;
  line: string;
  command: string;
  at: Checkout;
}

/** `seen` is what the approving clone held. With no clocks, that is all that "before the approval" can mean. */
export type Approval =
  | { kind: 'excuse'; id: string; failure: Run; seen: Entry[] }
  | { kind: 'waiver'; id: string; line: string; at: Checkout; seen: Entry[] };

export type Entry = Run | Approval;

const sameContent = (a: Files, b: Files) => a.code === b.code && a.upstream === b.upstream;
const sameFiles = (a: Files, b: Files) => sameContent(a, b) && LINES.every((id) => a.wordings[id] === b.wordings[id]);

function countsFor(line: string, then: Checkout, now: Checkout) {
  if (then.files.wordings[line] !== now.files.wordings[line] || !sameContent(then.files, now.files)) return false;
  if (then.head === now.head) return true;
  const wasUncommitted = !sameFiles(then.files, then.head.files);
  const isMadeFromIt = sameContent(now.head.files, then.files) && !sameFiles(now.head.files, then.head.files);
  return wasUncommitted && isMadeFromIt && [then.head, then.head.parent].includes(now.head.parent);
}

function runsOn(store: Entry[], kind: Run['kind'], { files }: Checkout) {
  return store.filter((entry): entry is Run => entry.kind === kind && sameContent(entry.at.files, files));
}

/** The line's own failures on this content, and those of any command that has passed for it. */
function failuresOf(store: Entry[], line: string, now: Checkout) {
  const commands = runsOn(store, 'pass', now).flatMap((pass) => (pass.line === line ? [pass.command] : []));
  return runsOn(store, 'failure', now).filter((run) => run.line === line || commands.includes(run.command));
}

export function standingFailures(store: Entry[], line: string, now: Checkout) {
  const isExcused = (run: Run) => store.some((entry) => entry.kind === 'excuse' && entry.failure === run);
  return failuresOf(store, line, now).filter((run) => !isExcused(run));
}

export function judgeLine(store: Entry[], line: string, now: Checkout): 'passes' | 'fails' {
  if (standingFailures(store, line, now).length > 0) return 'fails';

  const excuses = store
    .filter((entry) => entry.kind === 'excuse')
    .filter(({ failure, seen }) => failuresOf(seen, line, now).includes(failure));
  const isFresh = (pass: Run) => excuses.every(({ seen }) => !seen.includes(pass));
  const proves = (pass: Run) => pass.line === line && countsFor(line, pass.at, now) && isFresh(pass);
  if (runsOn(store, 'pass', now).some(proves)) return 'passes';

  const isWaiver = (entry: Entry) => entry.kind === 'waiver' && entry.line === line && countsFor(line, entry.at, now);
  return store.some(isWaiver) ? 'passes' : 'fails';
}
