import { writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { FableError } from '../core/model/errors.js';
import { ofKind, type SignatureRecord } from '../core/model/records.js';
import { sha256 } from '../core/util/digest.js';
import type { Repo } from '../git/repo.js';
import { withHome } from '../process/home.js';
import { isValid, sign, signerOf } from '../process/ssh-keygen.js';
import { FOLDERS } from './layout.js';
import type { Store } from './store.js';

/** A record's name is the hash of its bytes, and they hold the hashes of its artifacts. */
const messageFor = (name: string): string => `fable-record 1\n${name}\n`;

function scratchFile(repo: Repo, text: string): string {
  const path = join(repo.scratch(), sha256(text));
  writeFileSync(path, text, { mode: 0o600 });
  return path;
}

export type Signer = (name: string) => Promise<Omit<SignatureRecord, 'artifacts'>>;

/** Signs with GIT_FABLE_SIGNING_KEY, else as git would sign a commit with SSH. Undefined where neither is set up. */
export async function findSigner(repo: Repo, required: boolean): Promise<Signer | undefined> {
  const [format, configured, program = 'ssh-keygen'] = await Promise.all(
    ['gpg.format', 'user.signingKey', 'gpg.ssh.program'].map((key) => repo.config(key)),
  );
  const key = process.env.GIT_FABLE_SIGNING_KEY || (format === 'ssh' ? configured : undefined);
  if (!key && !required) return undefined;
  if (!key)
    throw new FableError(
      'signature',
      'No SSH key is set up for signing.',
      'set GIT_FABLE_SIGNING_KEY, or: git config gpg.format ssh && git config user.signingKey <your SSH key>',
    );
  // A public key by itself names one that the agent holds.
  const isLiteral = /^(?:key::|(?:ssh|sk|ecdsa)-\S+ AAAA|-----BEGIN )/.test(key);
  const file = isLiteral
    ? scratchFile(repo, `${key.replace(/^key::/, '').trim()}\n`)
    : resolve(repo.git.cwd, withHome(key));
  return async (name) => ({ kind: 'signature', record: name, signature: await sign(program, file, messageFor(name)) });
}

export function isValidSignature(repo: Repo, { record, signature }: SignatureRecord): Promise<boolean> {
  return isValid(scratchFile(repo, signature), messageFor(record));
}

/** Whether what a signer signs would be trusted. */
export async function isTrustedSigner(repo: Repo, signer: Signer, allowed: readonly string[]): Promise<boolean> {
  return (await principalOf(repo, await signer('0'.repeat(64)), allowed)) !== undefined;
}

function principalOf(
  repo: Repo,
  { record, signature }: Omit<SignatureRecord, 'artifacts'>,
  allowed: readonly string[],
): Promise<string | undefined> {
  return signerOf(scratchFile(repo, `${allowed.join('\n')}\n`), scratchFile(repo, signature), messageFor(record));
}

/** Which of some allowed signers has signed a record, if any has. */
export async function trustedSignerOf(
  repo: Repo,
  store: Store,
  name: string,
  allowed: readonly string[],
): Promise<string | undefined> {
  if (allowed.length === 0) return undefined;
  for (const { record } of ofKind((await store.load([FOLDERS.signatures(name)], 'none')).records, 'signature')) {
    // Checked against this record's name, whatever name the signature claims.
    const principal = await principalOf(repo, { ...record, record: name }, allowed);
    if (principal !== undefined) return principal;
  }
  return undefined;
}
