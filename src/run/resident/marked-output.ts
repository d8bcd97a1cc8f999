/** Passes a stream on, and notices a mark in it, which may arrive in pieces. */
export class MarkedStream {
  private held: Buffer = Buffer.alloc(0);

  constructor(
    private readonly mark: Buffer,
    private readonly onData: (chunk: Buffer) => void,
    private readonly onMark: () => void,
  ) {}

  add(chunk: Buffer): void {
    const { mark } = this;
    const bytes = this.held.length > 0 ? Buffer.concat([this.held, chunk]) : chunk;
    const found = bytes.indexOf(mark);
    const start = bytes.lastIndexOf(mark.subarray(0, 1));
    const mayBeMark = start >= 0 && mark.subarray(0, bytes.length - start).equals(bytes.subarray(start));
    const end = found >= 0 ? found : mayBeMark ? start : bytes.length;
    if (end > 0) this.onData(bytes.subarray(0, end));
    this.held = found >= 0 ? Buffer.alloc(0) : bytes.subarray(end);
    if (found < 0) return;
    this.onMark();
    this.add(bytes.subarray(found + mark.length));
  }
}
