export interface GitObject {
  oid: string;
  type: string;
  size: number;
  /** Empty when the object is larger than the reader was told to accept. */
  bytes: Buffer;
}

export interface Ref {
  name: string;
  oid: string;
}

export interface Wanted {
  oid: string;
  maxBytes?: number;
}

export type Visitor<W> = (object: GitObject | undefined, wanted: W) => void;

/** All that reading a store needs. Native git and isomorphic-git implement it, under one contract suite. */
export interface ObjectReader {
  /** Undefined for an object that is missing or cannot be read. */
  read(oid: string, maxBytes?: number): Promise<GitObject | undefined>;
  /** The same for many, in order. Each is visited as it arrives, and none is held. */
  readEach<W extends Wanted>(wanted: readonly W[], visit: Visitor<W>): Promise<void>;
  /** The refs below a prefix that ends in `/`, sorted by name. */
  refs(prefix: string): Promise<Ref[]>;
  close(): Promise<void>;
}
