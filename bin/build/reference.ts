import * as z from 'zod/mini';
import type { FableCommand } from '../../src/cli/command.js';
import { FIRST_STEPS, TOPICS } from '../../src/cli/commands/help.js';
import { createProgram } from '../../src/cli/program.js';
import { configSchema } from '../../src/core/config/config-schema.js';

// Generated at build time from the program itself, so that none of these can drift from it.

interface Entry {
  name: string;
  usage: string;
  description: string;
  options: [flags: string, description: string][];
  examples: string[];
}

function entriesOf(command: FableCommand, path: string[]): Entry[] {
  if (command.commands.length > 0)
    return command.commands.flatMap((child) => entriesOf(child, [...path, child.name()]));
  const options = command.options.map(({ flags, description }): [string, string] => [flags, description]);
  const name = path.join(' ');
  return [
    {
      name,
      usage: `git fable ${name} ${command.usage()}`,
      description: command.description(),
      options,
      examples: command.exampleLines,
    },
  ];
}

const EXIT_CODES = '0 pass, 1 not verified, 2 could not judge or bad input, 130 a run was interrupted.';

export function commandReference(): string {
  const sections = entriesOf(createProgram(), []).map(({ name, usage, description, options, examples }) => {
    const rows = options.map(([flags, text]) => `| \`${flags}\` | ${text} |`);
    const table = rows.length > 0 ? ['| Option | Meaning |', '|---|---|', ...rows].join('\n') : '';
    return [`## ${name}`, `\`${usage}\``, description, table, examples.map((example) => `    ${example}`).join('\n')]
      .filter(Boolean)
      .join('\n\n');
  });
  const intro = `Generated from the program by \`npm run docs\`. Commands work from any folder of the repository.\n\nExit codes: ${EXIT_CODES}\nWith \`--json\` an error is also printed as \`{"error": {"code", "message", "next"}}\`.`;
  return `${['# Commands', intro, ...sections].join('\n\n')}\n`;
}

export function manPage(): string {
  const roff = (text: string): string => text.replaceAll('\\', '\\e').replaceAll('-', '\\-').replace(/^[.']/, '\\&$&');
  const program = createProgram();
  const commands = entriesOf(program, []).flatMap(({ usage, description, options, examples }) => [
    `.SS ${roff(usage.slice('git fable '.length))}`,
    roff(description),
    ...options.flatMap(([flags, text]) => ['.TP', `\\fB${roff(flags)}\\fR`, roff(text)]),
    ...(examples.length > 0 ? ['.PP', '.nf', ...examples.map((example) => `$ ${roff(example)}`), '.fi'] : []),
  ]);
  return [
    `.TH GIT\\-FABLE 1 "" "git\\-fable ${program.version()}" "Git Manual"`,
    '.nh',
    '.ad l',
    '.SH NAME',
    'git\\-fable \\- check that the tests of a change prove it',
    '.SH SYNOPSIS',
    '\\fBgit fable\\fR \\fIcommand\\fR [\\fIoptions\\fR]',
    '.SH DESCRIPTION',
    roff(program.description()),
    '.PP',
    '.nf',
    ...FIRST_STEPS.trimEnd().split('\n').slice(2).map(roff),
    '.fi',
    '.SH COMMANDS',
    ...commands,
    '.SH EXIT STATUS',
    roff(EXIT_CODES),
    '.SH SEE ALSO',
    `${TOPICS.map((topic) => `\\fBgit fable help ${topic}\\fR`).join(', ')}\n`,
  ].join('\n');
}

export function configJsonSchema(): string {
  return `${JSON.stringify({ title: 'git fable: .fable/config.json', ...z.toJSONSchema(configSchema(), { target: 'draft-7' }) }, null, 2)}\n`;
}

export { GRAMMARS } from '../../src/core/toolchains/table.js';
