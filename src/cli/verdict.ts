import type { Verdict } from '../core/model/verdict.js';
import { renderCheck } from '../core/render/verdict.js';
import { EXIT, type JsonFlag, present } from './terminal.js';

export function presentVerdict(flags: JsonFlag, verdict: Verdict): void {
  present(flags, verdict, (style) => renderCheck(verdict, style));
  process.exitCode = verdict.allowed ? EXIT.pass : EXIT.notVerified;
}
