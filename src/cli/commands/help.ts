import { Command } from 'commander';
import { badInput } from '../../core/model/errors.js';
import { clip } from '../../core/util/phrases.js';
import { readPackageFile } from '../../process/package-files.js';
import type { FableCommand } from '../command.js';

/** What `git fable -h` prints. It has to fit 24 lines of 80 columns. */
export const FIRST_STEPS = `Usage: git fable <command> [options]

  init            Set this repository up: find its tests, and try them.
  hooks install   Let git push refuse work that is not proven.
  verify          Run the tests, and see whether they prove your change.
  check           Give the verdict again, and run nothing.
  report --open   Show a reviewer the verdict beside the code.

Make a change with a test, run git fable verify, then commit and push.
A verdict ends with the next step. It exits with 0 for PASS and 1 for FAIL.

  git fable help           lists all commands, and the pages of the manual.
  git fable help guide     takes you through a first change.
  git fable <command> -h   gives a command's options.
`;

/** The pages of the manual that `git fable help` prints. */
const CONTENTS = {
  Start: ['guide'],
  'How to': ['failures', 'plans', 'team', 'ci', 'agents', 'releases', 'upkeep'],
  'How it works': ['verify', 'trust'],
  Reference: [
    'commands',
    'config',
    'gate',
    'guards',
    'toolchains',
    'workspace',
    'sharing',
    'reports',
    'specs',
    'consult',
    'store-format',
  ],
  Contributing: ['contributing', 'architecture', 'performance'],
};

export const TOPICS = Object.values(CONTENTS).flat();

function fullHelp(program: FableCommand): string {
  const pages = Object.entries(CONTENTS).map(([title, names]) =>
    program.createHelp().formatItem(title, 12, names.join(', '), program.createHelp()),
  );
  return `${Command.prototype.helpInformation.call(program)}
The manual (git fable help <page>):
${pages.join('\n')}

Exit codes: 0 pass, 1 not verified, 2 could not judge or bad input.
`;
}

export function addHelpCommand(program: FableCommand): void {
  program
    .command('help [topic...]')
    .examples('git fable help', 'git fable help guide', 'git fable help hooks install')
    .description('List all commands and pages, or show the help of a command or a page of the manual.')
    .action((words: string[]) => {
      const [first] = words;
      if (first === undefined) return void process.stdout.write(fullHelp(program));
      const command = words.reduce<Command | undefined>(
        (parent, word) => parent?.commands.find((child) => child.name() === word),
        program,
      );
      const page = TOPICS.includes(first) ? readPackageFile(`docs/${first}.md`) : undefined;
      if (!command && !page)
        throw badInput(`There is no command or page "${clip(words.join(' '), 60)}".`, 'git fable help');
      command?.outputHelp();
      if (page) process.stdout.write(command ? `\n${page}` : page);
    });
}
