import { commandWords } from '../toolchains/common/shell.js';

/** The commands that lift a stop, or vouch for a record. An agent must leave them to a person. */
export const PERSON_ONLY = ['approve', 'blocker resolve', 'plan --force', 'purge', 'sign'] as const;

/** The MCP tool that can resolve a blocker, as the end of any harness's name for it. */
export const BLOCKER_TOOL = 'fable_blocker';

const RUNS_A_SCRIPT = /(?:^|\/)(?:(?:ba|da|z)?sh|eval|pwsh|powershell)$/;
const PRINTS = /^(?:echo|printf|grep|rg|man)$/;

/** The first of those commands that a shell script runs. */
export function personOnlyIn(script: string): string | undefined {
  for (const words of commandWords(script, (outer) => outer.some((word) => RUNS_A_SCRIPT.test(word)))) {
    const at = words.findIndex(
      (word, index) =>
        /(?:^|[\\/])git-fable(?:@.*|\.\w+)?$/.test(word) ||
        (word === 'fable' && words.slice(0, index).some((each) => /(?:^|[\\/])git(?:\.exe)?$/.test(each))),
    );
    const args = at < 0 || PRINTS.test(words[0] ?? '') ? [] : words.slice(at + 1);
    if (args.includes('--help') || args.includes('-h')) continue;
    const found = PERSON_ONLY.find((command) => {
      const [name, second] = command.split(' ');
      const plain = args.filter((arg) => !arg.startsWith('-'));
      return plain[0] === name && (!second || (second.startsWith('-') ? args.includes(second) : plain[1] === second));
    });
    if (found) return found;
  }
  return undefined;
}

/** Whether a shell script sets the key that lets experiments run with no sandbox. */
export function switchesOffSandbox(script: string): boolean {
  return commandWords(script, (outer) => outer.some((word) => RUNS_A_SCRIPT.test(word))).some(
    (words) =>
      !PRINTS.test(words[0] ?? '') &&
      /(?:^|[ /\\])git(?:\.exe)? .*\bfable\.sandbox[ =](?:off|false|no|0)\b/i.test(words.join(' ')),
  );
}
