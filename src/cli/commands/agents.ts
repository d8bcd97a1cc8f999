import { Argument, Option } from 'commander';
import type { ConsultOptions } from '../../consult/request.js';
import type { HookEvent } from '../../core/agents/protocols.js';
import { HARNESSES, type Harness } from '../../core/model/agent-files.js';
import { EFFORTS, ROLES } from '../../core/model/consultation.js';
import { consultationFacts, renderConsultation, renderHeadroom } from '../../core/render/consult.js';
import { oneLine } from '../../core/render/plain-text.js';
import type { Style } from '../../core/render/style.js';
import { renderCheck } from '../../core/render/verdict.js';
import { LIMITS } from '../../core/util/limits.js';
import { listSome } from '../../core/util/phrases.js';
import { decodeLoosely } from '../../core/util/text.js';
import type { AgentOptions, AgentResult } from '../../workflows/agents/agent-install.js';
import type { FixOptions } from '../../workflows/agents/fix.js';
import { define, type FableCommand } from '../command.js';
import { interruptibly, untilStopped } from '../interrupts.js';
import { seconds, withBase } from '../options.js';
import { progressWatcher } from '../progress.js';
import { EXIT, type JsonFlag, present, readStandardInput, say, warn } from '../terminal.js';

type Timed = JsonFlag & { timeout?: number };

function setUpLines({ files, notes, dry_run }: AgentResult, style: Style): string[] {
  const verbs = dry_run
    ? { created: 'Would create', updated: 'Would update', removed: 'Would remove' }
    : { created: 'Created', updated: 'Updated', removed: 'Removed' };
  return [
    ...files.map(({ path, what, action }) =>
      action === 'unchanged' ? style.dim(`Unchanged ${path}`) : `${verbs[action]} ${path}: ${what}`,
    ),
    ...notes.map((note) => style.dim(`Note: ${note}`)),
  ];
}

function withAgentChoice(command: FableCommand): FableCommand {
  return command
    .option('--profile <name>', 'default: the eligible one with most headroom')
    .option('--model <model>', "one of the profile's allow-list (default: its first)")
    .option('--effort <level>', `${EFFORTS.join(', ')} (default: high, and medium for implement)`)
    .option('--timeout <seconds>', 'end the agent after this long (default: 3600)', seconds);
}

function addSetUpCommands(program: FableCommand): void {
  const agent = program
    .command('agent')
    .description('Set a coding agent up, so that it cannot say "done" without proof.');
  const workflows = () => import('../../workflows/agents/agent-install.js');
  define(agent, 'install <harness>')
    .description(`Merge the skill, the MCP server and the hooks into the settings of: ${HARNESSES.join(', ')}.`)
    .examples('git fable agent install claude --pre-edit', 'git fable agent install codex --dry-run')
    .option('--pre-edit', 'also refuse edits before there is a plan, and outside its scope')
    .option('--dry-run', 'say what would change')
    .action(async (harness: string, flags: AgentOptions & JsonFlag) => {
      const result = await (await workflows()).installAgent({ ...flags, harness });
      present(flags, result, (style) => setUpLines(result, style));
    });
  define(agent, 'uninstall <harness>')
    .description('Take them out again, and leave the rest of those settings.')
    .examples('git fable agent uninstall claude')
    .option('--dry-run', 'say what would change')
    .action(async (harness: string, flags: AgentOptions & JsonFlag) => {
      const result = await (await workflows()).uninstallAgent({ ...flags, harness });
      present(flags, result, (style) => setUpLines(result, style));
    });

  agent
    .command('hook')
    .examples('echo {} | git fable agent hook stop --harness claude')
    .description("What the installed hooks run. It reads the harness's JSON, and answers in its protocol.")
    .addArgument(new Argument('<event>').choices(['stop', 'pre-edit', 'pre-tool'] satisfies HookEvent[]))
    .addOption(new Option('--harness <harness>', 'whose protocol to speak').choices(HARNESSES).default('generic'))
    .action(async (event: HookEvent, { harness }: { harness: Harness }) => {
      const [{ hookOutput, parseHookInput }, hooks] = await Promise.all([
        import('../../core/agents/protocols.js'),
        import('../../workflows/agents/agent-hooks.js'),
      ]);
      const input = parseHookInput(
        process.stdin.isTTY ? '' : decodeLoosely(await readStandardInput(LIMITS.hookInputBytes)),
        harness,
      );
      const answer = await hooks.answerHook(event, input);
      const { stdout, stderr, exitCode } = hookOutput(harness, event, answer);
      if (stdout) say(stdout);
      if (stderr) warn(stderr);
      process.exitCode = exitCode;
    });

  program
    .command('mcp')
    .examples('git fable mcp')
    .description('Serve the Model Context Protocol on standard input and output.')
    .action(async () => {
      const { serve } = await import('../../mcp/server.js');
      await untilStopped((signal) => serve(program.version() ?? '', signal));
    });
}

export function addAgentCommands(program: FableCommand): void {
  addSetUpCommands(program);

  define(program, 'consult <role>', [withBase, withAgentChoice])
    .description(`Ask one of your own agent CLIs for one turn, as: ${ROLES.join(', ')}.`)
    .examples(
      'git fable consult adversarial_review --brief "Can the redirect still loop?"',
      'git fable consult implement --confirmed --resume <id> --brief "Make that fix"',
    )
    .requiredOption('--brief <text>', 'what it is to do (- reads standard input)')
    .option('--material <path...>', 'further files and folders that it may read')
    .option('--target-repo <dir>', 'default: this repository')
    .option('--scope <text>', 'for plan: what the plan is to cover')
    .option('--confirmed', 'let it edit files and run commands')
    .option('--git-write-override', 'let it commit and push too')
    .option('--resume <id>', 'go on with an earlier consultation')
    .option('--alias-hosts', 'replace the host names and addresses in the brief')
    .action(async (role: string, flags: ConsultOptions & Timed) => {
      const { consult } = await import('../../workflows/agents/consult.js');
      const brief =
        flags.brief === '-' ? decodeLoosely(await readStandardInput(4 * LIMITS.textCharacters)) : flags.brief;
      const { onNote } = progressWatcher(false);
      const result = await interruptibly((signal) =>
        consult({ ...flags, role, brief, timeoutSeconds: flags.timeout, signal, onNote }),
      );
      present(flags, result, (style) => renderConsultation(result, style));
      const failed = result.failure?.kind === 'interrupted' ? EXIT.interrupted : EXIT.cannotJudge;
      process.exitCode = result.failure ? failed : result.supports === false ? EXIT.notVerified : EXIT.pass;
    });

  define(program, 'headroom')
    .description("Show each profile's usage and cooldown, and which one consult would pick. It starts no agent.")
    .examples('git fable headroom')
    .option('--model <model>', "default: each profile's first")
    .action(async (flags: JsonFlag & { model?: string }) => {
      const result = await (await import('../../workflows/agents/consult.js')).headroom(flags);
      present(flags, result, (style) => renderHeadroom(result, style));
    });

  define(program, 'fix', [withBase, withAgentChoice])
    .description(
      'Have an agent fix a failing change, and verify again, until it passes or needs a person. It commits nothing.',
    )
    .examples('git fable fix --confirmed')
    .option('--confirmed', 'let the agent edit files and run commands')
    .action(async (flags: FixOptions & Timed) => {
      const { fix } = await import('../../workflows/agents/fix.js');
      const result = await interruptibly((signal) =>
        fix({ ...flags, timeoutSeconds: flags.timeout, ...progressWatcher(false), signal }),
      );
      const { outcome, message, attempts, verdict } = result;
      present(flags, result, (style) => [
        (outcome === 'passed' || !verdict.allowed) && renderCheck(verdict, style),
        ...attempts.flatMap(({ changed, consultation }, index) => [
          `Attempt ${index + 1} changed ${oneLine(listSome(changed, 5)) || 'nothing'}. ${consultation.id ? style.dim(consultationFacts(consultation)) : ''}`,
          ...consultation.warnings.map((warning) => style.bold(style.yellow(oneLine(warning)))),
        ]),
        style.bold(oneLine(message)),
      ]);
      const failed = outcome === 'agent-failed' ? EXIT.cannotJudge : EXIT.notVerified;
      process.exitCode = outcome === 'passed' ? EXIT.pass : outcome === 'interrupted' ? EXIT.interrupted : failed;
    });
}
