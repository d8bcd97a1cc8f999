/** Where things live in a user's repository, from its root. */
export const FABLE_DIR = '.fable';
export const PLANS_DIR = '.fable/plans';
export const OUT_DIR = '.fable/out';
export const CONFIG_PATH = '.fable/config.json';
export const MAP_PATH = '.fable/map.json';
/** A plan's own map is beside it, so that parallel branches never edit one file. */
export const MAP_SUFFIX = '.map.json';
export const SET_PATH = '.fable/set.json';
export const GOAL_PATH = '.fable/goal.md';

export function isFablePath(path: string): boolean {
  return path.startsWith(`${FABLE_DIR}/`);
}

/** A plan, a map, the config and the like. Anything else there could be code that the program or a check uses. */
export function isOurFableFile(path: string): boolean {
  return (
    [CONFIG_PATH, MAP_PATH, SET_PATH, GOAL_PATH, `${FABLE_DIR}/.gitignore`].includes(path) ||
    (path.startsWith(`${PLANS_DIR}/`) && /\.(?:md|markdown|map\.json)$/i.test(path)) ||
    /\/(?:README\.md|\.gitkeep|\.keep|\.DS_Store)$/i.test(path)
  );
}
