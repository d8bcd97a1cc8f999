import type { Command } from 'commander';
import { badInput } from '../../core/model/errors.js';
import { clip } from '../../core/util/phrases.js';
import { readPackageFile } from '../../process/package-files.js';
import type { FableCommand } from '../command.js';

/** The pages of the manual that `git fable help` prints. */
export const TOPICS = [
  'guide',
  'failures',
  'team',
  'parts',
  'changes',
  'challenges',
  'compare',
  'systems',
  'glossary',
  'plans',
  'verify',
  'toolchains',
  'needs',
  'workspace',
  'sandbox',
  'guards',
  'smoke',
  'captures',
  'reports',
  'ci',
  'sets',
  'releases',
  'agents',
  'consult',
  'specs',
  'config',
  'gate',
  'sharing',
  'trust',
  'upkeep',
  'commands',
  'store-format',
  'architecture',
  'contributing',
  'performance',
];

export function addHelpCommand(program: FableCommand): void {
  program
    .command('help [topic...]')
    .examples('git fable help guide', 'git fable help hooks install')
    .description(`Show the help of a command, or a page of the manual: ${TOPICS.join(', ')}.`)
    .action((words: string[]) => {
      const [first = ''] = words;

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
