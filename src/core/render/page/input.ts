import type { Judgement } from '../../model/judgement.js';
import type { RecordView } from '../../model/record-view.js';
import type { DiffLine } from '../../util/line-diff.js';
import type { ReportInput } from '../report.js';
import type { Token } from './syntax.js';

export interface Media {
  /** The run that has it. */
  run: string;
  name: string;
  mime: string;
  sha256: string;
  /** Undefined where it is too large for the page, or is nothing that a page can show. */
  base64: string | undefined;
}

/** One run, as far as it concerns one criterion. */
export interface CriterionAttempt {
  run: RecordView;
  /** The criterion's own result, which in a suite need not be the run's. */
  result: string;
  /** It is of this content, or of this base. */
  isCurrent: boolean;
}

export interface CriterionDetail {
  /** Oldest first. */
  attempts: CriterionAttempt[];
  failures: { run: string; isAtBase: boolean; title: string; text: string }[];
  before: Media[];
  after: Media[];
  attachments: Media[];
}

export interface ColouredLine extends DiffLine {
  tokens?: Token[] | undefined;
}

export interface FileDiff {
  path: string;
  hunks: ColouredLine[][];
  linesLeftOut: number;
}

export interface PageInput extends ReportInput, Judgement {
  branch: string | undefined;
  diff: FileDiff[];
  /** By criterion hash. */
  criteria: Map<string, CriterionDetail>;
  /** The ids of the runs of this content and this base. The rest are history. */
  current: Set<string>;
  /** The end of what a run printed, by its id. */
  outputs: Map<string, string>;
}
