import { Command } from 'commander';

/** A command with examples, for its help, the command reference and the man page. */
export class FableCommand extends Command {
  declare readonly commands: readonly FableCommand[];
  exampleLines: string[] = [];

  override createCommand(name?: string): FableCommand {
    return new FableCommand(name);
  }

  examples(...lines: string[]): this {
    this.exampleLines = lines;
    return this.addHelpText('after', `\nExample:\n${lines.map((line) => `  ${line}`).join('\n')}`);
  }

  /** A command that only groups others shows the first example of each. */
  addGroupExamples(): this {
    for (const group of this.commands.filter(({ exampleLines }) => exampleLines.length === 0))
      group.addGroupExamples().examples(...group.commands.flatMap(({ exampleLines }) => exampleLines[0] ?? []));
    return this;
  }
}

/** Starts a command that prints a result, with `--json` and some shared sets of options. */
export function define(
  parent: FableCommand,
  usage: string,
  optionSets: ((command: FableCommand) => unknown)[] = [],
): FableCommand {
  const command = parent.command(usage).option('--json', 'print the result as JSON');
  for (const addOptions of optionSets) addOptions(command);
  return command;
}
