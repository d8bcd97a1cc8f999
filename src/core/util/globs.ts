import picomatch from 'picomatch/posix.js';

/**
 * Whether a path matches one of the globs and none of those that start with `!`.
 * A glob that ends in `/` means everything below that folder.
 */
export function globMatcher(globs: readonly string[]): (path: string) => boolean {
  const compile = (patterns: string[]): ((path: string) => boolean) => {
    const usable = patterns.map((glob) => glob.replace(/^\.?\//, '').replace(/\/$/, '/**')).filter(Boolean);
    return usable.length === 0 ? () => false : picomatch(usable, { dot: true, nonegate: true });
  };
  const included = compile(globs.filter((glob) => !glob.startsWith('!')));
  const excluded = compile(globs.filter((glob) => glob.startsWith('!')).map((glob) => glob.slice(1)));
  return (path) => included(path) && !excluded(path);
}
