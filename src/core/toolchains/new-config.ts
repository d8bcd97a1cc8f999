import { GUARDS } from '../model/guards.js';
import type { Found } from './project.js';
import { runnerOf } from './table.js';

/** A config as its file has it, once it is known to be valid. */
export interface ConfigFile {
  checks?: Record<string, { type: string; runner?: string | undefined; command?: string | undefined }> | undefined;
  [key: string]: unknown;
}

/** The keys that a new config gets. An absent key means what it meant in the first release, so they are written out. */
function defaultsFor({ checks = {} }: ConfigFile): Record<string, unknown> {
  return { ...(Object.keys(checks).length > 0 && { reuse: true }), guards: GUARDS };
}

export function newConfig({ setup, checks }: Found): ConfigFile {
  const entries = checks.map(({ name, type, runner, command, reports }) => [name, { type, runner, command, reports }]);
  const found = checks.length > 0 ? { setup, checks: Object.fromEntries(entries) } : {};
  return { ...found, ...defaultsFor(found) };
}

/** A config with the keys that it lacks, and each addition in words. Whatever it has stays as it is. */
export function upgraded(config: ConfigFile): { config: ConfigFile; added: string[] } {
  const added: string[] = [];
  const checks = Object.entries(config.checks ?? {}).map(([name, check]) => {
    const runner = check.type === 'test' && !check.runner && runnerOf({ command: check.command ?? '' })?.name;
    if (!runner) return [name, check];
    added.push(`"runner": "${runner}" in the check ${name}`);
    return [name, Object.assign({ type: check.type, runner }, check)];
  });
  const missing = Object.entries(defaultsFor(config)).filter(([key]) => !Object.hasOwn(config, key));
  added.push(...missing.map(([key, value]) => `"${key}": ${JSON.stringify(value)}`));
  return {
    config: { ...config, checks: config.checks && Object.fromEntries(checks), ...Object.fromEntries(missing) },
    added,
  };
}
