import type { Git } from './git.js';

/** git's settings as they are at one moment: the values of a key, in the order that git read them. */
export type Settings = (key: string) => string[];

/** Only a subsection, such as a branch's name, keeps its case. */
const normalKey = (key: string): string => key.replace(/^[^.]*|[^.]*$/g, (part) => part.toLowerCase());

export async function readSettings(git: Git): Promise<Settings> {
  const lines = await git.fields(['config', '--list', '-z']);
  return (key) => {
    const name = normalKey(key);
    return lines
      .filter((line) => line === name || line.startsWith(`${name}\n`))
      .map((line) => line.slice(name.length + 1));
  };
}

/** The first URL that each remote uses in either direction, after git's rewriting. */
export type Remotes = ReadonlyMap<string, { fetch?: string; push?: string }>;

export async function readRemotes(git: Git): Promise<Remotes> {
  const remotes = new Map<string, { fetch?: string; push?: string }>();
  const listing = await git.text(['remote', '--verbose']);
  for (const [, name = '', url, use] of listing.matchAll(/^([^\t\n]+)\t(?:(.*) \((fetch|push)\))?/gm))
    remotes.set(name, { ...(use && { [use]: url }), ...remotes.get(name) });
  return remotes;
}
