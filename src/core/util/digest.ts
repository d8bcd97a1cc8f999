import crypto from 'node:crypto';

export function sha256(data: string | Uint8Array): string {
  // `hash` makes no stream object, and came with Node 20.12.
  return crypto.hash ? crypto.hash('sha256', data) : crypto.createHash('sha256').update(data).digest('hex');
}

/** A copy of plain data with sorted keys, no `undefined` and no lone surrogates: one spelling per value. */
export function canonical(value: unknown): unknown {
  if (typeof value === 'string') return value.replace(/\p{Surrogate}/gu, '\uFFFD');
  if (Array.isArray(value)) return value.map(canonical);
  if (value === null || typeof value !== 'object') return value;
  const entries = Object.entries(value).filter(([, item]) => item !== undefined);
  entries.sort(([a], [b]) => (a < b ? -1 : 1));
  return Object.fromEntries(entries.map(([key, item]) => [key, canonical(item)]));
}

export function canonicalJson(value: unknown): string {
  return JSON.stringify(canonical(value) ?? null);
}

export function digestOf(value: unknown): string {
  return sha256(canonicalJson(value));
}
