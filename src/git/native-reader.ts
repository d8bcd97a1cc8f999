import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { type Git, LITTLE_MEMORY, MOST_STARTS, startFailure, stoppedFailure, withConfig } from './git.js';
import type { GitObject, ObjectReader, Ref, Visitor, Wanted } from './object-reader.js';
import { listRefs } from './refs.js';
import { wasStopped } from './signals.js';

interface Request {
  name: string;
  maxBytes: number;
  resolve(object: GitObject | undefined): void;
  reject(error: unknown): void;
}

const NEWLINE = 0x0a;
const ANSWERED: Request = { name: '', maxBytes: 0, resolve() {}, reject() {} };

/** Reads any number of objects through one `git cat-file`. It also takes revisions, such as `HEAD`. */
export class NativeReader implements ObjectReader {
  private child: ChildProcessWithoutNullStreams | undefined;
  private requests: Request[] = [];
  private answered = 0;
  private sent = 0;
  private stops = 0;
  private closed = false;
  private header = '';
  private body: { object: GitObject; received: number } | undefined;

  constructor(private readonly git: Git) {}

  read(name: string, maxBytes = Number.POSITIVE_INFINITY): Promise<GitObject | undefined> {
    if (/[\r\n]/.test(name)) return Promise.resolve(undefined);
    return new Promise((resolve, reject) => this.ask({ name, maxBytes, resolve, reject }));
  }

  readEach<W extends Wanted>(wanted: readonly W[], visit: Visitor<W>): Promise<void> {
    return new Promise((done, reject) => {
      let visited = 0;
      const resolve = (object: GitObject | undefined): void => {
        try {
          visit(object, wanted[visited++] as W);
        } catch (error) {
          reject(error);
        }
        if (visited === wanted.length) done();
      };
      if (wanted.length === 0) done();
      for (const { oid, maxBytes = Number.POSITIVE_INFINITY } of wanted)
        this.ask({ name: oid, maxBytes, resolve, reject });
    });
  }

  refs(prefix: string): Promise<Ref[]> {
    return listRefs(this.git, [prefix]).then((refs) => refs.map(({ name, oid }) => ({ name, oid })));
  }

  async close(): Promise<void> {
    this.closed = true;
    this.child?.stdin.end();
  }

  private ask(request: Request): void {
    // Requests made in one turn travel in one write.
    if (this.sent === this.requests.length) process.nextTick(() => this.send());
    this.requests.push(request);
  }

  private send(): void {
    if (this.closed || this.sent === this.requests.length) return;
    this.child ??= this.start();
    const names = this.requests.slice(this.sent).map(({ name }) => `${name}\n`);
    this.sent = this.requests.length;
    this.child.stdin.write(names.join(''));
  }

  private start(): ChildProcessWithoutNullStreams {
    const child = this.git.start(withConfig(LITTLE_MEMORY, 'cat-file', '--batch'));
    child.stderr.resume();
    child.stdout.on('data', (chunk: Buffer) => this.receive(chunk));
    child.on('error', (error) => this.rejectAll(startFailure(error)));
    child.on('close', (exitCode, signal) => this.recover(wasStopped(exitCode, signal)));
    return child;
  }

  private rejectAll(error: unknown): void {
    for (const request of this.requests.splice(0).slice(this.answered)) request.reject(error);
    this.answered = this.sent = 0;
  }

  /** git dies on a corrupt object, and only then is that one unreadable. A new process takes the rest. */
  private recover(stopped: boolean): void {
    this.child = undefined;
    this.header = '';
    this.body = undefined;
    if (stopped && ++this.stops >= MOST_STARTS) this.rejectAll(stoppedFailure());
    if (!stopped && this.answered < this.sent) this.answer(undefined);
    this.sent = this.answered;
    this.send();
  }

  private receive(chunk: Buffer): void {
    let at = 0;
    while (at < chunk.length) {
      if (this.body) {
        const { object, received } = this.body;
        const taken = Math.min(chunk.length - at, object.size + 1 - received);
        if (received < object.bytes.length) chunk.copy(object.bytes, received, at, at + taken);
        at += taken;
        this.body.received += taken;
        if (this.body.received <= object.size) continue;
        this.body = undefined;
        this.answer(object);
      } else {
        const end = chunk.indexOf(NEWLINE, at);
        this.header += chunk.toString('latin1', at, end < 0 ? chunk.length : end);
        if (end < 0) return;
        at = end + 1;
        at += this.beginObject(chunk, at);
      }
    }
  }

  /** Returns how much of the chunk it took: an object that is whole in it is not copied. */
  private beginObject(chunk: Buffer, at: number): number {
    const header = /^([0-9a-f]+) (blob|tree|commit|tag) (\d+)$/.exec(this.header);
    this.header = '';
    if (!header) {
      this.answer(undefined);
      return 0;
    }
    const size = Number(header[3]);
    const kept = size <= (this.requests[this.answered]?.maxBytes ?? 0) ? size : 0;
    const isWhole = at + size < chunk.length;
    const bytes = isWhole ? chunk.subarray(at, at + kept) : Buffer.allocUnsafe(kept);
    const object = { oid: header[1] ?? '', type: header[2] ?? '', size, bytes };
    if (isWhole) this.answer(object);
    else this.body = { object, received: 0 };
    return isWhole ? size + 1 : 0;
  }

  private answer(object: GitObject | undefined): void {
    // An answered request holds its object through its promise, so it is dropped at once.
    const request = this.requests[this.answered];
    this.requests[this.answered++] = ANSWERED;
    if (this.answered === this.requests.length) {
      this.requests = [];
      this.answered = this.sent = 0;
    }
    request?.resolve(object);
  }
}
