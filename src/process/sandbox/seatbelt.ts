export const SANDBOX_EXEC = '/usr/bin/sandbox-exec';

/** The arguments that run a command in macOS's sandbox. Paths go in as parameters, so that none needs quoting. */
export function seatbeltArgv(argv: readonly string[], writable: readonly string[]): string[] {
  const profile = [
    '(version 1)',
    '(allow default)',
    '(deny file-write*)',
    '(allow file-write-data (regex #"^/dev/(null|zero|u?random|tty.*|ptmx|dtracehelper|fd/[0-9]+)$"))',
    ...writable.map((_, at) => `(allow file-write* (subpath (param "P${at}")))`),
    '(deny signal)',
    '(allow signal (target same-sandbox))',
  ];
  return [SANDBOX_EXEC, '-p', profile.join('\n'), ...writable.flatMap((path, at) => ['-D', `P${at}=${path}`]), ...argv];
}
