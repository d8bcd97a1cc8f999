// Runs the planner with no process and no repository. Test files are real JavaScript, run in a `vm` against each side's code.

import assert from 'node:assert';
import { posix } from 'node:path';
import { runInNewContext } from 'node:vm';
import { STAGES } from '../../src/core/experiments/plan.js';
import { factsOf, summaryInputsOf } from '../../src/core/gate/index.js';
import { slugOfTests } from '../../src/core/model/change-kinds.js';
import { criterionRef } from '../../src/core/model/records.js';
import { headOf } from '../../src/core/model/target.js';
import { keyOf } from '../../src/core/test-reports/keys.js';
import { Scene } from './scene.js';
import { analysisOf } from './sources.js';

export const VITEST = { checks: { unit: { type: 'test', command: 'vitest run' } } };

/** Runs the test files that a command names, or all, and only the titles that its `-t` matches. */
function runTests(files, command, fired = new Set()) {
  const named = Array.from(command.matchAll(/"([^"]+\.js)"/g), ([, path]) => path);
  const filter = new RegExp(/-t "(.*)"/.exec(command)?.[1] ?? '');
  const marks = { openSync: (number) => fired.add(Number(number)), closeSync() {} };
  const paths = Object.keys(files).filter(
    (path) => path.endsWith('.test.js') && (named.length === 0 || named.includes(path)),
  );
  return paths.flatMap((file) => {
    const [tests, groups] = [[], []];
    const globals = {
      equal: assert.equal,
      process: { getBuiltinModule: () => marks },
      describe(name, body) {
        groups.push(name);
        body();
        groups.pop();
      },
      test(name, body) {
        const result = { name, groups: [...groups], file, status: 'skipped' };
        tests.push(result);
        try {
          if (filter.test(name)) Object.assign(result, { status: 'passed' }) && body();
        } catch ({ message }) {
          Object.assign(result, { status: 'failed', message });
        }
      },
    };
    const load = (path) => {
      if (files[path] === undefined) throw new Error(`Cannot find module ${path}`);
      const exports = {};
      runInNewContext(files[path], {
        ...globals,
        exports,
        require: (name) => load(posix.join(posix.dirname(path), name)),
      });
      return exports;
    };
    try {
      load(file);
      return tests;
    } catch ({ message }) {
      return [{ name: file, groups: [], file, status: 'failed', loadFailure: true, message }];
    }
  });
}

function record(scene, facts, finding) {
  const { target, baseContent: base } = facts.change;
  const head = headOf(target);
  if (finding.kind === 'challenge')
    scene.store(
      {
        kind: 'challenge',
        challenge: finding.name,
        check: finding.check.digest,
        head,
        base,
        failed: [],
        probes: [],
        ...finding.fields,
      },
      finding.details,
    );
  else if (finding.kind === 'red') {
    const lines = finding.criteria.map(({ ref, tests }) => ({ ...ref, tests }));
    const fields = {
      red: true,
      provenance: 'configured',
      outcome: finding.outcome,
      check: { digest: finding.suite.check.digest },
      lines,
    };
    scene.store({ kind: 'run', type: 'test', head, against: facts.comparison, ...fields }, finding.details);
  } else {
    const { behaviour, criteria: lines, explanation, ...rest } = finding.summary;
    const entries = lines.map(({ test, ...line }) => ({
      ...criterionRef(line),
      plan: slugOfTests(base),
      run: test.run,
      passed: test.keys,
      origin: test.origin,
    }));
    scene.store(
      {
        kind: 'survey',
        head,
        base,
        inputs: summaryInputsOf(facts.policy),
        ...rest,
        behaviour: behaviour.length,
        lines: entries,
      },
      {
        text: explanation,
        behaviour: { ...behaviour },
        lines: Object.fromEntries(lines.map(({ id, text }) => [id, text])),
      },
    );
  }
}

/**
 * A `verify` in memory. `steps` says what ran, and `answer` may replace an experiment's result.
 * It gives the verdict too, and `again` for a second `verify` of the same change.
 */
export async function planned(
  before,
  edits,
  { config = VITEST, plan = [], claimsRefactor = false, answer = (_experiment, result) => result, durationMs = 1 } = {},
) {
  const scene = Scene.adopted({ config, files: before }).write(edits);
  (plan.length > 0 ? scene.plan(...plan) : scene).commit().challengesItself = true;
  const sides = { base: before, target: { ...before, ...edits } };
  const analysis = await analysisOf(before, edits, factsOf(scene.input).policy);
  const { behaviour, hasTestEdits, unread } = analysis;
  const summary = { behaviour, hasTestEdits, unread, claimsRefactor, criteria: [], failures: [] };
  const isTest = (path) => analysis.roleOf(path) === 'test';
  const tests = runTests(sides.target, '');
  const run = scene.find(
    scene.runSuite(Object.fromEntries(tests.map(({ name, status }) => [name, status])), {
      keyOf: (name) => keyOf(tests.find((test) => test.name === name)),
    }),
  );

  const observe = ({ code, tests: side, command, edits: faults = [], cuts = [] }) => {
    const pick = (from, wanted) => Object.entries(sides[from]).filter(([path]) => isTest(path) === wanted);
    const changed = [...faults, ...cuts].map(({ path, text }) => [path, text]);
    const files = Object.fromEntries(
      [...pick(code, false), ...pick(side, true), ...changed].filter(([, text]) => text !== undefined),
    );
    const fired = new Set();
    const found = runTests(files, command, fired);
    const outcome = found.some(({ status }) => status === 'failed') ? 'failed' : 'passed';
    return {
      outcome,
      explanation: outcome,
      ending: 'exited',
      durationMs,
      tests: found,
      output: () => '',
      fired,
      refused: [],
    };
  };
  const again = () => {
    const results = new Map();
    const steps = [];
    for (const stage of STAGES) {
      const facts = factsOf(scene.input);
      const [check] = facts.checks;
      const suite = {
        check,
        run: check.results.find(({ name }) => name === run.name),
        tests,
        durationMs,
        attempts: [],
        mayRun: true,
        analysis,
        testFiles: Object.keys(sides.target).filter(isTest),
        registered: new Map(),
        markOf: String,
      };
      const origins = facts.summaryRecords.flatMap(({ record: { lines } }) =>
        lines.map(({ hash, origin }) => [hash, origin]),
      );
      const planning = stage({ facts, analysis, summary, suites: [suite], knownOrigins: new Map(origins) });
      for (let step = planning.next(); !step.done; ) {
        const { value } = step;
        const key =
          value.kind === 'experiment' &&
          JSON.stringify([value.code, value.tests, value.command, value.edits ?? [], value.cuts ?? []]);
        if (!key) record(scene, facts, value);
        else if (!results.has(key)) {
          steps.push(
            `${value.code} code, ${value.tests} tests${value.label ? ` (${value.label})` : ''}: ${value.command}`,
          );
          results.set(key, answer(value, observe(value)));
        }
        step = planning.next(results.get(key));
      }
    }
    return { steps, verdict: scene.check(), again };
  };
  return again();
}
