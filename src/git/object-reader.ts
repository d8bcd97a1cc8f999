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

/** All that reading a store needs. Native git and isomorphic-git implement it, under one contract suite. */
export interface ObjectReader {
  /** Undefined for an object that is missing or cannot be read. */
  read(oid: string, maxBytes?: number): Promise<GitObject | undefined>;
  /** The refs below a prefix that ends in `/`, sorted by name. */
  refs(prefix: string): Promise<Ref[]>;
  close(): Promise<void>;
}
