import type { FableCommand } from './command.js';
import { addAcrossCommands } from './commands/across.js';
import { addEvidenceCommand } from './commands/add-evidence.js';
import { addAgentCommands } from './commands/agents.js';
import { addBlockerCommands } from './commands/blocker.js';
import { addCiCommand } from './commands/ci.js';
import { addCompletionCommand } from './commands/completion.js';
import { addGuardCommands } from './commands/guard.js';
import { addHelpCommand, FIRST_STEPS } from './commands/help.js';
import { addHookCommands } from './commands/hooks.js';
import { addImportCommand } from './commands/import.js';
import { addJudgeCommands } from './commands/judge.js';
import { addKeepCommands } from './commands/keep.js';
import { addPlanCommands } from './commands/plan.js';
import { addReadCommands } from './commands/read.js';
import { addShareCommands } from './commands/share.js';
import { addVerifyCommands } from './commands/verify.js';
import { emptyProgram } from './parse.js';

export function createProgram(): FableCommand {
  const program = emptyProgram().description(
    "Checks that a change's tests really prove it, and stores the proof in git.",
  );
  program.helpInformation = () => FIRST_STEPS;

  program.commandsGroup('Plan:');
  addPlanCommands(program);
  addBlockerCommands(program);
  addImportCommand(program);
  program.commandsGroup('Prove:');
  addVerifyCommands(program);
  addEvidenceCommand(program);
  addGuardCommands(program);
  program.commandsGroup('Judge:');
  addJudgeCommands(program);
  addAcrossCommands(program);
  program.commandsGroup('Read:');
  addReadCommands(program);
  addHelpCommand(program);
  program.commandsGroup('Share:');
  addShareCommands(program);
  addHookCommands(program);
  addCiCommand(program);
  program.commandsGroup('Keep:');
  addKeepCommands(program);
  addCompletionCommand(program);
  program.commandsGroup('Agents:');
  addAgentCommands(program);
  return program.addGroupExamples();
}
