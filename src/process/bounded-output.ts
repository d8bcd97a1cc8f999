export interface OutputLimits {
  outputHeadBytes: number;
  outputTailBytes: number;
}

/** Keeps the start and the end of a stream, in memory that does not grow with it. */
export class BoundedOutput {
  private readonly head: Buffer[] = [];
  /** A ring, allocated when the head is full. */
  private tail: Buffer | undefined;
  private total = 0;

  constructor(private readonly limits: OutputLimits) {}

  add(chunk: Buffer): void {
    const { outputHeadBytes, outputTailBytes } = this.limits;
    let at = Math.min(chunk.length, Math.max(0, outputHeadBytes - this.total));
    if (at > 0) this.head.push(Buffer.from(chunk.subarray(0, at)));
    while (at < chunk.length) {
      this.tail ??= Buffer.allocUnsafe(outputTailBytes);
      at += chunk.copy(this.tail, (this.total + at - outputHeadBytes) % outputTailBytes, at);
    }
    this.total += chunk.length;
  }

  result(): { bytes: Buffer; cutBytes: number } {
    const { tail = Buffer.alloc(0) } = this;
    const pastHead = Math.max(0, this.total - this.limits.outputHeadBytes);
    const cutBytes = pastHead - tail.length;
    if (cutBytes <= 0) return { bytes: Buffer.concat([...this.head, tail.subarray(0, pastHead)]), cutBytes: 0 };
    const oldest = pastHead % tail.length;
    const mark = Buffer.from(`\n[git fable: ${cutBytes} bytes cut here]\n`);
    return { bytes: Buffer.concat([...this.head, mark, tail.subarray(oldest), tail.subarray(0, oldest)]), cutBytes };
  }
}
