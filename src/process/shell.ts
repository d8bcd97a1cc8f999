import { findProgram } from './find-program.js';

// Unlike `set -o pipefail` this changes no control flow, and lets `yes | head` end by SIGPIPE (141) as it must.
const PIPELINE_STATUS = `
fable_codes=("$?" "\${PIPESTATUS[@]}")
[ "\${#fable_codes[@]}" -gt 2 ] || exit "\${fable_codes[0]}"
[ "\${fable_codes[0]}" = 0 ] || exit "\${fable_codes[0]}"
for fable_code in "\${fable_codes[@]}"; do
  [ "$fable_code" = 0 ] || [ "$fable_code" = 141 ] || exit "$fable_code"
done`;

/**
 * How to run a shell command so that `npm test | tail` fails when the tests do.
 * Undefined where the system's shell will do as it is: no pipe, a negated one, or no bash.
 */
export function pipelineAwareArgv(command: string): string[] | undefined {
  if (process.platform === 'win32' || !/(?<!\|)\|(?!\|)/.test(command) || /(?:^|[\s;&(])!\s/.test(command))
    return undefined;
  const bash = findProgram('bash');
  return bash ? [bash, '-c', `${command}\n${PIPELINE_STATUS}`] : undefined;
}
