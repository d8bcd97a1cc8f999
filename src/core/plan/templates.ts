export type TemplateName = 'bug' | 'ui' | 'refactor' | 'docs' | 'other';

// In order of precedence. Bug words come first: "Fix crash when copy fails" needs a test.
const GOAL_WORDS: [TemplateName, RegExp][] = [
  [
    'bug',
    /\b(?:bugs?|bugfix|hotfix|fix(?:e[sd]|ing)?|regress(?:ions?|ed)|broken|errors?|fail(?:s|ed|ing|ures?)?|crash(?:e[sd]|ing)?)\b/i,
  ],
  [
    'ui',
    /\b(?:ui|ux|css|layouts?|pages?|buttons?|modals?|dialogs?|screens?|styl(?:es?|ing)|frontend|visual|responsive|themes?)\b/i,
  ],
  [
    'refactor',
    /\b(?:refactor(?:s|ed|ing)?|renam(?:e[sd]?|ing)|extract(?:s|ed|ing)?|clean[ -]?up|restructure|reorgani[sz]e|simplify)\b/i,
  ],
  ['docs', /\b(?:docs?|document(?:ation)?|readme|changelog|typos?|guides?|tutorials?)\b/i],
];

const SCOPED = ['The diff holds only what the goal needs', 'diff'] as const;
const IMPLEMENTED = ['The change is implemented', 'diff'] as const;
const TESTS_PASS = ['The tests pass with the change', 'test'] as const;

const TEMPLATES: Record<TemplateName, readonly (readonly [text: string, braces: string])[]> = {
  bug: [['The bug is reproduced', 'test, log'], ['The fix is implemented', 'diff'], TESTS_PASS, SCOPED],
  ui: [IMPLEMENTED, ['The result looks right', 'screenshot'], TESTS_PASS, SCOPED],
  refactor: [SCOPED, ['Behaviour is the same as before', 'test, unchanged'], ['The interface is as intended', 'diff']],
  docs: [SCOPED, ['The changed text has been read', 'file-read'], ['No runtime code changes', 'diff']],
  other: [['The goal and the code it touches are understood', 'file-read'], IMPLEMENTED, TESTS_PASS],
};

export function templateFor(goal: string): TemplateName {
  return GOAL_WORDS.find(([, words]) => words.test(goal))?.[0] ?? 'other';
}

/** With a test check, each part is accounted for anyway. So one criterion says what the goal itself needs. */
const WITH_TEST_CHECK: Record<TemplateName, readonly [text: string, braces: string]> = {
  bug: ['The bug is reproduced', 'test'],
  ui: ['A test shows the new behaviour', 'test'],
  refactor: ['Behaviour is the same as before', 'test, unchanged'],
  docs: ['The text is changed', 'diff'],
  other: ['A test shows the new behaviour', 'test'],
};

/** Every criterion names the goal, so that no two plans share a criterion and evidence for one is never the other's. */
export function templateCriteria(template: TemplateName, title: string, hasTestCheck = false): string[] {
  const goal = title.replaceAll('{', '(').replaceAll('}', ')');
  return (hasTestCheck ? [WITH_TEST_CHECK[template]] : TEMPLATES[template]).map(
    ([text, braces]) => `${text}: ${goal} {${braces}}`,
  );
}
