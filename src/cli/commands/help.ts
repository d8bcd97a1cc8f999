import type { Command } from 'commander';
import { FableError } from '../../model/errors.js';
import { clip } from '../../model/phrases.js';
import { readPackageFile } from '../../process/package-files.js';

/** The pages of the manual that `git fable help` prints. */
export const TOPICS = ['guide', 'plans', 'config', 'gate', 'sharing'];

export function addHelpCommand(program: Command): void {
  program
    .command('help [topic...]')
    .description(`Show the help of a command, or a page of the manual: ${TOPICS.join(', ')}.`)
    .action((words: string[]) => {
      const [first = ''] = words;
      if (TOPICS.includes(first)) {
        process.stdout.write(readPackageFile(`docs/${first}.md`));
        return;
      }
      const command = words.reduce<Command | undefined>(
        (parent, word) => parent?.commands.find((child) => child.name() === word),
        program,
      );
      if (!command)
        throw new FableError(
          'bad-input',
          `There is no command or page "${clip(words.join(' '), 60)}".`,
          'git fable help',
        );
      command.outputHelp();
    });
}
