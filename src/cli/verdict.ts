import type { Verdict } from '../model/verdict.js';
import { renderCheck } from '../render/verdict.js';
import { EXIT, type JsonFlag, present } from './terminal.js';

export function presentVerdict(flags: JsonFlag, verdict: Verdict): void {
  present(flags, verdict, (style) => renderCheck(verdict, style));
  process.exitCode = verdict.allowed ? EXIT.pass : EXIT.notVerified;
}
