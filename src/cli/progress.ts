import { oneLine, programOutput } from '../core/render/plain-text.js';
import { clip } from '../core/util/phrases.js';
import type { Step, Watcher } from '../run/workspace/workspace.js';
import { styleOf, warn } from './terminal.js';

/** Shows a `verify` on standard error. Unless output is live, an excerpt is shown for what went wrong. */
export function progressWatcher(live: boolean): Watcher {
  const style = styleOf(process.stderr);
  const label = ({ name, where }: Omit<Step, 'command'>): string =>
    style.bold(where === 'base' ? `${name} on the base` : name);
  let ticker: NodeJS.Timeout | undefined;
  return {
    echo: live ? { stdout: process.stderr, stderr: process.stderr } : undefined,
    onNote: (note) => warn(style.dim(`· ${oneLine(note)}`)),
    onStart(step) {
      warn(`▸ ${label(step)}: ${style.dim(oneLine(clip(step.command, 200)))}`);
      const started = Date.now();
      clearInterval(ticker);
      if (live || !process.stderr.isTTY) return;
      ticker = setInterval(
        () => process.stderr.write(`  ${Math.round((Date.now() - started) / 1000)} s\r`),
        1000,
      ).unref();
    },
    onEnd(step, { summary, ok, durationMs, excerpt }) {
      clearInterval(ticker);
      // A suite that passes on the base is no fault of the command's, and the verdict explains it.
      const isExplained = ok || live || (step.where === 'base' && step.name !== 'setup');
      const tail = isExplained ? '' : programOutput(excerpt).trimEnd();
      if (tail !== '')
        warn(
          tail
            .split('\n')
            .map((row) => style.dim(`  │ ${clip(row, 300)}`))
            .join('\n'),
        );
      warn(
        `${ok ? style.green('✓') : style.red('✗')} ${label(step)}: ${oneLine(clip(summary, 400))} ${style.dim(`${(durationMs / 1000).toFixed(1)} s`)}`,
      );
    },
  };
}
