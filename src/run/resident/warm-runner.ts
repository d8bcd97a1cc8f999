import { join } from 'node:path';
import { warmStart } from '../../core/toolchains/direct-start.js';
import { languageOf } from '../../core/toolchains/table.js';
import type { Runner } from '../../core/toolchains/toolchain.js';
import type { CommandResult } from '../../process/run-command.js';
import { SYSTEM } from '../../process/systems.js';
import type { FileChange, ResidentLaunch, RunOfResident } from './resident.js';
import { Resident } from './resident.js';

/** No runner reads these at its start. */
const isNoSettings = (path: string): boolean =>
  /\.(?:md|rst|snap)$|^\.fable\//.test(path) ||
  (languageOf(path) !== undefined && !languageOf(path)?.settingsFiles?.test(path));

/** The resident runner of one workspace. It is started when it is first needed, and again when it cannot go on. */
export class WarmRunner {
  private current: { start: string; resident: Resident; changes: Map<string, FileChange> } | undefined;
  /** The commands that have given no resident. */
  private readonly failedStarts = new Set<string>();

  constructor(private readonly root: string) {}

  noteChange(path: string, isEdit: boolean): void {
    this.current?.changes.set(path, {
      path: join(this.root, path),
      isEdit: isEdit && this.current.changes.get(path)?.isEdit !== false,
      isSettings: !isNoSettings(path),
    });
  }

  /** Undefined if nothing has run, and `lost` if something may have, with no result. */
  async run(
    command: string,
    runner: Runner,
    launch: (command: string, options: Parameters<ResidentLaunch>[1]) => Promise<CommandResult>,
    options: RunOfResident,
  ): Promise<CommandResult | 'lost' | undefined> {
    const call = SYSTEM.hasProcessGroups ? warmStart(command, runner) : undefined;
    if (!call || this.failedStarts.has(call.start)) return undefined;
    const { start, args } = call;
    if (this.current?.start !== start || this.current.resident.isSpent) await this.stop();
    const isNew = !this.current;
    this.current ??= {
      start,
      resident: new Resident(
        (argument, settings) => launch(`${start} ${argument}`, settings),
        runner.resident?.temporary,
      ),
      changes: new Map(),
    };
    const changes = [...this.current.changes.values()];
    this.current.changes.clear();
    const result = await this.current.resident.run(args, changes, options);
    if (result === 'lost' && isNew) this.failedStarts.add(start);
    return result === 'stale' ? this.run(command, runner, launch, options) : result;
  }

  async stop(): Promise<void> {
    await this.current?.resident.stop();
    this.current = undefined;
  }
}
