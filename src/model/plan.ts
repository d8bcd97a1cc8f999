import type { EvidenceType } from './evidence-types.js';

/** One acceptance line. */
export interface Line {
  /** The slug of its plan. */
  plan: string;
  /** Always in the form `AC-1`. */
  id: string;
  /** The text in normal form, without the id and the braces. */
  text: string;
  types: EvidenceType[];
  attributes: Record<string, string>;
  unchanged: boolean;
  /** Of the id, the text and the braces: what evidence is bound to. */
  hash: string;
  /** Of the text alone: what recognises a renumbered line. */
  textHash: string;
  lineNumber: number;
}

export interface Plan {
  slug: string;
  path: string;
  goal: string;
  lines: Line[];
}

export function qualifiedId(line: { plan: string; id: string }): string {
  return `${line.plan}/${line.id}`;
}
