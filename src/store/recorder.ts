import { homedir } from 'node:os';
import { dirname } from 'node:path';
import { namesSigners, type Policies } from '../core/model/change.js';
import { FableError } from '../core/model/errors.js';
import { idOf } from '../core/model/record-ids.js';
import { signerListOf } from '../core/model/record-kinds.js';
import type { Details, FableRecord, SignatureRecord } from '../core/model/records.js';
import { sourceNameOf } from '../core/model/reuse.js';
import { Redactor } from '../core/secrets/redactor.js';
import { sha256 } from '../core/util/digest.js';
import type { Repo } from '../git/repo.js';
import { cutMark, type KeptOutput } from '../process/bounded-output.js';
import { append } from './append.js';
import { type Draft, draft, type NewArtifact, stamp } from './draft.js';
import { encodeDetails } from './encode.js';
import { artifactPath } from './layout.js';
import { plainMime } from './media.js';
import { findSigner, isTrustedSigner, type Signer } from './signatures.js';
import type { Store } from './store.js';

export type Attachment = NewArtifact | { role: 'output'; output: KeptOutput };

export interface Signing {
  /** Default: only where policy names signers, and a key is set up. */
  sign?: boolean | undefined;
}

export function redactorFor(repo: Repo | undefined): Redactor {
  const { root, commonDir } = repo?.places ?? {};
  const main = commonDir && /[/\\]\.git$/.test(commonDir) ? dirname(commonDir) : commonDir;
  return new Redactor(process.env, { home: homedir(), checkouts: [root, main].flatMap((path) => path ?? []) });
}

/** The one way into the store: what it is given is redacted before it becomes a record, and signed once it is one. */
export class Recorder {
  /** It ties together the records of one `verify`. */
  readonly batch = stamp().nonce;

  private constructor(
    private readonly repo: Repo,
    private readonly store: Store,
    private readonly signer: Signer | undefined,
    public redactor: Redactor,
  ) {}

  static async open(
    repo: Repo,
    store: Store,
    policies: Policies | undefined,
    { sign }: Signing = {},
  ): Promise<Recorder> {
    const wanted = sign ?? (policies !== undefined && namesSigners(policies));
    return new Recorder(repo, store, wanted ? await findSigner(repo, sign === true) : undefined, redactorFor(repo));
  }

  async signsAsOneOf(allowed: readonly string[]): Promise<boolean> {
    return this.signer !== undefined && isTrustedSigner(this.repo, this.signer, allowed);
  }

  get signs(): boolean {
    return this.signer !== undefined;
  }

  async draft<R extends FableRecord>(
    fields: Omit<R, 'artifacts'>,
    details: Details,
    attached: readonly Attachment[] = [],
  ): Promise<Draft<R>> {
    const purged = await this.store.artifacts.purged();
    // Bytes that were purged for their age can occur again. They get a salt, so that they are stored and can prove a
    // criterion.
    const again = stamp().nonce;
    const wasAged = (bytes: Buffer): boolean => purged.size > 0 && purged.get(sha256(bytes))?.byAge === true;
    const isExperiment = fields.kind === 'challenge' || 'red' in fields;
    const artifacts: NewArtifact[] = [];
    for (const attachment of attached) {
      const artifact = await this.redacted(attachment);
      let { bytes } = artifact;
      // The salt follows from the purge, so that later runs still share the bytes.
      while (wasAged(bytes))
        bytes = Buffer.concat([
          bytes,
          Buffer.from(`\n[git fable: the same was purged earlier; ${purged.get(sha256(bytes))?.nonce}]\n`),
        ]);
      // An experiment prints the same each time, and proves as much without its output.
      if (!isExperiment || !purged.has(sha256(bytes))) artifacts.push({ ...artifact, bytes });
    }
    const names = artifacts.flatMap(({ bytes, name }) => (name === undefined ? [] : [[sha256(bytes), name]]));
    const text = await this.redactor.details(
      names.length > 0 ? { ...details, files: Object.fromEntries(names) } : details,
    );
    const ofText = sha256(encodeDetails(text));
    const mayReturn = purged.get(ofText)?.byAge || purged.get(ofText)?.details?.includes(ofText);
    const made = draft<R>(fields, mayReturn ? { ...text, again } : text, artifacts);
    for (const { role, sha256: hash } of made.record.artifacts.filter((ref) => purged.has(ref.sha256))) {
      made.files.delete(artifactPath(hash));
      Object.assign(made, { purged: true, artifactProblems: [`its ${role} artifact was purged`] });
    }
    return made;
  }

  /** A record is stored even when it cannot be signed. That error comes afterwards. */
  async append(drafts: readonly Draft[]): Promise<void> {
    const signable = drafts.filter(({ record }) => signerListOf(record) !== 'nobody' && !sourceNameOf(record));
    const signatures = await this.signatures(signable.map(({ name }) => name)).catch((error: FableError) => error);
    await append(this.repo, [...drafts, ...(Array.isArray(signatures) ? signatures : [])]);
    if (Array.isArray(signatures)) return;
    const ids = signable.map(idOf).join(' ');
    throw new FableError(
      'signature',
      `${signatures.message}\n${ids} is stored without a signature.`,
      `${signatures.next}, then: git fable sign ${ids}`,
    );
  }

  async signatures(names: readonly string[]): Promise<Draft[]> {
    const drafts: Draft[] = [];
    for (const name of names) if (this.signer) drafts.push(draft<SignatureRecord>(await this.signer(name), undefined));
    return drafts;
  }

  private async redacted(attachment: Attachment): Promise<NewArtifact> {
    if (!('output' in attachment)) {
      const isMedia = /^(?:image\/(?!svg)|video\/|application\/(?:pdf|g?zip))/.test(attachment.mime);
      return isMedia || attachment.isRedacted
        ? attachment
        : { ...attachment, bytes: await this.redactor.bytes(attachment.bytes) };
    }
    const { head, tail, keptHead, keptTail, cutBytes } = attachment.output;
    if (cutBytes === 0) return { role: 'output', bytes: await this.redactor.bytes(head), mime: plainMime(head) };
    const parts = [
      await this.redactor.bytes(head, 0, keptHead),
      cutMark(cutBytes),
      await this.redactor.bytes(tail, tail.length - keptTail),
    ];
    // A cut can split a character, so a cut output is judged by its start.
    return {
      role: 'output',
      bytes: Buffer.concat(parts),
      mime: plainMime(head.subarray(0, head.lastIndexOf(0x0a, 65_536) + 1)),
      cutBytes,
    };
  }
}
