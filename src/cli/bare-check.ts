import { setV8Flags } from '../process/v8-flags.js';
import { check, checkBriefly } from '../workflows/judge/check.js';
import { runAsProcess } from './run.js';
import { presentVerdict } from './verdict.js';

// `check` and `check --json` run many times a day, and loading code is most of their time.
// They have a bundle of their own, with no other command and no option parser.
void runAsProcess(async (args) => {
  const json = args.includes('--json');
  // A check ends before optimised code has paid for itself, and keeps most of what it allocates. Node's own modules
  // load slowly under other flags, so these wait until git has been started.
  setImmediate(() => setV8Flags('--no-opt --semi-space-growth-factor=16', '--opt --semi-space-growth-factor=2'));
  presentVerdict({ json }, await (json ? check() : checkBriefly()));
});
