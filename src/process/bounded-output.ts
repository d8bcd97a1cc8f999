export interface OutputLimits {
  outputHeadBytes: number;
  outputTailBytes: number;
}

/** What was kept of a stream. `head` is longer than `keptHead`, and `tail` is longer than `keptTail`. */
export interface KeptOutput {
  head: Buffer;
  tail: Buffer;
  keptHead: number;
  keptTail: number;
  cutBytes: number;
}

/** How much is held beyond each side of a cut, so that a secret that lies across it can be recognised. */
const MARGIN = 32 * 1024;

export function cutMark(cutBytes: number): Buffer {
  return Buffer.from(`\n[git fable: ${cutBytes} bytes cut here]\n`);
}

export function joined({ head, tail, keptHead, keptTail, cutBytes }: KeptOutput): Buffer {
  return cutBytes === 0
    ? head
    : Buffer.concat([head.subarray(0, keptHead), cutMark(cutBytes), tail.subarray(-keptTail)]);
}

/** Keeps the start and the end of a stream, in memory that does not grow with it. */
export class BoundedOutput {
  private readonly head: Buffer[] = [];
  /** A ring, allocated when the head is full. */
  private tail: Buffer | undefined;
  private total = 0;

  constructor(
    private readonly limits: OutputLimits,
    private readonly margin = MARGIN,
  ) {}

  add(chunk: Buffer): void {
    const [headSize, tailSize] = [this.limits.outputHeadBytes + this.margin, this.limits.outputTailBytes + this.margin];
    let at = Math.min(chunk.length, Math.max(0, headSize - this.total));
    if (at > 0) this.head.push(Buffer.from(chunk.subarray(0, at)));
    while (at < chunk.length) {
      this.tail ??= Buffer.allocUnsafe(tailSize);
      at += chunk.copy(this.tail, (this.total + at - headSize) % tailSize, at);
    }
    this.total += chunk.length;
  }

  result(): KeptOutput {
    const { tail: ring = Buffer.alloc(0), total } = this;
    const { outputHeadBytes: keptHead, outputTailBytes: keptTail } = this.limits;
    const kept = { keptHead, keptTail, cutBytes: Math.max(0, total - keptHead - keptTail) };
    const pastHead = Math.max(0, total - keptHead - this.margin);
    if (pastHead <= ring.length) {
      const whole = Buffer.concat([...this.head, ring.subarray(0, pastHead)]);
      return { ...kept, head: whole, tail: whole };
    }
    const oldest = pastHead % ring.length;
    return {
      ...kept,
      head: Buffer.concat(this.head),
      tail: Buffer.concat([ring.subarray(oldest), ring.subarray(0, oldest)]),
    };
  }
}

const LONGEST_HELD_LINE = 64 * 1024;

/** Passes a stream on in whole lines, so that another stream's output never lands in the middle of a word. */
export class LineBuffer {
  private held = Buffer.alloc(0);

  constructor(private readonly output: BoundedOutput) {}

  add(chunk: Buffer): void {
    const end =
      this.held.length + chunk.length > LONGEST_HELD_LINE && !chunk.includes(0x0a)
        ? chunk.length
        : chunk.lastIndexOf(0x0a) + 1;
    if (end > 0) {
      this.flush();
      this.output.add(chunk.subarray(0, end));
    }
    this.held = Buffer.concat([this.held, chunk.subarray(end)]);
  }

  flush(): void {
    this.output.add(this.held);
    this.held = Buffer.alloc(0);
  }
}
