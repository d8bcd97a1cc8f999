import * as z from 'zod/mini';
import { CHALLENGES } from '../model/challenges.js';
import { CHANGE_KINDS } from '../model/change-kinds.js';
import { CHECK_TYPES } from '../model/evidence-types.js';
import { GUARDS, WARNABLE_RULES } from '../model/guards.js';
import { DEFAULT_POLICY, REMOTE_REF, SOURCE_FORMATS } from '../model/policy.js';
import { RUNNER_NAMES } from '../model/runners.js';
import { LIMITS } from '../util/limits.js';
import { routePath, routesSchema } from './routes.js';
import { branchName, seconds } from './value-schemas.js';

function key<T extends z.ZodMiniType>(schema: T, description: string): z.ZodMiniOptional<T> {
  return z.optional(schema).check(z.describe(description));
}

// Building a schema costs start-up time, so each is a function, and only those of the keys in use are built.
const text = () => z.string().check(z.regex(/\S/, 'must not be empty'));
const globs = () => z.array(z.string().check(z.minLength(1), z.maxLength(1000)));
const bytes = (most: number): z.ZodMiniType<number> => z.int().check(z.gte(1), z.lte(most));
const checkName = () =>
  z.string().check(z.regex(/^[A-Za-z0-9][\w.:-]{0,63}$/, 'must be a name of letters, digits and . : _ -'));

// Whatever matches is deleted before a run.
const innerPath = () =>
  z.string().check(z.maxLength(1000), z.regex(/^(?![/\\!]|\w:)(?!.*\.\.).+$/, 'must be a path inside the repository'));

const signerLine = /^[^\s#]\S* (?:\S.* )?(?:ssh|sk|ecdsa)-\S+ AAAA[\w+/=]+(?: .*)?$/;
const signerLines = () =>
  z.array(z.string().check(z.maxLength(5000), z.regex(signerLine, 'must be "<principal> <key type> <key>"')));

const count = () => z.int().check(z.gte(0));

const appKeys = () => ({
  url: key(
    z.string().check(z.regex(/^https?:\/\/[^\s/?#]+(?:\/[^\s?#]*)?$/, 'must be an http or https URL')),
    'Where the app answers. Default: a free port of 127.0.0.1, which the app gets as PORT.',
  ),
  wait: key(seconds(), 'How many seconds the app may take to answer. Default: 60.'),
});

const needs = () =>
  key(z.array(checkName()), 'The names of the checks whose output it runs on, and of the services that it uses.');

const services = () =>
  z.record(
    checkName(),
    z
      .strictObject({
        start: key(text(), 'A shell command that starts it, and may keep running. Without one, you start it yourself.'),
        ready: key(text(), 'A shell command that exits with 0 once it can be used. Default: "start" has ended.'),
        reset: key(text(), 'A shell command that empties it before each run.'),
        stop: key(text(), 'A shell command that stops it. Whatever "start" left running is ended after that.'),
        wait: key(seconds(), 'How many seconds it may take to be ready. Default: 60, or 3 if it has no "start".'),
      })
      .check(z.refine(({ start, ready }) => start !== undefined || ready !== undefined, 'needs "start" or "ready"')),
  );

const guardSettings = () =>
  z.strictObject({
    warn: key(z.array(z.enum(WARNABLE_RULES)), 'Rules whose findings are only warnings.'),
    control: z.optional(
      z.strictObject({
        protectedPaths: key(globs(), 'Further paths that no change may touch without an approval.'),
        testGlobs: key(globs(), 'Further test files.'),
        pipelineGlobs: key(globs(), 'Further pipeline files.'),
        assertionTolerance: key(count(), 'How many assertions a test file may lose. Default: 0.'),
      }),
    ),
    secret: z.optional(z.strictObject({ ignore: key(globs(), 'Paths that are not scanned.') })),
    dependency: z.optional(
      z.strictObject({
        allow: key(globs(), 'Names, or globs of names, that any change may add.'),
        banned: key(globs(), 'Those that no change may add, whatever its plan says.'),
      }),
    ),
    scope: z.optional(
      z.strictObject({
        allow: key(globs(), "Paths that are within every plan's scope."),
        forbidden: key(globs(), 'Paths that no change may touch. Default: adding or editing a private .env file.'),
        maxAdded: key(count(), 'The most lines that a change may add.'),
        maxDeleted: key(count(), 'The most lines that it may delete.'),
        maxChanged: key(count(), 'The most of both together.'),
      }),
    ),
  });

export const checkSchema = () =>
  z.strictObject({
    type: z.enum(CHECK_TYPES).check(z.describe('The evidence type that the check gives.')),
    runner: key(
      z.enum(RUNNER_NAMES),
      'The runner that a test check starts, where its command does not show that. It lets an experiment run only the tests in question. With "exit-code", no report is read and the check proves no criterion.',
    ),
    command: key(text(), 'A shell command, run from the root. Every check but a smoke check has one.'),
    start: key(text(), "A smoke check's shell command that starts the app, and runs until it is stopped."),
    ...appKeys(),
    routes: key(
      z.union([innerPath(), z.lazy(routesSchema)]),
      "A smoke check's routes, or the JSON file that has them.",
    ),
    reports: key(
      z.array(innerPath()),
      'Globs of the reports that a test check writes. Without them its standard output is read.',
    ),
    paths: key(
      z.array(innerPath().check(z.regex(/^(?!.*\{[^}]*\/)/, 'must have no slash inside braces'))).check(z.minLength(1)),
      'The files, folders or globs that the check reads. Other files are absent from its workspace.',
    ),
    needs: needs(),
    timeout: key(seconds(), 'Seconds after which it is ended, and has failed.'),
  });

const captures = () =>
  z.record(
    checkName(),
    z
      .strictObject({
        start: key(text(), 'A shell command that starts the app, and runs until it is stopped.'),
        ...appKeys(),
        route: key(routePath(), 'The path that Chromium captures. A criterion can give its own, as route=/path.'),
        command: key(
          text(),
          'In place of Chromium: a shell command that writes images or a video to FABLE_CAPTURE_DIR.',
        ),
        viewport: key(
          z.string().check(z.regex(/^[1-9]\d{2,3}x[1-9]\d{2,3}$/, 'must be a size, such as 1280x800')),
          'Default: 1280x800.',
        ),
        needs: needs(),
        timeout: key(seconds(), 'Seconds after which it has failed.'),
      })
      .check(
        z.refine(({ start, command }) => start !== undefined || command !== undefined, 'needs "start" or "command"'),
      ),
  );

const KEYS = {
  $schema: () => key(z.string(), 'Where an editor finds this schema.'),
  base: () =>
    key(
      z.union([branchName(), z.tuple([branchName()], z.string().check(z.minLength(1), z.maxLength(1000)))]),
      "The branch that changes land on, or a list of it and globs of other such branches. Default: the remote's HEAD, else main or master.",
    ),
  plans: () =>
    key(
      z.union([z.enum(['required', 'optional']), z.array(z.enum(CHANGE_KINDS))]),
      'Whether a change needs a plan, or a list of the kinds of change that may pass. Default: "required".',
    ),
  setup: () => key(text(), 'A shell command that installs what the checks need.'),
  checks: () => key(z.record(checkName(), checkSchema()), 'Named checks. Only a configured check satisfies its type.'),
  services: () => key(services(), 'Named things that checks need while they run, such as a database.'),
  sources: () =>
    key(
      z.array(
        z.union([innerPath(), z.strictObject({ path: innerPath(), format: z.optional(z.enum(SOURCE_FORMATS)) })]),
      ),
      "Globs of other tools' specs, which are read as plans.",
    ),
  captures: () => key(captures(), 'Named ways to capture screenshot and browser criteria.'),
  timeout: () =>
    key(seconds(), 'The time limit in seconds of setup, and of a check that has none of its own. Default: 1800.'),
  tests: () =>
    key(
      globs(),
      `Globs of test files and fixtures. They are laid over the base to show red before. Default: ${DEFAULT_POLICY.tests.join(' ')}`,
    ),
  keep: () =>
    key(
      globs(),
      `Gitignore patterns of the dependency folders that a workspace keeps between runs. Default: ${DEFAULT_POLICY.keep.join(' ')}`,
    ),
  ignoredFiles: () =>
    key(z.array(innerPath()), 'Ignored files, folders or globs, such as .env, that are copied into each workspace.'),
  writable: () =>
    key(
      z.array(
        z
          .string()
          .check(z.maxLength(1000), z.regex(/^[^\0*$]+$/, 'must be a path, with no * or $, such as ~/.cache/app')),
      ),
      'Files and folders outside the workspace that a run in the sandbox may write to, such as ~/.cache/app.',
    ),
  reuse: () =>
    key(
      z.boolean(),
      'Lets verify reuse a pass from an earlier run of the same files, and the results of experiments whose files are unchanged. Default: false.',
    ),
  guards: () =>
    key(z.array(z.enum(GUARDS)), 'The guards that verify and pre-commit run, and that check requires. Default: all.'),
  guardSettings: () => key(guardSettings(), 'Settings of the guards, by name. Default: {"warn": ["R6-line"]}.'),
  challenges: () =>
    key(
      z.array(z.enum(CHALLENGES)),
      'The further runs that try to make a proof fail. With "mutants", a mutant that survives fails the change. Default: all but "mutants".',
    ),
  review: () =>
    key(
      z.union([z.boolean(), z.strictObject({ lines: z.optional(z.boolean()), change: z.optional(z.boolean()) })]),
      'Requires a supporting review of each criterion (true, or "lines"), or of the whole change ("change").',
    ),
  maxAttempts: () =>
    key(
      z.int().check(z.gte(1)),
      'After this many failed verify runs in a row, the next step is to hand over. Default: 5.',
    ),
  exempt: () => key(globs(), 'Globs of paths that need no proof, unless a source file or a test names the file.'),
  proof: () =>
    key(
      z.strictObject({
        required: key(
          globs(),
          "Paths at which only proven and harmless parts pass. Default: migrations, SQL and agents' instructions.",
        ),
        optional: key(
          globs(),
          'Paths at which every part passes, such as old code with no tests. Each is still listed.',
        ),
      }),
      'Where the parts of a change need more proof, or less.',
    ),
  exemptBranches: () => key(globs(), 'Globs of branches that pre-push lets through. Default: ["wip/**"].'),
  gatedBranches: () => key(globs(), 'Globs of branches that the server hook gates, beside the base branch.'),
  signers: () =>
    key(
      z.strictObject({
        runs: key(signerLines(), 'Only runs that one of these keys signed can satisfy a criterion.'),
        approvals: key(signerLines(), 'Only approvals that one of these keys signed count.'),
      }),
      'Lines in the allowed_signers form of ssh-keygen: "<principal> [options] <key type> <key>".',
    ),
  notes: () =>
    key(z.boolean(), "Export each pushed tip's verdict to refs/notes/fable, and share the notes. Default: false."),
  remoteRef: () =>
    key(
      z.string().check(z.regex(REMOTE_REF, 'must be a ref, such as refs/heads/fable-evidence')),
      'Where remotes keep the evidence. Default: refs/fable/evidence.',
    ),
  evidenceRemote: () =>
    key(
      z.string().check(z.regex(/^\w[\w.-]*$/, "must be a remote's name, such as evidence")),
      'The name of the one remote that gets evidence. Default: each remote that a branch is pushed to.',
    ),
  binding: () =>
    key(z.enum(['commit', 'content']), '"content" carries passes to commits of identical content. Default: "commit".'),
  adHoc: () => key(z.boolean(), 'Lets add-evidence --command satisfy a type that has a check. Default: false.'),
  limits: () =>
    key(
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
};

type Shape = { [K in keyof typeof KEYS]: ReturnType<(typeof KEYS)[K]> };

export function configSchema(wanted: (key: string) => boolean = () => true): z.ZodMiniObject<Shape, z.core.$strict> {
  const keys = Object.entries(KEYS).filter(([name]) => wanted(name));
  return z.strictObject(Object.fromEntries(keys.map(([name, build]) => [name, build()])) as Shape);
}
