import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { type Git, startFailure } from './git.js';
import type { GitObject, ObjectReader, Ref } from './object-reader.js';
import { listRefs } from './refs.js';

interface Request {
  name: string;
  maxBytes: number;
  resolve(object: GitObject | undefined): void;
  reject(error: unknown): void;
}

const NEWLINE = 0x0a;

/** Reads any number of objects through one `git cat-file`. It also takes revisions, such as `HEAD`. */
export class NativeReader implements ObjectReader {
  private child: ChildProcessWithoutNullStreams | undefined;
  private requests: Request[] = [];
  private answered = 0;
  private sent = 0;
  private closed = false;
  private header = '';
  private body: { object: GitObject; received: number } | undefined;

  constructor(private readonly git: Git) {}

  read(name: string, maxBytes = Number.POSITIVE_INFINITY): Promise<GitObject | undefined> {
    if (/[\r\n]/.test(name)) return Promise.resolve(undefined);
    return new Promise((resolve, reject) => {
      // Requests made in one turn travel in one write.
      if (this.sent === this.requests.length) process.nextTick(() => this.send());
      this.requests.push({ name, maxBytes, resolve, reject });
    });
  }

  refs(prefix: string): Promise<Ref[]> {
    return listRefs(this.git, [prefix]).then((refs) => refs.map(({ name, oid }) => ({ name, oid })));
  }

  async close(): Promise<void> {
    this.closed = true;
    this.child?.stdin.end();
  }

  private send(): void {
    if (this.closed || this.sent === this.requests.length) return;
    this.child ??= this.start();
    const names = this.requests.slice(this.sent).map(({ name }) => `${name}\n`);
    this.sent = this.requests.length;
    this.child.stdin.write(names.join(''));
  }

  private start(): ChildProcessWithoutNullStreams {
    const child = this.git.start(['cat-file', '--batch']);
    child.stderr.resume();
    child.stdout.on('data', (chunk: Buffer) => this.receive(chunk));
    child.on('error', (error) => {
      for (const request of this.requests.splice(0).slice(this.answered)) request.reject(startFailure(error));
      this.answered = this.sent = 0;
    });
    child.on('close', () => this.recover());
    return child;
  }

  /** git dies on a corrupt object: that one is unreadable, and a new process takes the rest. */
  private recover(): void {
    this.child = undefined;
    this.header = '';
    this.body = undefined;
    if (this.answered < this.sent) this.answer(undefined);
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
        this.beginObject();
      }
    }
  }

  private beginObject(): void {
    const [, oid, type, digits] = /^([0-9a-f]+) (blob|tree|commit|tag) (\d+)$/.exec(this.header) ?? [];
    this.header = '';
    if (!oid || !type) {
      this.answer(undefined);
      return;
    }
    const size = Number(digits);
    const wanted = size <= (this.requests[this.answered]?.maxBytes ?? 0);
    this.body = { object: { oid, type, size, bytes: Buffer.allocUnsafe(wanted ? size : 0) }, received: 0 };
  }

  private answer(object: GitObject | undefined): void {
    // An answered request holds its object through its promise, so it is dropped at once.
    const request = this.requests[this.answered];
    delete this.requests[this.answered++];
    if (this.answered === this.requests.length) {
      this.requests = [];
      this.answered = this.sent = 0;
    }
    request?.resolve(object);
  }
}
