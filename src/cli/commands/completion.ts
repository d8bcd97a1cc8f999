import { Argument, type Command } from 'commander';
import { HARNESSES } from '../../core/model/agent-files.js';
import { EFFORTS, ROLES } from '../../core/model/consultation.js';
import { EVIDENCE_TYPES } from '../../core/model/evidence-types.js';
import { GUARDS } from '../../core/model/guards.js';
import { ASPECTS, REVIEW_VERDICTS } from '../../core/model/records.js';
import type { Verdict } from '../../core/model/verdict.js';
import type { FableCommand } from '../command.js';
import { say } from '../terminal.js';
import { TOPICS } from './help.js';

// Each script asks the program, so none goes out of date. Where it offers nothing, the shell offers files.
// git's own completion looks for functions of these names.
const SCRIPTS = {
  bash: `_git_fable() {
  local at=0 IFS=$'\\n'
  while ((at < COMP_CWORD)) && [[ \${COMP_WORDS[at]} != fable && \${COMP_WORDS[at]} != *git-fable ]]; do ((++at)); done
  COMPREPLY=($(git-fable completion bash -- "\${COMP_WORDS[@]:at+1:COMP_CWORD-at}" 2>/dev/null))
}
complete -o default -F _git_fable git-fable`,
  zsh: `_git-fable() {
  local -a found=(\${(f)"$(git-fable completion zsh -- "\${(@)words[2,CURRENT]}" 2>/dev/null)"})
  if (($#found)); then compadd -a found; else _files; fi
}
(($+functions[compdef])) || { autoload -Uz compinit && compinit; }
compdef _git-fable git-fable`,
  fish: `function __git_fable_words
  set -l words (commandline -opc)
  set -l current (commandline -ct)
  git-fable completion fish -- $words[2..] "$current" 2>/dev/null; or __fish_complete_path "$current"
end
complete -c git-fable -f -a '(__git_fable_words)'`,
};

const verdict = async (): Promise<Verdict> => (await import('../../workflows/judge/check.js')).check();
const criterionRefs = async (): Promise<string[]> => (await verdict()).criteria.map(({ ref }) => ref);
const checkNames = async (): Promise<string[]> => (await verdict()).checks.map(({ name }) => name);
const recordIds = async (): Promise<string[]> =>
  (await (await import('../../workflows/read/log.js')).readLedger()).map(({ id }) => id);

async function remoteNames(): Promise<string[]> {
  return (await import('../../change/session.js')).inRepo({}, (repo) => repo.remoteNames());
}

/** By the name of an option or an argument. */
const VALUES: Record<string, readonly string[] | typeof criterionRefs> = {
  criterion: criterionRefs,
  subject: criterionRefs,
  line: criterionRefs,
  'criterion-or-plan': criterionRefs,
  check: checkNames,
  id: recordIds,
  remote: remoteNames,
  type: EVIDENCE_TYPES,
  verdict: REVIEW_VERDICTS,
  aspect: ASPECTS,
  effort: EFFORTS,
  role: ROLES,
  harness: HARNESSES,
  guard: GUARDS,
  topic: TOPICS,
};

function valuesOf(taker: { name(): string; argChoices?: string[] } | undefined): readonly string[] | Promise<string[]> {
  const values = taker?.argChoices ?? VALUES[taker?.name() ?? ''] ?? [];
  return typeof values === 'function' ? values().catch(() => []) : values;
}

/** What the last of the words after `git fable` can become. */
async function candidates(program: FableCommand, words: readonly string[]): Promise<readonly string[]> {
  const [typed, current = ''] = [words.slice(0, -1), words.at(-1)];
  const command = typed.reduce(
    (parent, word) => parent.commands.find((child) => child.name() === word) ?? parent,
    program,
  );
  const names = ({ commands }: Command): string[] => commands.map((child) => child.name());
  const option = command.options.find(
    ({ long, short, required }) => required && [long, short].includes(typed.at(-1) ?? ''),
  );
  if (option) return valuesOf(option);
  if (current.startsWith('-')) return command.options.flatMap(({ long }) => long ?? []);
  const asked = command.name() === 'help' ? program : command;
  return [...new Set([...names(asked), ...(await valuesOf(command.registeredArguments[0]))])];
}

export function addCompletionCommand(program: FableCommand): void {
  program
    .command('completion')
    .examples(
      'eval "$(git fable completion bash)"    # in ~/.bashrc; the same with zsh in ~/.zshrc',
      'git fable completion fish | source     # in ~/.config/fish/config.fish',
    )
    .description("Print the completion script for bash, zsh or fish. In bash it needs git's own completion.")
    .addArgument(new Argument('<shell>').choices(Object.keys(SCRIPTS)))
    .argument('[words...]', 'for that script: the words to complete')
    .action(async (shell: keyof typeof SCRIPTS, words: string[]) => {
      const lines =
        words.length === 0
          ? [SCRIPTS[shell]]
          : (await candidates(program, words)).filter((word) => word.startsWith(words.at(-1) ?? ''));
      if (lines.length > 0) say(lines.join('\n'));
      else process.exitCode = 1;
    });
}
