// Random work in two clones, judged after each step by the gate and by a model of its rules.
// FABLE_MODEL_RUNS=50 makes it longer. Run n has the seed FABLE_MODEL_SEED + n, so any one can be replayed alone.
import { expect, test } from 'vitest';
import { addEvidence, approve, check, fetch, push, readLedger } from '../../dist/index.js';
import { type Checkout, type Entry, type Files, judgeLine, LINES, standingFailures } from '../support/gate-model.js';
import { Sandbox } from '../support/sandbox.js';

const SEED = Number(process.env.FABLE_MODEL_SEED ?? 1);
const RUNS = Number(process.env.FABLE_MODEL_RUNS ?? 1);

interface Clone {
  name: string;
  box: Sandbox;
  now: Checkout;
  store: Entry[];
}

const planOf = ({ wordings }: Files) => LINES.map((id) => `${id}: Promise ${id.slice(3)}, in wording ${wordings[id]}.`);
const union = (a: Entry[], b: Entry[]) => [...new Set([...a, ...b])];

/** The real repositories, and beside them what the model knows. Each step changes both. */
class World {
  readonly clones: Clone[];
  readonly log: string[] = [];
  readonly remote: Sandbox;
  /** Outside the checkouts, so that one command can pass and fail on one content. */
  readonly outcome = new Sandbox();
  published: Entry[] = [];
  upstream = 0;

  constructor(private state: number) {
    const files = { code: 0, upstream: 0, wordings: Object.fromEntries(LINES.map((id) => [id, 0])) };
    const first = Sandbox.adopted({ files: { 'upstream.txt': '0\n' } });
    this.remote = first.addRemote();
    first.git('switch', '-qc', 'work');
    first
      .write({ 'app.txt': '0\n' })
      .plan(...planOf(files))
      .commit();
    const second = this.remote.clone();
    second.git('fetch', '-q', first.dir, 'work:work');
    second.git('switch', '-q', 'work');
    const now = { head: { parent: {}, files }, files };
    this.clones = [first, second].map((box, index) => ({ name: 'AB'[index], box, now, store: [] }));
  }

  /** Mulberry32. */
  below(limit: number) {
    this.state = (this.state + 0x6d2b79f5) | 0;
    let bits = Math.imul(this.state ^ (this.state >>> 15), this.state | 1);
    bits ^= bits + Math.imul(bits ^ (bits >>> 7), bits | 61);
    return ((bits ^ (bits >>> 14)) >>> 0) % limit;
  }

  pick<T>(items: T[]) {
    return items[this.below(items.length)];
  }

  shuffled<T>(items: T[]) {
    const left = [...items];
    return items.map(() => left.splice(this.below(left.length), 1)[0]);
  }

  other(clone: Clone) {
    return this.clones.find((candidate) => candidate !== clone);
  }

  say(detail: string) {
    this.log.push(`    ${detail}`);
  }

  edit(clone: Clone, edits: Partial<Files>) {
    const files = { ...clone.now.files, ...edits };
    this.say(JSON.stringify(edits));
    clone.box.write({ 'app.txt': `${files.code}\n` }).plan(...planOf(files));
    clone.now = { ...clone.now, files };
  }

  commit(clone: Clone, parent: object, ...flags: string[]) {
    clone.box.commit('--allow-empty', ...flags);
    clone.now = { ...clone.now, head: { parent, files: clone.now.files } };
  }

  async record(clone: Clone, kind: 'pass' | 'failure', line: string) {
    const command = this.pick([line, line, 'shared']);
    this.outcome.write({ [command]: kind });
    const { id, succeeded } = await addEvidence({
      cwd: clone.box.dir,
      criteria: [line],
      type: 'test',
      command: ['grep', 'pass', this.outcome.path(command)],
    });
    this.keepFiles(clone);
    this.say(`${id}: a ${kind} of ${line}, by the command "${command}"`);
    expect(succeeded).toBe(kind === 'pass');
    clone.store = [...clone.store, { kind, id, line, command, at: clone.now }];
  }

  /** Commits the files as they are, on the side. A push sends these commits, so that all evidence belongs to the remote. */
  keepFiles({ box }: Clone) {
    const script =
      'git add -A && tree=$(git write-tree) && git update-ref "refs/kept/$tree-$0" $(git commit-tree -p HEAD -m Kept $tree)';
    box.must('sh', ['-c', script, box.git('rev-parse', 'HEAD')], {
      env: { GIT_INDEX_FILE: box.path('.git/kept-index') },
    });
  }

  async approve(clone: Clone, subject: string) {
    this.say(`approve ${subject}`);
    this.keepFiles(clone);
    const { id } = await approve({ cwd: clone.box.dir, subject, reason: `Step ${this.log.length}` });
    return { id, seen: clone.store };
  }

  async excuse(clone: Clone) {
    for (const failure of failuresIn(clone)) {
      const approval = await this.approve(clone, failure.id);
      clone.store = [...clone.store, { kind: 'excuse', failure, ...approval }];
    }
  }
}

const failuresIn = ({ store, now }: Clone) => [...new Set(LINES.flatMap((line) => standingFailures(store, line, now)))];
const unproven = ({ store, now }: Clone) => LINES.filter((line) => judgeLine(store, line, now) !== 'passes');

// Files and wordings have few versions, so that work often returns to a content that has records.
const STEPS: Record<string, (world: World, clone: Clone) => unknown> = {
  'edit code': (world, clone) => world.edit(clone, { code: (clone.now.files.code + 1 + world.below(2)) % 3 }),
  'edit a line': (world, clone) => {
    const [line, { wordings }] = [world.pick(LINES), clone.now.files];
    world.edit(clone, { wordings: { ...wordings, [line]: 1 - wordings[line] } });
  },
  commit: (world, clone) => world.commit(clone, clone.now.head),
  'empty commit': (world, clone) => {
    const { head, files } = clone.now;
    clone.box.git('commit', '-q', '--allow-empty', '--only', '-m', `Step ${world.log.length}`);
    clone.now = { head: { parent: head, files: head.files }, files };
  },
  amend: (world, clone) => world.commit(clone, clone.now.head.parent, '--amend'),
  rebase: (world, clone) => {
    // Half the time main gains an empty commit, and the content may then stay as it is.
    world.upstream += world.below(2);
    const { upstream, remote, log } = world;
    world.say(JSON.stringify({ upstream }));
    const header = `commit refs/heads/main\ncommitter T <t@example.com> ${log.length} +0000\ndata 0\nfrom refs/heads/main^0\n`;
    remote.must('git', ['fast-import', '--quiet'], {
      input: `${header}M 100644 inline upstream.txt\ndata <<END\n${upstream}\nEND\n`,
    });
    clone.box.git('pull', '-q', '--rebase', '--autostash', 'origin', 'main');
    const { head, files } = clone.now;
    clone.now = { head: { parent: {}, files: { ...head.files, upstream } }, files: { ...files, upstream } };
  },
  "take the other's head": (world, clone) => {
    const { box, now } = world.other(clone);
    clone.box.git('fetch', '-q', 'origin');
    clone.box.git('fetch', '-q', box.dir, 'work');
    clone.box.git('reset', '-q', '--hard', 'FETCH_HEAD');
    clone.now = { head: now.head, files: now.head.files };
  },
  pass: (world, clone) => world.record(clone, 'pass', world.pick(LINES)),
  'pass every line': async (world, clone) => {
    for (const line of LINES) await world.record(clone, 'pass', line);
  },
  fail: (world, clone) => world.record(clone, 'failure', world.pick(LINES)),
  'approve failures': async (world, clone) => {
    if (failuresIn(clone).length === 0) await world.record(clone, 'failure', world.pick(LINES));
    await world.excuse(clone);
  },
  'approve a line': async (world, clone) => {
    const isBare = (line: string) =>
      judgeLine(clone.store, line, clone.now) === 'fails' &&
      standingFailures(clone.store, line, clone.now).length === 0;
    if (!LINES.some(isBare)) {
      await world.excuse(clone);
      STEPS.commit(world, clone);
      STEPS.commit(world, clone);
    }
    const line = world.pick(LINES.filter(isBare));
    const approval = await world.approve(clone, line);
    clone.store = [...clone.store, { kind: 'waiver', line, at: clone.now, ...approval }];
  },
  push: async (world, clone) => {
    clone.box.tryGit('push', '-qf', 'origin', `refs/kept/*:refs/kept/${clone.name}/*`);
    expect((await push({ cwd: clone.box.dir, remote: world.remote.dir, evidenceOnly: true })).pushed).toBe(true);
    clone.store = union(clone.store, world.published);
    world.published = clone.store;
  },
  fetch: async (world, clone) => {
    await fetch({ cwd: clone.box.dir });
    clone.store = union(clone.store, world.published);
  },
  gc: (world, clone) => {
    clone.box.git('reflog', 'expire', '--expire=now', '--all');
    for (const box of [clone.box, world.remote]) box.git('gc', '-q', '--prune=now');
  },
  'prove the rest': async (world, clone) => {
    await world.excuse(clone);
    for (const line of unproven(clone)) await world.record(clone, 'pass', line);
  },
};

// A run is a shuffle of these: each step alone, and phrases that bring the gate to within one rule of a PASS.
const DECK = [
  ...Object.keys(STEPS).map((step) => [step]),
  ['edit code', 'prove the rest', 'commit', 'commit'],
  ['commit', 'edit a line', 'prove the rest', 'empty commit'],
  ['prove the rest', 'fail', 'amend', 'pass every line'],
  ['prove the rest', 'approve failures', 'prove the rest'],
  ['prove the rest', 'push', 'gc'],
];

async function compareVerdicts({ box, store, now }: Clone, count: (what: string) => void) {
  const verdict = await check({ cwd: box.dir });
  const expected = LINES.map((line) => judgeLine(store, line, now));
  const actual = verdict.criteria.map(({ status }) => (status === 'passed' ? 'passes' : 'fails'));
  expect(actual, verdict.issues.join('\n')).toEqual(expected);
  expect(verdict.verdict, verdict.issues.join('\n')).toBe(expected.includes('fails') ? 'FAIL' : 'PASS');
  count(verdict.verdict);
}

async function compareRecords({ box, store }: Clone) {
  const listed = (await readLedger({ cwd: box.dir })).filter(({ kind }) => kind === 'run' || kind === 'approval');
  expect(listed.map(({ id, integrity }) => `${id} ${integrity}`).sort()).toEqual(
    store.map(({ id }) => `${id} ok`).sort(),
  );
}

async function play(seed: number, count: (what: string) => void) {
  const world = new World(seed);
  const take = async (step: string, clone: Clone) => {
    world.log.push(`${clone.name}: ${step}`);
    await STEPS[step](world, clone);
    await compareVerdicts(clone, count);
    if (['push', 'fetch', 'gc', 'rebase'].includes(step)) await compareRecords(clone);
    count(step);
  };
  try {
    let [clone] = world.clones;
    for (const phrase of world.shuffled(DECK)) {
      if (world.below(4) === 0) clone = world.other(clone);
      for (const step of phrase) await take(step, clone);
    }
    // In the end each clone has everything.
    await take('push', clone);
    await take('push', world.other(clone));
    await take('fetch', clone);
  } catch (error) {
    error.message = `FABLE_MODEL_SEED=${seed}\n${world.log.join('\n')}\n${error.message}`;
    throw error;
  }
}

test('the gate agrees with a model of its rules, and no record is lost', { timeout: RUNS * 120_000 }, async () => {
  const counts: Record<string, number> = {};
  for (let run = 0; run < RUNS; run++) {
    await play(SEED + run, (what) => {
      counts[what] = (counts[what] ?? 0) + 1;
    });
  }
  if (RUNS > 1) console.log(`Seeds ${SEED} to ${SEED + RUNS - 1}:`, counts);
  expect(Object.keys(counts)).toEqual(expect.arrayContaining(['PASS', 'FAIL', ...Object.keys(STEPS)]));
});
