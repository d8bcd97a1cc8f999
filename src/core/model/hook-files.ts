export const CLIENT_HOOKS = ['pre-commit', 'pre-push'] as const;
export type HookName = (typeof CLIENT_HOOKS)[number] | 'pre-receive';

/** A hook that was there before ours is kept under its name with this added. */
export const KEPT_SUFFIX = '.before-fable';

/** Whether a script is one of ours, by the second line that all of them have. */
export function isOurHook(script: string): boolean {
  return /^#!(?:\/bin\/|\/usr\/bin\/env )sh\r?\n# git fable hook\b/.test(script);
}

/** What we put into a script that belongs to a hook manager. */
export const OUR_BLOCK = /^# >>> git fable\b.*?^# <<< git fable\r?\n/ms;

/** No message may name a package of a registry: we hold no such name, so a stranger could. */
export const HOW_TO_INSTALL = 'install git fable from a clone of its repository, as its README says';
