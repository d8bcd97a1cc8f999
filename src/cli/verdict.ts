import type { Scope } from '../change/session.js';
import { withVerifyFlags } from '../core/model/next-step.js';
import type { Verdict } from '../core/model/verdict.js';
import { renderCheck } from '../core/render/verdict.js';
import { shellWord, shortOid } from '../core/util/phrases.js';
import { EXIT, type JsonFlag, present } from './terminal.js';

/** The flags that chose what was judged. */
function scopeFlags({ commit, staged, base }: Scope, verdict: Verdict): string {
  const target = staged ? '--staged' : commit !== undefined && `--commit ${shortOid(verdict.commit ?? '')}`;
  return [target, base !== undefined && `--base ${shellWord(base)}`].filter(Boolean).join(' ');
}

export function presentVerdict(flags: JsonFlag & Scope, verdict: Verdict): void {
  present(flags, verdict, (style) => renderCheck(withVerifyFlags(verdict, scopeFlags(flags, verdict)), style));
  process.exitCode = verdict.allowed ? EXIT.pass : EXIT.notVerified;
}
