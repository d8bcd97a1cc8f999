import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { prepended } from './environment.js';
import type { Measures, Site } from './site.js';

/** Commands that install the project itself for the whole machine, and the variable that sends each elsewhere. */
const INSTALLS_ITSELF = [
  [/\bnpm (?:(?:link|ln)(?= *(?:$|[;&|)>-]))|[^;&|\n]*(?<= )(?:-g|--global)\b)/m, 'npm_config_prefix', ''],
  [/\bgo install\b[^;&|\n@]*(?:$|[;&|])/m, 'GOBIN', 'bin'],
  [/\bcargo install\b[^;&|\n]*--path\b/, 'CARGO_INSTALL_ROOT', ''],
] as const;

/** Otherwise the user's own copy of the program would be replaced by the base's. */
export function isolatePrograms({ commands, env, installed }: Site): Measures {
  const prefix = join(installed, 'programs');
  const used = INSTALLS_ITSELF.filter(([pattern]) => pattern.test(commands));
  if (used.length === 0) return {};
  const variables = used.flatMap(([, name, folder]) => [
    // npm reads its variables in either case.
    [name.toUpperCase(), undefined],
    [name, join(prefix, folder)],
  ]);
  return {
    env: { ...Object.fromEntries(variables), PATH: prepended(join(prefix, 'bin'), prepended(prefix, env.PATH)) },
    hasInstalled: () => existsSync(prefix),
  };
}
