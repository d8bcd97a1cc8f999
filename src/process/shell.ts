import { isExecutable } from './find-program.js';
import { SYSTEM } from './systems.js';

// Unlike `set -o pipefail` this changes no control flow, and lets `yes | head` end by SIGPIPE (141) as it must.
const PIPELINE_STATUS = `
fable_codes=("$?" "\${PIPESTATUS[@]}")
[ "\${#fable_codes[@]}" -gt 2 ] || exit "\${fable_codes[0]}"
[ "\${fable_codes[0]}" = 0 ] || exit "\${fable_codes[0]}"
for fable_code in "\${fable_codes[@]}"; do
  [ "$fable_code" = 0 ] || [ "$fable_code" = 141 ] || exit "$fable_code"
done`;

/**
 * How to run a shell command. With `strictPipeline`, `npm test | tail` fails when the tests do, wherever there is a bash.
 * Undefined on Windows without Git's bash.
 */
export function shellArgv(
  command: string,
  strictPipeline: boolean,
  system = SYSTEM,
  exists = isExecutable,
): string[] | undefined {
  const hasPipe = strictPipeline && /(?<!\|)\|(?!\|)/.test(command) && !/(?:^|[\s;&(])!\s/.test(command);
  const find = (name: string): string | undefined => system.programPaths(name, process.env.PATH ?? '').find(exists);
  const own = system.bashPaths(find('git'));
  const bash = own ? own.find(exists) : hasPipe && find('bash');
  if (!bash) return own ? undefined : ['/bin/sh', '-c', command];
  return [bash, '-c', system.localCommand(command) + (hasPipe ? `\n${PIPELINE_STATUS}` : '')];
}
