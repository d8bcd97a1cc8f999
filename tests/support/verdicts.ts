import { newConfig } from '../../src/core/toolchains/new-config.js';

const { checks: _, ...written } = newConfig({ checks: [{ name: 'unit', command: '' }] }, { files: new Set() });
/** What `init` writes beside the checks. Every fixture starts from it. */
export const INIT_CONFIG = written;

export const PLAN = '.fable/plans/work.md';

export function planText(...lines) {
  return `# Work\n\n## Acceptance criteria\n\n${lines.map((line) => `- ${line}\n`).join('')}`;
}

export const codesOf = (verdict) => verdict.reasons.map((reason) => reason.code);

export const statesOf = (verdict) => verdict.criteria.map((criterion) => criterion.state);

export const removedIn = (verdict) =>
  verdict.reasons.filter(({ code }) => code === 'scenario-removed').map(({ scenario }) => scenario);
