import { oneLine, programOutput } from '../core/render/plain-text.js';
import { clip } from '../core/util/phrases.js';
import type { Step, Watcher } from '../run/watcher.js';
import { styleOf, warn } from './terminal.js';

/**
 * Shows a `verify` on standard error: a line for each check, and a count of the experiments. With `isVerbose` it shows
 * each command and its output. Otherwise an excerpt is shown for what went wrong.
 */
export function progressWatcher(isVerbose: boolean): Watcher {
  const style = styleOf(process.stderr);
  const titleOf = ({ name, where }: Omit<Step, 'command'>): string => (where === 'base' ? `${name} on the base` : name);
  const running = new Map<string, { title: string; since: number }>();
  const experiments = { count: 0, since: 0 };
  let ticker: NodeJS.Timeout | undefined;
  const clearLine = (): void => void (ticker && process.stderr.write('\x1b[2K'));
  const say = (text: string): void => {
    clearLine();
    warn(text);
  };
  const seconds = (ms: number): string => style.dim(`${(ms / 1000).toFixed(1)} s`);
  const tick = (): void => {
    const times = Array.from(
      running.values(),
      ({ title, since }) => `${title}, ${Math.round((Date.now() - since) / 1000)} s`,
    );
    clearLine();
    if (times.length > 0)
      process.stderr.write(`  ${clip(oneLine(times.join('; ')), (process.stderr.columns || 80) - 4)}\r`);
  };
  return {
    echo: isVerbose ? { stdout: process.stderr, stderr: process.stderr } : undefined,
    onNote: (note) => say(style.dim(`· ${oneLine(note)}`)),
    onStart(step) {
      const { isExperiment, name } = step;
      const title = oneLine(titleOf(step));
      if (isExperiment && experiments.count++ === 0) experiments.since = Date.now();
      if (isVerbose) say(`▸ ${style.bold(title)}: ${style.dim(oneLine(step.command))}`);
      else if (!isExperiment) say(`▸ ${style.bold(title)}`);
      else if (experiments.count === 1)
        say(`▸ ${style.bold('experiments')}: the tests on the base's code, and on altered code`);
      running.set(
        name,
        isExperiment
          ? { title: `${experiments.count}: ${title}`, since: experiments.since }
          : { title, since: Date.now() },
      );
      if (!isVerbose && process.stderr.isTTY) ticker ??= setInterval(tick, 1000).unref();
      if (ticker) tick();
    },
    onEnd(step, { summary, ok, durationMs, excerpt, isNews }) {
      running.delete(step.name);
      if (step.isExperiment && !isVerbose && !isNews) return;
      // A suite that passes on the base is no fault of the command's.
      const isExplained = ok || isVerbose || (step.where === 'base' && step.name !== 'setup');
      const tail = isExplained ? '' : programOutput(excerpt).trimEnd();
      if (tail !== '')
        say(
          tail
            .split('\n')
            .map((line) => style.dim(`  │ ${clip(line, 300)}`))
            .join('\n'),
        );
      const mark = ok ? style.green('✓') : style.red('✗');
      say(`${mark} ${style.bold(oneLine(titleOf(step)))}: ${oneLine(clip(summary, 400))} ${seconds(durationMs)}`);
    },
    onExperiments({ ran, reused }) {
      const counts = [
        ran > 0 && `${ran} ran`,
        reused > 0 && `${reused} reused, because nothing that they depend on has changed`,
      ];
      const time = ran > 0 && experiments.since > 0 ? ` ${seconds(Date.now() - experiments.since)}` : '';
      if (ran + reused > 0)
        say(`${style.green('✓')} ${style.bold('experiments')}: ${counts.filter(Boolean).join(', ')}${time}`);
    },
  };
}
