import type { Node } from 'web-tree-sitter';
import { memoised } from '../../util/collections.js';
import type { Grammar, GrammarFiles } from '../syntax/grammar.js';
import { loadGrammar } from '../syntax/grammar.js';
import { childrenOf, nodesOf } from '../syntax/nodes.js';

/** One simple command of a script. */
export interface Step {
  /** As they are written, with their quotes. Redirections are among them. */
  words: string[];
  /** All between it and the step before it, such as `&&` or `; then`. */
  joiner: string;
  start: number;
  end: number;
  /** Where the subshell around it ends. A `cd` holds until there. */
  scopeEnd: number;
}

let bash: Grammar | undefined;

/** Whatever reads a command calls this first, so that reading needs no `await`. */
export async function loadShell(files: GrammarFiles): Promise<void> {
  bash ??= await loadGrammar('bash', (name) => files(name, false));
}

const COMMAND = /^(?:(?:declaration_|unset_|test_)?command|variable_assignments?)$/;

/** `isInner`: it is inside a word of another command, as in `$(…)`. */
type Command = Omit<Step, 'joiner'> & { isInner: boolean };

function commandsIn(root: Node): Command[] {
  const commands: Command[] = [];
  const stack = [{ node: root, scopeEnd: root.endIndex, isInner: false, isWord: false, redirections: [] as Node[] }];
  for (let next = stack.pop(); next; next = stack.pop()) {
    const { node, scopeEnd, isInner, isWord, redirections } = next;
    const [children, isCommand] = [childrenOf(node), COMMAND.test(node.type) && !isWord];
    if (isCommand) {
      const own = node.type === 'variable_assignment' ? [node] : node.children;
      const words = [...own, ...redirections].filter(
        (word): word is Node => word !== null && !word.isExtra && word.text !== '',
      );
      const end = words.at(-1)?.endIndex ?? node.endIndex;
      commands.push({ words: words.map(({ text }) => text), start: node.startIndex, end, scopeEnd, isInner });
    }
    // The grammar hangs a redirection on the whole list or pipeline that it follows.
    const hung = node.type === 'redirected_statement' ? children.slice(1).flatMap(wordsOfRedirection) : [];
    for (const child of children.toReversed())
      stack.push({
        node: child,
        scopeEnd: /^subshell$|_substitution$/.test(node.type) ? node.endIndex : scopeEnd,
        isInner: isInner || node.type.endsWith('_substitution'),
        isWord: isCommand,
        redirections:
          child === children[0] && hung.length > 0
            ? hung
            : child.endIndex === node.endIndex && !isCommand
              ? redirections
              : [],
      });
  }
  return commands;
}

const wordsOfRedirection = (node: Node): Node[] =>
  node.type === 'heredoc_redirect' ? nodesOf(node, 'heredoc_body') : [node];

const commandsOf = memoised((script: string): Command[] => {
  if (!bash) throw new Error('The grammar of shell scripts is not loaded');
  return bash.withTree(script, commandsIn) ?? [];
});

export function stepsOf(script: string): Step[] {
  const steps = commandsOf(script).filter(({ isInner }) => !isInner);
  return steps.map((step, at) => ({
    ...step,
    joiner:
      script
        .slice(steps[at - 1]?.end ?? 0, step.start)
        .replace(/\\\r?\n/g, '')
        .trim() || (at > 0 ? '\n' : ''),
  }));
}

export const unquoted = (word: string): string => word.replace(/"([^"]*)"|'([^']*)'/g, '$1$2');

/** A word as the shell gives it to a program, but for variables and globs. */
export const valueOfWord = (word: string): string =>
  word.replace(
    /"((?:[^"\\]|\\.)*)"|'([^']*)'|\\(.)/gs,
    (_, double?: string, single?: string, escaped?: string) =>
      double?.replace(/\\(["\\$`])/g, '$1') ?? single ?? escaped ?? '',
  );

/** The words of every command of a script. A quoted argument can be a script too, as after `sh -c`, so its commands follow. */
export function commandWords(script: string, takesScripts = (_words: string[]): boolean => true): string[][] {
  const nested = (word: string): string[][] =>
    /\s/.test(word) && word.length < script.length ? commandWords(word, takesScripts) : [];
  return commandsOf(script)
    .map(({ words }) => words.map(valueOfWord))
    .flatMap((words) => [words, ...(takesScripts(words) ? words.flatMap(nested) : [])]);
}
