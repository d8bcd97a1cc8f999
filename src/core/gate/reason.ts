import type { Reason } from '../model/verdict.js';

export function reason(code: Reason['code'], message: string, next: string, scenario: string | null = null): Reason {
  // A reviewer can look only at what has been pushed.
  return { code, scenario, message: `${message}.`, next, ...(code === 'unreviewed' && { awaits_signer: true }) };
}
