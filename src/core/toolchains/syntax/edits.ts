import type { TextEdit } from './nodes.js';

/** Collects edits that may wrap one another, as long as the outer ones are added first. */
export class Edits {
  private readonly opening: TextEdit[] = [];
  private readonly closing: TextEdit[] = [];

  add([first, ...rest]: readonly TextEdit[]): boolean {
    if (first) this.opening.push(first);
    this.closing.push(...rest);
    return first !== undefined;
  }

  get all(): TextEdit[] {
    return [...this.closing.toReversed(), ...this.opening];
  }
}
