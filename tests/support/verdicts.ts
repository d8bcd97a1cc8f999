export const PLAN = '.fable/plans/work.md';

export function planText(...lines) {
  return `# Work\n\n## Acceptance criteria\n\n${lines.map((line) => `- ${line}\n`).join('')}`;
}

export const codesOf = (verdict) => verdict.reasons.map((reason) => reason.code);

export const statesOf = (verdict) => verdict.criteria.map((criterion) => criterion.state);

export const removedIn = (verdict) =>
  verdict.reasons.filter(({ code }) => code === 'scenario-removed').map(({ scenario }) => scenario);
