import { type ReviewOptions, reviewCase } from '../../change/record/review.js';
import { inCase } from '../../change/session.js';
import type { RecordView } from '../../core/model/record-view.js';
import { assertNotConsulted } from '../../process/consulted.js';

/** Records an opinion of a criterion's evidence, or of the whole change. It never stands in for a run. */
export async function review(options: ReviewOptions): Promise<RecordView> {
  assertNotConsulted('review');
  return inCase(options, (current) => reviewCase(current, options));
}
