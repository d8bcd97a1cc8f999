import { Writable } from 'node:stream';
import type { Echo } from './run-command.js';

/** The command whose line is unfinished on each stream. */
const writers = new WeakMap<Writable, Writable | undefined>();

function labelling(sink: Writable, label: string): Writable {
  const own: Writable = new Writable({
    write(chunk: Buffer, _, done) {
      const writer = writers.get(sink);
      const start = writer === own ? '' : `${writer ? '\n' : ''}${label} | `;
      // Latin-1 leaves the bytes of any encoding as they are.
      const text = chunk.toString('latin1');
      writers.set(sink, text.endsWith('\n') ? undefined : own);
      sink.write(Buffer.from(start + text.replace(/\n(?!$)/g, () => `\n${label} | `), 'latin1'), () => done());
    },
  });
  return own;
}

/** For commands that run at once: each line says whose it is. */
export function labelled({ stdout, stderr }: Echo, label: string): Echo {
  return { stdout: labelling(stdout, label), stderr: labelling(stderr, label) };
}
