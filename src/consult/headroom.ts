import { homedir } from 'node:os';
import * as z from 'zod/mini';
import type { Headroom, ProfileHeadroom, UsageWindow } from '../core/model/consultation.js';
import { DEFAULT_POLICY } from '../core/model/policy.js';
import { clip } from '../core/util/phrases.js';
import { runCommand } from '../process/run-command.js';
import { located, type Profile, pathOutside, type Settings } from './settings.js';
import { cooldownEnd } from './state.js';

const cswapWindow = z.object({ name: z.nullish(z.string()), pct: z.number(), resetsAt: z.nullish(z.string()) });
const accountSchema = z.object({
  number: z.nullish(z.number()),
  email: z.nullish(z.string()),
  disabled: z.nullish(z.boolean()),
  usage: z.nullish(
    z.object({
      fiveHour: z.nullish(cswapWindow),
      sevenDay: z.nullish(cswapWindow),
      scoped: z.nullish(z.array(cswapWindow)),
    }),
  ),
  windows: z.nullish(z.array(z.object({ label: z.string(), pct_used: z.number(), resets_at: z.nullish(z.string()) }))),
});
type Account = z.infer<typeof accountSchema>;

function windowsOf({ usage, windows }: Account): UsageWindow[] {
  const labelled = [{ name: '5h', ...usage?.fiveHour }, { name: '7d', ...usage?.sevenDay }, ...(usage?.scoped ?? [])];
  const all =
    windows ?? labelled.map(({ name, pct, resetsAt }) => ({ label: name ?? '', pct_used: pct, resets_at: resetsAt }));
  return all.flatMap(({ label, pct_used: used, resets_at }) =>
    used === undefined
      ? []
      : [{ label, used_percent: used, resets_at: resets_at ?? null, per_model: label !== '5h' && label !== '7d' }],
  );
}

/** The accounts that the user's own command reports, or what went wrong. No credential is ever read here. */
async function readAccounts(command: readonly string[], root: string | undefined): Promise<Account[] | string> {
  const argv = located(command, root);
  if (!argv) return `${command[0]} was not found`;
  let stdout = '';
  const result = await runCommand(argv, {
    cwd: homedir(),
    env: { ...process.env, PATH: pathOutside(root) },
    limits: DEFAULT_POLICY.limits,
    strictPipeline: false,
    timeoutSeconds: 60,
    onStdout: (chunk) => {
      stdout = (stdout + chunk).slice(0, 4_000_000);
    },
  });
  if (result.exitCode !== 0)
    return `${command[0]} ${result.description}: ${clip(result.output.head.toString().trim(), 200)}`;
  try {
    return z.object({ accounts: z.array(accountSchema) }).parse(JSON.parse(stdout)).accounts;
  } catch {
    return `${command[0]} printed no list of accounts`;
  }
}

function assess(profile: Profile, accounts: Account[] | undefined, asked: string | undefined): ProfileHeadroom {
  const { name, adapter, models, account: wanted } = profile;
  const isMeasured = accounts !== undefined && wanted !== undefined;
  const account = accounts?.find(
    ({ email, number }) => wanted !== undefined && [email, String(number)].includes(String(wanted)),
  );
  const windows = account ? windowsOf(account) : [];
  const model = (asked ?? models[0] ?? '').toLowerCase();
  const binding = windows.filter(
    ({ label, per_model }) =>
      !per_model ||
      label
        .toLowerCase()
        .split(/\W+/)
        .some((part) => /^[a-z]{3}/.test(part) && model.includes(part)),
  );
  const full = binding.find(({ used_percent }) => used_percent >= 100);
  const cooldown = cooldownEnd(name);
  const until = cooldown === undefined ? null : new Date(cooldown).toISOString();
  const reason = [
    (profile.disabled || account?.disabled) && 'it is disabled',
    asked !== undefined && !models.includes(asked) && `it does not list ${asked}`,
    until && `it is cooling down until ${until}`,
    isMeasured && windows.filter(({ per_model }) => !per_model).length < 2 && 'its usage is not measured',
    full && `its ${full.label} window is used up${full.resets_at ? ` until ${full.resets_at}` : ''}`,
  ].find((text) => typeof text === 'string');
  const left =
    binding.length === 0 ? null : Math.max(0, 100 - Math.max(...binding.map(({ used_percent }) => used_percent)));
  return {
    name,
    adapter,
    models,
    windows,
    headroom_percent: left,
    cooldown_until: until,
    eligible: reason === undefined,
    reason: reason ?? null,
  };
}

/** The eligible ones, with the most headroom first and the unmeasured last. */
export function ranked({ profiles }: Pick<Headroom, 'profiles'>): ProfileHeadroom[] {
  return profiles
    .filter(({ eligible }) => eligible)
    .sort((a, b) => (b.headroom_percent ?? -1) - (a.headroom_percent ?? -1));
}

export async function measureHeadroom(
  settings: Settings,
  root: string | undefined,
  model: string | undefined,
): Promise<Headroom> {
  const read = settings.usage && (await readAccounts(settings.usage, root));
  const profiles = settings.profiles.map((profile) => assess(profile, typeof read === 'string' ? [] : read, model));
  return { profiles, picked: ranked({ profiles })[0]?.name ?? null, problem: typeof read === 'string' ? read : null };
}
