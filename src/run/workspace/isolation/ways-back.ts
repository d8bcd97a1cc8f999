import { isAbsolute, join, relative, sep } from 'node:path';
import { escapeRegExp } from '../../../core/util/text.js';
import { isInside, realPath } from '../../../process/paths.js';

/** Other people's code and git's own files, which a checkout may hold too. */
const NOT_THE_PROJECT = /(?:^|\/)(?:node_modules|site-packages|\.?venv|\.yarn|\.git)(?:\/|$)/;

/** An absolute path inside a longer text, as in `--require=/a/b.js` or `sqlite:////a/b.db`. */
const PATH_IN_TEXT = /(?<![\w.~/-])(?:[A-Za-z]:)?[/\\][^\s"'`:;,=|&()<>]+/g;

/** Knows the user's checkouts, and gives the workspace's path for a path in any of them. */
export class WaysBack {
  /** The longest is first, because a worktree can be inside another. */
  readonly roots: string[];
  private readonly tracked: ReadonlySet<string>;

  constructor(
    roots: readonly string[],
    readonly workspace: string,
    /** The folder that holds the workspace, and what is installed for it. */
    readonly ownFolder: string,
    readonly files: readonly string[],
  ) {
    this.roots = roots.map(realPath).sort((a, b) => b.length - a.length);
    this.tracked = new Set(files);
  }

  /** The path from the root of the checkout that it is in, under any spelling. */
  withinCheckout(path: string): string | undefined {
    return isAbsolute(path) ? (this.withinAsSpelled(path) ?? this.withinAsSpelled(realPath(path))) : undefined;
  }

  private withinAsSpelled(path: string): string | undefined {
    const root = this.roots.find((each) => isInside(each, path));
    return root === undefined || isInside(this.ownFolder, path) ? undefined : relative(root, path).replaceAll(sep, '/');
  }

  /** Whether a path from the root is a file or folder of the tree that is run. */
  isTracked(path: string): boolean {
    return path === '' || this.tracked.has(path) || this.files.some((file) => file.startsWith(`${path}/`));
  }

  /** The workspace's path for a path in a checkout. Any other path stays as it is. */
  moved(path: string, applies: (within: string) => boolean = () => true): string {
    const within = this.withinCheckout(path);
    if (within === undefined || !applies(within)) return path;
    return join(this.workspace, within) + (path.endsWith('/') ? '/' : '');
  }

  /** Where a link should lead instead, if it leads to the project's own files in a checkout. */
  movedTargetOf(link: string): string | undefined {
    const within = this.withinAsSpelled(realPath(link));
    return within === undefined || NOT_THE_PROJECT.test(within) ? undefined : join(this.workspace, within);
  }

  /** A text with each path in it moved. */
  movedInText(text: string, applies?: (within: string) => boolean): string {
    // A root may have a space in it, which would end any other path.
    const roots = this.roots.map((root) => `${escapeRegExp(root)}[^\\s"'\`:;,=|&()<>]*`);
    const paths = new RegExp([...roots.map((root) => `(?<![\\w.~-])${root}`), PATH_IN_TEXT.source].join('|'), 'g');
    return text.replace(paths, (path) => {
      const slashes = /^\/*(?=\/)/.exec(path)?.[0] ?? '';
      // Two slashes start a host's name.
      if (slashes === '/') return path;
      return slashes + this.moved(path.slice(slashes.length), applies);
    });
  }
}
