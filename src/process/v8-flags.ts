import { setFlagsFromString } from 'node:v8';

/** Sets some of V8's flags until the process ends. The launcher saves bytecode then, which V8 takes back only under `usual`. */
export function setV8Flags(flags: string, usual: string): void {
  setFlagsFromString(flags);
  process.prependOnceListener('exit', () => setFlagsFromString(usual));
}
