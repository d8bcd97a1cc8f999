// Makes calls on one version of the code after another, through one test file.

import { narrowedCommand } from '../../toolchains/selection.js';
import type { Comparing } from '../../toolchains/syntax/comparing.js';
import { WATCHED } from '../../toolchains/syntax/comparing.js';
import type { Value } from '../../toolchains/syntax/values.js';
import { hasKeys, isCall, valueOfType } from '../../toolchains/syntax/values.js';
import { runnerOf } from '../../toolchains/table.js';
import { shellWord } from '../../util/phrases.js';
import { commandForTestFiles, wholeCommand } from '../commands.js';
import type { Experiment, FileText, Planning, RunResult, Side, Suite } from '../experiment.js';
import { run } from '../experiment.js';
import type { Answer } from './outcomes.js';
import { answersIn, endOf } from './outcomes.js';

export interface Input {
  call: Value;
  /** As source code. */
  code: string;
  entry: string;
  /** A test makes this very call. */
  isRecorded: boolean;
}

/** The code to call: the base's, or the target's with some edits. */
export interface Version extends Pick<Experiment, 'edits' | 'reverted'> {
  code: Side;
  label: string;
}

/** A function that ends the process takes a run with it. */
const MOST_RESTARTS = 5;
const MOST_SECONDS = 90;
/** One input in so many is tried twice, to see whether its function agrees with itself. */
const REPEATED = 8;
const REPEATS_TO_CONFIRM = 10;

export const LEFT_OUT = {
  effect: 'writes a file, uses the network, starts a process or ends its own',
  unsteady: 'gives different results for the same input',
  slow: 'is too slow for some inputs',
};

/** The same call, in which the script sees what is passed, so that it can look at that again afterwards. */
function watched(call: Value): Value {
  const items = call.items.map((item) =>
    item.items.length > 0 || isCall(item) || hasKeys(item) || item.type === 'list'
      ? valueOfType('call', WATCHED, [item])
      : item,
  );
  return { ...call, items };
}

/** Runs some test files, or all of them if the runner cannot do less. */
export function commandFor(suite: Suite, { program }: Comparing, paths: readonly string[]): string {
  if (!runnerOf(suite.check)) return paths.map((path) => `${program} ${shellWord(`./${path}`)}`).join('; ');
  return commandForTestFiles(suite, paths) ?? wholeCommand(suite);
}

export class Bench {
  /** By entry: why none of its calls counts. */
  readonly leftOut = new Map<string, 'effect' | 'unsteady'>();
  /** The entries of which some calls were not made. */
  readonly slow = new Set<string>();
  /** Why a run made no call at all. */
  failure: string | undefined;
  private readonly harness: FileText;
  private readonly command: string;

  constructor(
    private readonly suite: Suite,
    private readonly language: Comparing,
    file: FileText,
    private readonly given: { text: string; test: string },
  ) {
    const [runner, whole] = [runnerOf(suite.check), wholeCommand(suite)];
    const wanted = [{ name: given.test, groups: [], file: file.path }];
    this.harness = { ...file, text: given.text, encoding: 'utf8' };
    this.command =
      (runner && narrowedCommand(whole, runner, wanted, suite.testFiles)) ?? commandFor(suite, language, [file.path]);
  }

  /** One for code that may not even load. What goes wrong there says nothing about either side. */
  apart(): Bench {
    return new Bench(this.suite, this.language, this.harness, this.given);
  }

  /** To confirm, each call is made several times, as it is shown, and under another order of what has none. */
  *answers(version: Version, inputs: readonly Input[], isToConfirm = false): Planning<Map<Input, Answer>> {
    const found = new Map<Input, Answer>();
    for (let round = 0; round <= MOST_RESTARTS && !this.failure; round++) {
      const open = inputs.filter((input) => !found.has(input) && !this.leftOut.has(input.entry));
      if (open.length === 0) break;
      const result = yield* this.ask(version, open, isToConfirm);
      const answers = answersIn(result.reply);
      if (!answers)
        this.failure =
          version.code === 'base'
            ? "its test file does not load on the base's code"
            : 'the runner did not make the calls in place of its tests';
      for (const [at, answer] of (answers ?? []).slice(0, open.length).entries()) {
        const [input, end] = [open[at] as Input, endOf(answer)];
        found.set(input, answer);
        if (end === 'unsteady') this.leftOut.set(input.entry, end);
        if (end === 'skipped') this.slow.add(input.entry);
      }
      const culprit = answers && open[answers.length];
      if (culprit) this.leftOut.set(culprit.entry, 'effect');
    }
    for (const input of inputs) if (!found.has(input) && !this.leftOut.has(input.entry)) this.slow.add(input.entry);
    return found;
  }

  private ask(
    { edits = [], ...version }: Version,
    inputs: readonly Input[],
    isToConfirm: boolean,
  ): Planning<RunResult> {
    const { suite, language } = this;
    const calls = inputs.map(({ entry, code, call, isRecorded }, at) =>
      isToConfirm
        ? [entry, code, REPEATS_TO_CONFIRM]
        : [entry, language.source(watched(call)), isRecorded || at % REPEATED === 0 ? 2 : 1],
    );
    const variables = language.environmentFor?.(isToConfirm ? 2 : 1);
    return run(suite, {
      ...version,
      // Such a runner loads every test file, and the target's may not load on the base.
      tests: runnerOf(suite.check)?.needsAllFiles ? version.code : 'target',
      command: variables ? `export ${variables}; ${this.command}` : this.command,
      edits: [...edits, this.harness],
      request: JSON.stringify(calls),
      endsProcess: true,
      isExtra: true,
      timeoutSeconds: MOST_SECONDS,
    });
  }
}
