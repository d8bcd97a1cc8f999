// What a language needs so that its old and new behaviour can be compared.

import type { Node } from 'web-tree-sitter';
import type { SourceFile } from './nodes.js';
import type { Value } from './values.js';

/** A step from a value to one inside it. `of` is the value that it starts from. */
export interface PathStep {
  of: Value;
  key: Value;
}

/** What a test is to assert of an expression. */
export type Expectation = { does: 'equal'; value: Value; unlike: Value | undefined } | { does: 'throw'; error: string };

/** One of the project's test files. The calls that it makes are the only ones that are known to load and to work. */
export interface TestFile extends SourceFile {
  root: Node;
}

export interface Comparing {
  /** An iterator may stand for a list. */
  takesIterators?: boolean;
  /** Texts that trip up code in this language. */
  traps: string[];
  /** Variables that settle an order which the language leaves open. */
  environmentFor?(seed: number): string;
  /** Matches code that uses something whose order the language leaves open. */
  unordered?: RegExp;
  /** The program that runs a test file by itself, where the check's runner is not known. */
  program?: string;
  /** The same file, in which each call of an imported name is recorded. `folder` has the script that does that. */
  recording(file: TestFile, folder: string): string;
  /** A test file that loads what this one does, and has one test, which makes the calls of a request. They use only `names`. */
  harness(
    file: TestFile,
    folder: string,
    names: ReadonlySet<string>,
    runner: string | undefined,
  ): { text: string; test: string };
  source(value: Value): string;
  /** An expression that leads to a value inside a call's result. `end` is that value. */
  access(call: string, path: readonly PathStep[], end: Value, isAsync: boolean): string;
  lengthOf(expression: string): string;
  /** A test to append to the file. */
  test(file: TestFile, runner: string | undefined, title: string, expression: string, expectation: Expectation): string;
}

/** The function that a harness passes each container through, to see what a call leaves in it. */
export const WATCHED = 'fableSee';
