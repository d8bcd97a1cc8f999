// Random histories of two clones and two remotes. Each edit, plan line and remark has a mark of its own, so that
// any text on a remote can be traced to the commit that it is about.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import * as fable from '../../dist/index.js';
import { PLAN, Sandbox, scratchFolder } from '../support/sandbox.js';
import { RUNNER, STAND_IN } from '../support/suites.js';

const SEED = Number(process.env.FABLE_SEED ?? 20261230);
const HISTORIES = Number(process.env.FABLE_HISTORIES ?? 4);
const MARK = /zq(?:edit|line|plan)\d+x/g;

class World {
  count = 0;
  remotes = {};
  clones = [];
  /** The marks in the commits that each remote was ever sent. */
  sent = { origin: new Set(), public: new Set() };
  log = [];
  compared = [];

  constructor() {
    const first = Sandbox.adopted({
      config: { checks: { unit: STAND_IN }, plans: 'optional', reuse: true, guards: ['control'], notes: true },
      files: {
        'run-tests': RUNNER.replace('\n', '\necho "# $(cat app.txt)"\n'),
        'test/old.txt': 'old test :: test -z "$BREAK"\n',
      },
    });
    this.remotes.origin = first.addRemote();
    this.remotes.public = new Sandbox(scratchFolder('public.git'));
    this.remotes.public.git('clone', '-q', '--bare', this.remotes.origin.dir, '.');
    for (const name of ['Ada', 'Ben']) {
      const box = this.remotes.origin.clone();
      box.git('config', 'user.name', name);
      box.git('remote', 'add', 'public', this.remotes.public.dir);
      box.ok('hooks', 'install', '--warn');
      this.clones.push(box);
      STEPS.branch(this, box);
    }
  }

  mark(kind) {
    return `zq${kind}${++this.count}x`;
  }

  async check(remote, box) {
    const { [remote]: bare } = this.remotes;
    const branch = box.git('branch', '--show-current');
    for (const mark of bare.git('log', '-p', '--branches').match(MARK) ?? []) this.sent[remote].add(mark);
    const everything = bare.must('git', ['cat-file', '--batch-all-objects', '--batch']).bytes.toString('latin1');
    const leaked = [...new Set(everything.match(MARK))].filter((mark) => !this.sent[remote].has(mark));
    expect(leaked, `text on ${remote} after ${this.log.join(', ')}`).toEqual([]);

    const fresh = bare.clone('-b', branch);
    await fable.fetch({ cwd: fresh.dir });
    expect((await fable.fsck({ cwd: fresh.dir })).problems).toEqual([]);
    for (const commit of box.git('rev-list', '--max-count=4', `origin/main..${branch}`).split('\n').filter(Boolean)) {
      const [ours, theirs] = await Promise.all([box, fresh].map(({ dir }) => verdictIn(dir, commit)));
      expect(theirs, `${commit} on ${remote} after ${this.log.join(', ')}`).toEqual(ours);
      this.compared.push(ours);
    }
  }
}

async function verdictIn(cwd, commit) {
  const { verdict, reasons, blockers, approvals } = await fable.check({ cwd, commit });
  const ids = (list) => list.map(({ id }) => id).sort();
  return { verdict, codes: reasons.map(({ code }) => code).sort(), blockers: ids(blockers), approvals: ids(approvals) };
}

/** A step that does not apply just now, such as resolving a blocker where there is none, does nothing. */
const ifPossible = (work) => work.catch((error) => expect(error).toBeInstanceOf(fable.FableError));
const planOf = (box) => PLAN.replace('work', box.git('branch', '--show-current'));
const rowsOf = (box) => (box.has(planOf(box)) ? box.read(planOf(box)).trimEnd().split('\n') : undefined);
const commit = (box, ...flags) => box.commit('--allow-empty', '--no-verify', ...flags);

function pushTo(remote, how) {
  return async (world, box) => {
    box.git('stash', '-uq');
    if (how === 'hook') box.git('push', '-qf', remote, 'HEAD');
    else if (box.fable('push', remote).code !== 0) return;
    await world.check(remote, box);
  };
}

const STEPS = {
  edit(world, box) {
    const mark = world.mark('edit');
    const ids = (rowsOf(box) ?? []).join().match(/AC-\d+/g) ?? [];
    box.write({ 'app.txt': `${mark}\n`, 'test/new.txt': `${ids.join(' ')} shows ${mark} :: grep ${mark} app.txt\n` });
  },
  promise(world, box) {
    const rows = rowsOf(box) ?? [`# Goal ${world.mark('plan')}`, ''];
    box.write({
      [planOf(box)]: `${[...rows, `- AC-${world.count + 1}: It does ${world.mark('line')}.`].join('\n')}\n`,
    });
    STEPS.edit(world, box);
  },
  shrink(_, box) {
    const rows = rowsOf(box);
    if (rows?.length > 3) box.write({ [planOf(box)]: `${rows.slice(0, -1).join('\n')}\n` });
    else if (rows) box.remove(planOf(box));
  },
  verify: (_, box) => ifPossible(fable.verify({ cwd: box.dir })),
  flake: (_, box) => box.run('git', ['fable', 'verify', '--rerun'], { env: { BREAK: '1' } }),
  commit: (_, box) => commit(box),
  amend: (_, box) => commit(box, ...(box.git('rev-list', 'origin/main..HEAD') ? ['--amend'] : [])),
  async finish(world, box) {
    STEPS.edit(world, box);
    await STEPS.verify(world, box);
    commit(box);
  },
  stash: (_, box) => box.git('stash', '-uq'),
  branch(world, box) {
    box.git('stash', '-uq');
    box.git('switch', '-qc', `work-${++world.count}`, 'origin/main', '--no-track');
  },
  block: (_, box) => box.fable('blocker', 'add', `Waiting on ${rowsOf(box)?.[0]}`),
  async approve(_, box) {
    const { reasons } = await fable.check({ cwd: box.dir });
    const subject = /git fable approve (\S+)/.exec(
      reasons.flatMap(({ message, next }) => [message, next]).join(' '),
    )?.[1];
    if (subject) await ifPossible(fable.approve({ cwd: box.dir, subject, reason: 'It is agreed' }));
  },
  async takeOver(_, box) {
    box.git('stash', '-uq');
    box.git('fetch', '-q', 'origin');
    const newest = box.git(
      'for-each-ref',
      '--count=1',
      '--sort=-v:refname',
      '--format=%(refname:lstrip=3)',
      'refs/remotes/origin/work-*',
    );
    if (newest) box.git('switch', '-qC', newest, `origin/${newest}`);
  },
  push: pushTo('origin', 'hook'),
  pushAtomically: pushTo('origin', 'command'),
  publish: pushTo('public', 'hook'),
};

const WEIGHTS = { edit: 2, promise: 3, verify: 5, finish: 4, commit: 3, push: 3, publish: 2, shrink: 2, approve: 2 };
const step = fc.oneof(
  ...Object.keys(STEPS).map((name) => ({ arbitrary: fc.constant(name), weight: WEIGHTS[name] ?? 1 })),
);
/** One clone takes several steps in a row, so that a change gets somewhere. */
const turn = fc.tuple(fc.nat(1), fc.array(step, { minLength: 6, maxLength: 10 }));
const histories = fc.sample(fc.array(turn, { minLength: 4, maxLength: 4 }), {
  seed: SEED,
  numRuns: HISTORIES,
  unbiased: true,
});

async function play(turns) {
  const world = new World();
  for (const [who, steps] of turns) {
    for (const name of steps) {
      world.log.push(`${who}:${name}`);
      await STEPS[name](world, world.clones[who]);
    }
  }
  return world;
}

test.each(histories.map((turns, at) => [at, turns]))(
  'history %i: a fresh clone reaches the same verdicts, and no remote has text about what it was never sent',
  async (_, turns) => {
    const endings = [0, 1].map((who) => [who, ['finish', 'push', 'publish']]);
    expect((await play([...turns, ...endings])).compared.length).toBeGreaterThanOrEqual(4);
  },
);

test.each([
  ['check-failed', 'edit verify flake commit amend push'],
  ['blocked', 'promise verify commit edit block stash publish'],
  ['scenario-removed', 'promise promise verify shrink finish push'],
  ['scenario-removed', 'promise verify shrink finish finish push'],
  ['', 'promise promise verify shrink approve finish finish push'],
  ['', 'promise verify commit push promise verify commit pushAtomically publish'],
])('the same holds where the verdict is "%s": %s', async (code, steps) => {
  const { compared } = await play([[0, steps.split(' ')]]);
  if (code) expect(compared.flatMap(({ codes }) => codes)).toContain(code);
  else expect(compared[0].verdict).toBe('PASS');
});
