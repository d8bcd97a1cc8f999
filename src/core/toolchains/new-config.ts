import { DEFAULT_CHALLENGES } from '../model/challenges.js';
import { GUARDS } from '../model/guards.js';
import { exemptIn } from './exempt.js';
import type { Found } from './project.js';
import { runnerOf } from './table.js';

/** A config as its file has it, once it is known to be valid. */
export interface ConfigFile {
  checks?: Record<string, { type: string; runner?: string | undefined; command?: string | undefined }> | undefined;
  [key: string]: unknown;
}

/** What a new config depends on, beside the checks. */
export interface Surroundings {
  files: ReadonlySet<string>;
  /** The base branches, if there are several. */
  base: string[] | undefined;
}

/** The keys that a new config gets. An absent key means what it meant in the first release, so they are written out. */
function defaultsFor({ checks = {} }: ConfigFile, files: ReadonlySet<string>): Record<string, unknown> {
  return {
    ...(Object.keys(checks).length > 0 && { reuse: true }),
    plans: 'optional',
    exempt: exemptIn(
      files,
      Object.values(checks).map(({ command = '' }) => command),
    ),
    guards: GUARDS,
    guardSettings: { warn: ['R6-line'] },
    challenges: DEFAULT_CHALLENGES,
  };
}

export function newConfig({ setup, checks }: Found, { base, files }: Surroundings): ConfigFile {
  const entries = checks.map(({ name, type, runner, command, reports }) => [name, { type, runner, command, reports }]);
  const found = checks.length > 0 ? { setup, checks: Object.fromEntries(entries) } : {};
  return { base, ...found, ...defaultsFor(found, files) };
}

/** A config with the keys that it lacks, and each addition in words. Whatever it has stays as it is. */
export function upgraded(config: ConfigFile, { base, files }: Surroundings): { config: ConfigFile; added: string[] } {
  const added: string[] = [];
  const checks = Object.entries(config.checks ?? {}).map(([name, check]) => {
    const runner = check.type === 'test' && !check.runner && runnerOf({ command: check.command ?? '' })?.name;
    if (!runner) return [name, check];
    added.push(`"runner": "${runner}" in the check ${name}`);
    return [name, Object.assign({ type: check.type, runner }, check)];
  });
  const missing = Object.entries({ ...(base && { base }), ...defaultsFor(config, files) }).filter(
    ([key]) => !Object.hasOwn(config, key),
  );
  added.push(...missing.map(([key, value]) => `"${key}": ${JSON.stringify(value)}`));
  return {
    config: { ...config, checks: config.checks && Object.fromEntries(checks), ...Object.fromEntries(missing) },
    added,
  };
}
