import { oneLine, programOutput } from '../core/render/plain-text.js';
import { clip } from '../core/util/phrases.js';
import type { Step, Watcher } from '../run/workspace/workspace.js';
import { styleOf, warn } from './terminal.js';

/** Shows a `verify` on standard error. Unless output is live, an excerpt is shown for what went wrong. */
export function progressWatcher(live: boolean): Watcher {
  const style = styleOf(process.stderr);
  const label = ({ name, where }: Omit<Step, 'command'>): string =>
    style.bold(where === 'base' ? `${name} on the base` : name);
  const running = new Map<string, number>();
  let lastCommand: string | undefined;
  let ticker: NodeJS.Timeout | undefined;
  const clearLine = (): void => void (ticker && process.stderr.write('\x1b[2K'));
  const say = (text: string): void => {
    clearLine();
    warn(text);
  };
  const tick = (): void => {
    const times = Array.from(running, ([name, started]) => `${name} ${Math.round((Date.now() - started) / 1000)} s`);
    clearLine();
    if (times.length > 0) process.stderr.write(`  ${clip(times.join(', '), (process.stderr.columns || 80) - 4)}\r`);
  };
  return {
    echo: live ? { stdout: process.stderr, stderr: process.stderr } : undefined,
    onNote: (note) => say(style.dim(`· ${oneLine(note)}`)),
    onStart(step) {
      say(
        `▸ ${label(step)}: ${style.dim(step.command === lastCommand ? 'the same command' : oneLine(clip(step.command, 200)))}`,
      );
      lastCommand = step.command;
      running.set(step.name, Date.now());
      if (!live && process.stderr.isTTY) ticker ??= setInterval(tick, 1000).unref();
    },
    onEnd(step, { summary, ok, durationMs, excerpt }) {
      running.delete(step.name);
      // A suite that passes on the base is no fault of the command's, and the verdict explains it.
      const isExplained = ok || live || (step.where === 'base' && step.name !== 'setup');
      const tail = isExplained ? '' : programOutput(excerpt).trimEnd();
      if (tail !== '')
        say(
          tail
            .split('\n')
            .map((line) => style.dim(`  │ ${clip(line, 300)}`))
            .join('\n'),
        );
      say(
        `${ok ? style.green('✓') : style.red('✗')} ${label(step)}: ${oneLine(clip(summary, 400))} ${style.dim(`${(durationMs / 1000).toFixed(1)} s`)}`,
      );
    },
  };
}
