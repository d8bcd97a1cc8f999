import * as z from 'zod/mini';
import { CHECK_TYPES } from './evidence-types.js';
import { parseJsonFile } from './json-file.js';
import { LIMITS } from './limits.js';
import { CONFIG_PATH } from './paths.js';
import { DEFAULT_POLICY, GUARDS, type Policy, REMOTE_REF } from './policy.js';

function key<T extends z.ZodMiniType>(schema: T, description: string): z.ZodMiniOptional<T> {
  return z.optional(schema).check(z.describe(description));
}

const text = z.string().check(z.regex(/\S/, 'must not be empty'));
const globs = z.array(z.string().check(z.minLength(1), z.maxLength(1000)));
const bytes = (most: number): z.ZodMiniType<number> => z.int().check(z.gte(1), z.lte(most));
const branchName = z.string().check(z.regex(/^[^-\s~^:?*[\\][^\s~^:?*[\\]*$/, 'must be the name of a branch'));
const checkName = z
  .string()
  .check(z.regex(/^[A-Za-z0-9][\w.:-]{0,63}$/, 'must be a name of letters, digits and . : _ -'));

const seconds = z.number().check(z.gte(0.001), z.lte(LIMITS.timeoutSeconds));
// Whatever matches is deleted before a run.
const reportGlob = z
  .string()
  .check(z.maxLength(1000), z.regex(/^(?![/\\!]|\w:)(?!.*\.\.).+$/, 'must be a path inside the repository'));

const signerRow = /^[^\s#]\S* (?:\S.* )?(?:ssh|sk|ecdsa)-\S+ AAAA[\w+/=]+(?: .*)?$/;
const signerRows = z.array(
  z.string().check(z.maxLength(5000), z.regex(signerRow, 'must be "<principal> <key type> <key>"')),
);

const checkSchema = z.strictObject({
  type: z.enum(CHECK_TYPES).check(z.describe('The evidence type that the check gives.')),
  command: text.check(z.describe('A shell command, run from the root.')),
  reports: key(
    z.array(reportGlob),
    'Globs of the reports that a test check writes. Without them its standard output is read.',
  ),
  timeout: key(seconds, 'Seconds after which it is ended, and has failed.'),
});

export const configSchema = z.strictObject({
  $schema: key(z.string(), 'Where an editor finds this schema.'),
  base: key(branchName, "The branch that changes land on. Default: the remote's HEAD, else main or master."),
  setup: key(text, 'A shell command that installs what the checks need.'),
  checks: key(z.record(checkName, checkSchema), 'Named checks. Only a configured check satisfies its type.'),
  timeout: key(seconds, 'The time limit in seconds of setup, and of a check that has none of its own. Default: 1800.'),
  tests: key(
    globs,
    'Globs of test files and fixtures, in place of the defaults. They are laid over the base to show red before.',
  ),
  keep: key(
    globs,
    'Gitignore patterns of the dependency folders that a workspace keeps between runs, in place of the defaults.',
  ),
  guards: key(z.array(z.enum(GUARDS)), 'Reserved. No guard can run yet, so a change fails while any is listed.'),
  exempt: key(globs, 'Globs of paths that can change without a plan.'),
  exemptBranches: key(globs, 'Globs of branches that pre-push lets through. Default: ["wip/**"].'),
  gatedBranches: key(globs, 'Globs of branches that the server hook gates, beside the base branch.'),
  signers: key(
    z.strictObject({
      runs: key(signerRows, 'Only runs that one of these keys signed can satisfy a line.'),
      approvals: key(signerRows, 'Only approvals that one of these keys signed count.'),
    }),
    'Rows in the allowed_signers form of ssh-keygen: "<principal> [options] <key type> <key>".',
  ),
  notes: key(z.boolean(), "Export each pushed tip's verdict to refs/notes/fable, and share the notes. Default: false."),
  remoteRef: key(
    z.string().check(z.regex(REMOTE_REF, 'must be a ref, such as refs/heads/fable-evidence')),
    'Where remotes keep the evidence. Default: refs/fable/evidence.',
  ),
  binding: key(
    z.enum(['commit', 'content']),
    '"content" carries passes to commits of identical content. Default: "commit".',
  ),
  adHoc: key(z.boolean(), 'Lets add-evidence --command satisfy a type that has a check. Default: false.'),
  limits: key(
    z.strictObject({
      artifactBytes: key(bytes(LIMITS.artifactBytes), 'The largest file that can be stored. Default: 50 MiB.'),
      outputHeadBytes: key(
        bytes(LIMITS.artifactBytes / 4),
        'How much of the start of an output is kept. Default: 4 MiB.',
      ),
      outputTailBytes: key(
        bytes(LIMITS.artifactBytes / 4),
        'How much of the end of an output is kept. Default: 4 MiB.',
      ),
    }),
    'Sizes in bytes.',
  ),
});

export function parseConfig(source: Uint8Array): Policy {
  const {
    $schema: _,
    checks = {},
    limits,
    signers,
    ...rest
  } = parseJsonFile(CONFIG_PATH, source, configSchema, 'config');
  return {
    ...DEFAULT_POLICY,
    ...rest,
    checks: Object.fromEntries(Object.entries(checks).map(([name, check]) => [name, { reports: [], ...check }])),
    signers: { ...DEFAULT_POLICY.signers, ...signers },
    limits: { ...DEFAULT_POLICY.limits, ...limits },
  };
}
