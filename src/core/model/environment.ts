import { sha256 } from '../util/digest.js';
import { listSome, plural } from '../util/phrases.js';
import type { Details } from './records.js';

// A run keeps a trace of which environment variables it had, and never a value. That can explain why two runs differ.

/** What a shell or a terminal sets for its own use. */
const OF_THE_SESSION =
  /^(?:_|SHLVL|(?:OLD)?PWD|PS\d|TERM.*|COLOR.*|LS_.*|LESS.*|PAGER|EDITOR|SSH_(?:TTY|CLIENT|CONNECTION)|TMUX.*|XDG_SESSION.*|VSCODE_.*|GIT_EXEC_PATH|GIT_PREFIX)$/;
const MOST_NAMED = 40;

const traceOf = (name: string): string => sha256(name).slice(0, 5);

/** `failures` are those of the same command on this content. Only a variable that one of them lacked is named. */
export function environmentDetails(
  names: readonly string[],
  failures: readonly { details: Details }[],
): Pick<Details, 'variables' | 'addedVariables'> {
  const own = names.filter((name) => !OF_THE_SESSION.test(name)).sort();
  const earlier = failures.flatMap(({ details: { variables } }) =>
    variables === undefined ? [] : [variables.split(' ')],
  );
  const added = own.filter((name) => earlier.some((traces) => !traces.includes(traceOf(name))));
  return {
    variables: own.map(traceOf).join(' '),
    addedVariables: added.length > 0 ? listSome(added, MOST_NAMED) : undefined,
  };
}

/** How a failure's environment differed from a pass's, as a sentence. Undefined if it did not, or that is not known. */
export function environmentDifference(failure: Details, pass: Details): string | undefined {
  const [had, wanted] = [failure, pass].map(({ variables }) => variables?.split(' '));
  const lacked = wanted?.filter((trace) => had && !had.includes(trace)).length ?? 0;
  if (lacked === 0) return undefined;
  return `The two runs had different environments: the failure lacked ${pass.addedVariables ?? plural(lacked, 'variable')}. If that was the cause, a person can approve the failed attempt`;
}
