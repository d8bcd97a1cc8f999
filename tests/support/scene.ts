// Builds the gate's input in memory: a few commits, and the records that the commands would have stored.
// Its methods have the names of Sandbox's, so a test reads the same with or without real git.

import { parseConfig } from '../../src/core/config/config.js';
import {
  criteriaToChallenge,
  criterionFacts,
  decide,
  exceptionFor,
  explain,
  factsOf,
  guardInputsOf,
  guardRuns,
  summaryInputsOf,
  unrecordedWork,
} from '../../src/core/gate/index.js';
import { slugOfTests } from '../../src/core/model/change-kinds.js';
import { NO_BACKGROUND } from '../../src/core/model/evidence.js';
import { criteriaOf } from '../../src/core/model/plan.js';
import { idOf } from '../../src/core/model/record-ids.js';
import { criterionRef, ofKind } from '../../src/core/model/records.js';
import { headOf } from '../../src/core/model/target.js';
import { textHash } from '../../src/core/plan/criterion-hash.js';
import { branchHashOf, mayHaveBecome, ownRecords } from '../../src/core/plan/identity.js';
import { findCriterion } from '../../src/core/plan/lookup.js';
import {
  newPlans,
  openCriteriaOf,
  openPlans,
  promisedCriterion,
  touchedSlugs,
} from '../../src/core/plan/open-criteria.js';
import { parsePlan } from '../../src/core/plan/parse.js';
import { memoised } from '../../src/core/util/collections.js';
import { digestOf } from '../../src/core/util/digest.js';
import { INIT_CONFIG, PLAN, planText } from './verdicts.js';

const CONFIG = '.fable/config.json';
const PLANS = '.fable/plans/';
export const UNIT_CHECK = { checks: { unit: { type: 'test', command: 'npm test' } } };
export const SIGNER = 'ci@example.com ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA';

const OUTPUT = { role: 'output', sha256: digestOf(''), size: 1, mime: 'text/plain' };

const hash = (value) => digestOf(value).slice(0, 40);
const isCode = (path) => !path.startsWith('.fable/');
const treeOf = (files) => ({
  tree: hash(files),
  content: hash(
    Object.keys(files)
      .sort()
      .filter(isCode)
      .map((path) => [path, files[path]]),
  ),
});
const readConfig = memoised((text) => parseConfig(Buffer.from(text)));
const readPlan = memoised((name) => memoised((text) => parsePlan(name, Buffer.from(text))));
const policyOf = (files) => readConfig(files[CONFIG]);
const plansOf = (files) =>
  Object.keys(files)
    .filter((path) => path.startsWith(PLANS))
    .sort()
    .map((path) => readPlan(path.slice(PLANS.length))(files[path]));
const differences = (a, b) => Object.keys({ ...a, ...b }).filter((path) => isCode(path) && a[path] !== b[path]);

export class Scene {
  /** Undefined for a detached HEAD. */
  branch = 'work';
  otherBranchPlans = [];
  records = [];
  damage = [];
  signers = new Map();
  options = { now: '2027-01-01T00:00:00.000Z' };
  /** Whether new records are signed by a key that policy trusts. */
  signs = false;
  /** Unless a test makes the challenges itself, each has had nothing to try. */
  challengesItself = false;
  head;
  private base;
  private counter = 0;
  private readonly trees = new Map();

  private constructor(public files) {}

  /** One commit on main, which has `.fable/`, and a branch that starts there. */
  static adopted({ config = {}, files = {} } = {}) {
    const scene = new Scene({
      'app.txt': 'broken',
      [CONFIG]: JSON.stringify({ ...INIT_CONFIG, ...config }),
      ...files,
    }).commit();
    scene.base = scene.head;
    return scene;
  }

  /** The same, with a committed fix and plan. */
  static change(lines = ['AC-1: It works.'], options = {}) {
    return Scene.adopted(options)
      .write({ 'app.txt': 'fixed' })
      .plan(...lines)
      .commit();
  }

  write(files) {
    this.files = { ...this.files, ...files };
    return this;
  }

  remove(path) {
    this.files = Object.fromEntries(Object.entries(this.files).filter(([other]) => other !== path));
    return this;
  }

  plan(...lines) {
    return this.write({ [PLAN]: planText(...lines) });
  }

  configure(config) {
    return this.write({ [CONFIG]: JSON.stringify({ ...INIT_CONFIG, ...config }) });
  }

  commit(...flags) {
    const parent = flags.includes('--amend') ? this.head.parent : this.head;
    this.head = {
      oid: hash(++this.counter),
      ...treeOf(this.files),
      parents: parent ? [parent.oid] : [],
      parent,
      files: this.files,
    };
    return this;
  }

  /** Like `git reset --hard`, to an earlier value of `head`. */
  reset(commit = this.head) {
    [this.head, this.files] = [commit, commit.files];
    return this;
  }

  get change() {
    const { files, head, base } = this;
    const { tree, content } = treeOf(files);
    this.trees.set(tree, files);
    const commits = [];
    for (let commit = head; commit !== base; commit = commit.parent) commits.push(commit);
    const [plans, basePlans, paths] = [plansOf(files), plansOf(base.files), differences(files, base.files)];
    const planVersions = commits.flatMap((commit) =>
      plansOf(commit.files)
        .filter(({ path }) => commit.files[path] !== commit.parent.files[path])
        .map((plan) => ({ commit: commit.oid, plan })),
    );
    const [trusted, proposed] = [policyOf(base.files), policyOf(files)];
    return {
      target: { source: 'disk', commit: head, tree, content, uncommitted: tree !== head.tree },
      base: { commit: base.oid, mode: 'fork', ref: 'refs/heads/main' },
      branch: this.branch,
      published: false,
      adopted: true,
      plans,
      basePlans,
      openCriteria: openCriteriaOf(plans, basePlans, undefined),
      map: {},
      baseMap: {},
      policies: { trusted, proposed, atBase: trusted, origin: base.oid },
      history: { commits: commits.map(({ oid }) => oid), contents: [], planVersions, later: [] },
      baseContent: base.content,
      changedFiles: paths.map((path) => ({ path, now: files[path] && { mode: '100644', oid: hash(files[path]) } })),
      unplannedPaths: paths,
    };
  }

  /** The gate gets every record, where the store would give it only those that can matter. */
  get input() {
    const { change, damage, signers, options } = this;
    const records = ownRecords(this.records, change, this.otherBranchPlans);
    const former = ofKind(records, 'plan').filter(({ record }) =>
      newPlans(change).some((plan) => mayHaveBecome(record, plan, change)),
    );
    const slugs = [...new Set([...touchedSlugs(change), ...former.map(({ record }) => record.plan)])];
    const input = { change, evidence: { slugs, records, damage, signers, mutatedFiles: this.mutatedFiles }, options };
    // Here `check` would run the guards, or read the diff of a planned change, itself.
    const { runsGuards, readsDiff } = unrecordedWork(input);
    const diffSummary = { behaviour: [], parts: [], unread: [], criteria: [], failures: [] };
    const fresh = {
      ...(runsGuards && { freshFindings: [] }),
      ...(readsDiff && change.openCriteria.length > 0 && { diffSummary }),
    };
    return { ...input, evidence: { ...input.evidence, ...fresh } };
  }

  get background() {
    const changedSince = new Map([...this.trees].map(([tree, files]) => [tree, differences(files, this.files)]));
    return { ...NO_BACKGROUND, earlierRuns: ofKind(this.records, 'run'), changedSince };
  }

  check(scope?) {
    return explain(decide(this.input), this.background, scope).verdict;
  }

  /** Stores a record, and returns its id. */
  store(fields, details = {}) {
    const at = new Date(Date.UTC(2026, 0, 1, 0, 0, ++this.counter)).toISOString();
    const record = { nonce: String(this.counter), at, artifacts: [], ...fields };
    const stored = { name: digestOf(record), record, details, artifactProblems: [] };
    this.records.push(stored);
    if (this.signs) this.signers.set(stored.name, 'ci@example.com');
    return idOf(stored);
  }

  find(id) {
    return this.records.find((stored) => idOf(stored) === id);
  }

  private storePlans(change, promised) {
    for (const { id: planId, slug, goal, risk, lines } of openPlans(change)) {
      const identity = { plan: slug, planId, aliases: [], goalHash: textHash(goal), branchHash: branchHashOf(change) };
      this.store({
        kind: 'plan',
        ...identity,
        commit: this.head.oid,
        promised,
        risk,
        lines: lines.map(promisedCriterion),
      });
    }
  }

  private storeRun({ change, comparison }, fields, details) {
    this.storePlans(change, true);
    return this.store(
      { kind: 'run', head: headOf(change.target), type: 'test', against: comparison, ...fields },
      details,
    );
  }

  /** Like `add-evidence`. */
  record(id, outcome, { command = 'grep fixed app.txt', type = 'test', provenance = 'ad-hoc' } = {}) {
    const facts = factsOf(this.input);
    const lines = [id].flat().map((one) => criterionRef(findCriterion(facts.change, one)));
    const ran = provenance === 'ad-hoc' ? { command } : {};
    return this.storeRun(
      facts,
      {
        type,
        provenance,
        outcome,
        lines,
        command: ran.command && digestOf(command),
        artifacts: ran.command ? [OUTPUT] : [],
      },
      ran,
    );
  }

  prove(id = 'AC-1', type = 'test') {
    return this.record(id, 'passed', { type });
  }

  fail(id = 'AC-1', command = 'exit 1') {
    return this.record(id, 'failed', { command });
  }

  /** A run of the first check. `tests` gives each test's status by its name, which starts with its line's id. */
  runSuite(tests, { atBase = false, keyOf = (name) => name } = {}) {
    const facts = factsOf(this.input);
    const having = (status, id = '') =>
      Object.keys(tests)
        .filter((name) => tests[name] === status && name.startsWith(id))
        .map(keyOf);
    const entries = criteriaOf(facts.change.plans).map((line) => {
      const [passed, failed, flaky, skipped] = ['passed', 'failed', 'flaky', 'skipped'].map((one) =>
        having(one, line.id),
      );
      const { isOpen, mappingDigest: mapping } = criterionFacts(facts, line);
      return {
        isOpen,
        entry: { ...criterionRef(line), tests: { mapping, passed, failed, flaky, skipped: skipped.length } },
      };
    });
    const failed = [...having('failed'), ...having('flaky')];
    const { digest } = facts.checks[0];
    const [lines, landed] = [true, false].map((open) =>
      entries.filter(({ isOpen }) => isOpen === open).map(({ entry }) => entry),
    );
    const fields = atBase
      ? { red: true, outcome: failed.length > 0 ? 'reproduced' : 'not-reproduced', check: { digest } }
      : {
          command: digest,
          outcome: failed.length > 0 ? 'failed' : 'passed',
          check: { digest, landed, failed, cause: failed.length > 0 ? 'tests' : undefined },
        };
    const names = Object.fromEntries(Object.keys(tests).map((name) => [keyOf(name), name]));
    const id = this.storeRun(facts, { provenance: 'configured', lines, ...fields }, { tests: names });
    if (facts.policy.guards.length > 0 && guardRuns(facts).length === 0) this.runGuards();
    if (this.challengesItself) return id;
    if (facts.kind === 'planned' && facts.summaryRecords.length === 0) this.summarise();
    for (const name of facts.policy.challenges) this.challenge(name, { outcome: 'idle' });
    return id;
  }

  /** What `verify` records of the diff. Unless `fields` say otherwise, it has no part that needs a run. */
  summarise(fields = {}, details = {}) {
    const { change, policy } = factsOf(this.input);
    const record = {
      head: headOf(change.target),
      base: change.baseContent,
      inputs: summaryInputsOf(policy),
      behaviour: 1,
    };
    this.store(
      { kind: 'survey', ...record, hasTestEdits: true, parts: [], lines: [], failures: [], ...fields },
      details,
    );
    return this;
  }

  /** A change with no plan, as `verify` records it. `red` are its tests that fail at the base and pass now. */
  classify({ behaviour = ['app.txt'], red = [], passing = red, ...fields } = {}) {
    const run = this.find(this.runSuite(Object.fromEntries(passing.map((name) => [name, 'passed'])))).name;
    const facts = factsOf(this.input);
    const { baseContent: base } = facts.change;
    const refs = red.map((name, at) => ({
      plan: slugOfTests(base),
      id: `AC-${900 + at}`,
      hash: digestOf(name),
      textHash: textHash(name),
    }));
    const failing = (at) => ({ mapping: '', passed: [], failed: [red[at]], flaky: [], skipped: 0 });
    const atBase = { red: true, outcome: 'reproduced', check: { digest: facts.checks[0].digest } };
    if (red.length > 0)
      this.storeRun(
        facts,
        { provenance: 'configured', ...atBase, lines: refs.map((ref, at) => ({ ...ref, tests: failing(at) })) },
        {},
      );
    const lines = refs.map((ref, at) => ({ ...ref, run, passed: [red[at]], origin: 'new' }));
    this.summarise(
      { hasTestEdits: red.length > 0, lines, behaviour: behaviour.length, ...fields },
      { behaviour: { ...behaviour }, lines: Object.fromEntries(refs.map(({ id }, at) => [id, red[at]])) },
    );
    for (const name of this.challengesItself ? [] : facts.policy.challenges) this.challenge(name, { outcome: 'idle' });
    return this;
  }

  /** A challenge of the first check. `each` is what the record says of each proven criterion, in their order. */
  challenge(name, { each = [], details = {}, ...fields } = {}) {
    const facts = factsOf(this.input);
    const [check] = facts.checks;
    const proven = name === 'old-tests' ? [] : criteriaToChallenge(facts, check);
    const lines = proven.map(({ subject, about }, at) => ({ subject, hash: about.criterion.hash, ...each[at] }));
    const where = { head: headOf(facts.change.target), base: facts.change.baseContent, check: check.digest };
    const found = { outcome: 'passed', failed: [], probes: [], parts: [], lines, ...fields };
    return this.store({ kind: 'challenge', challenge: name, ...where, ...found }, details);
  }

  /** A run of the guards, with a finding for each key. */
  runGuards(...keys) {
    const facts = factsOf(this.input);
    const findings = keys.map((key) => ({ key, guard: 'control', rule: 'R2', line: 1 }));
    const { guards } = facts.policy;
    return this.store({ kind: 'guard', head: headOf(facts.change.target), guards, findings, ...guardInputsOf(facts) });
  }

  approve(asked, reason = 'Agreed') {
    const { subject, explanation } = exceptionFor(decide(this.input), this.background, asked);
    return this.store({ kind: 'approval', subject }, { text: reason, explanation, by: 'Test' });
  }

  block(text = 'Waiting') {
    const { change } = this;
    const [{ slug, id }] = openPlans(change);
    this.storePlans(change, false);
    return this.store({ kind: 'blocker', plan: slug, planId: id, branchHash: branchHashOf(change) }, { text });
  }

  resolve(id) {
    const { name, record } = this.find(id);
    return this.store({ kind: 'resolution', plan: record.plan, blocker: name });
  }

  /** A review of a line and of its run `evidence`. It takes the place of the reviews `replaces`. */
  review(id, verdict, { reviewer = 'a', evidence = undefined, replaces = [] } = {}) {
    const { change } = this;
    const line = findCriterion(change, id);
    const names = { evidence: this.find(evidence)?.name, replaces: replaces.map((other) => this.find(other).name) };
    return this.store({
      kind: 'review',
      head: headOf(change.target),
      plan: line.plan,
      line: criterionRef(line),
      verdict,
      reviewer,
      ...names,
    });
  }
}
