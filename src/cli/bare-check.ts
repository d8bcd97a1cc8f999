import { check, checkBriefly } from '../workflows/judge/check.js';
import { runAsProcess } from './run.js';
import { presentVerdict } from './verdict.js';

// `check` and `check --json` run many times a day, and loading code is most of their time.
// They have a bundle of their own, with no other command and no option parser.
void runAsProcess(async (args) => {
  const json = args.includes('--json');
  presentVerdict({ json }, await (json ? check() : checkBriefly()));
});
