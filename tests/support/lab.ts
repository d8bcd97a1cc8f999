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
function runTests(files, command, fired = new Map()) {
  const named = Array.from(command.matchAll(/"([^"]+\.js)"/g), ([, path]) => path);
  const filter = new RegExp(/-t "(.*)"/.exec(command)?.[1] ?? '');
  let running = null;
  const marks = {
    openSync: (path) => Number(path.split('/').at(-1)),
    writeSync(number, line) {
      const [name, file] = line.trimEnd().split('\t');
      fired.set(number, [...(fired.get(number) ?? []), { name, file: file || undefined }]);
    },
    closeSync() {},
  };
  const paths = Object.keys(files).filter(
    (path) => path.endsWith('.test.js') && files[path] !== null && (named.length === 0 || named.includes(path)),
  );
  return paths.flatMap((file) => {
    const [tests, groups, modules] = [[], [], new Map()];
    const globals = {
      equal: assert.equal,
      assert,
      expect: { getState: () => ({ currentTestName: running?.name, testPath: running?.file }) },
      read: (path) => files[path],
      console: { error() {} },
      process: { getBuiltinModule: () => marks },
      describe(name, body) {
        groups.push(name);
        body();
        groups.pop();
      },
      test(name, body) {
        const result = { name, groups: [...groups], file, status: 'skipped' };
        tests.push(result);
        running = result;
        try {
          if (filter.test(name)) Object.assign(result, { status: 'passed' }) && body();
        } catch ({ message }) {
          Object.assign(result, { status: 'failed', message });
        }
        running = undefined;
      },
    };
    const load = (path) => {
      if (files[path] === undefined || files[path] === null) throw new Error(`Cannot find module ${path}`);
      if (modules.has(path)) return modules.get(path).exports;
      const module = { exports: {} };
      modules.set(path, module);
      runInNewContext(files[path], {
        ...globals,
        module,
        exports: module.exports,
        require: (name) => load(posix.join(posix.dirname(path), name)),
      });
      return module.exports;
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
    const byKey = (field) => Object.fromEntries(rest.parts.map((part) => [part.key, part[field]]));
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
        files: byKey('path'),
        names: byKey('name'),
        limits: byKey('limit'),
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
  {
    config = VITEST,
    plan = [],
    claimsRefactor = false,
    answer = (_experiment, result) => result,
    durationMs = 1,
    earlierFailures = [],
  } = {},
) {
  const scene = Scene.adopted({ config, files: before }).write(edits);
  (plan.length > 0 ? scene.plan(...plan) : scene).commit().challengesItself = true;
  const sides = { base: before, target: { ...before, ...edits } };
  const analysis = await analysisOf(before, edits, factsOf(scene.input).policy);
  const { behaviour, parts, hasTestEdits, unread } = analysis;
  const summary = { behaviour, parts, hasTestEdits, unread, claimsRefactor, criteria: [], failures: [] };
  const isTest = (path) => analysis.roleOf(path) === 'test';
  const tests = runTests(sides.target, '');
  const run = scene.find(
    scene.runSuite(Object.fromEntries(tests.map(({ name, status }) => [name, status])), {
      keyOf: (name) => keyOf(tests.find((test) => test.name === name)),
    }),
  );

  const observe = ({ code, tests: side, command, edits: faults = [], reverted = [], cuts = [] }) => {
    const pick = (from, wanted) => Object.entries(sides[from]).filter(([path]) => isTest(path) === wanted);
    const changed = [
      ...reverted.map((path) => [path, before[path]]),
      ...[...faults, ...cuts].map(({ path, text }) => [path, text]),
    ];
    const files = Object.fromEntries(
      [...new Map([...pick(code, false), ...pick(side, true), ...changed])].filter(([, text]) => text !== undefined),
    );
    const fired = new Map();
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
        marks: () => 'marks',
        wantsProbes: true,
        probedCommands: () => [],
        earlierFailures,
        sees: () => true,
      };
      const origins = facts.summaryRecords.flatMap(({ record: { lines } }) =>
        lines.map(({ hash, origin }) => [hash, origin]),
      );
      const planning = stage({
        facts,
        analysis,
        summary,
        suites: [suite],
        freshFailures: [],
        knownOrigins: new Map(origins),
      });
      for (let step = planning.next(); !step.done; ) {
        const { value } = step;
        const key =
          value.kind === 'experiment' &&
          JSON.stringify([
            value.code,
            value.tests,
            value.command,
            value.edits ?? [],
            value.reverted,
            value.cuts ?? [],
            value.isRepeat && steps.length,
          ]);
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
    scene.mutatedFiles = new Map(Object.entries(sides.target));
    return { steps, verdict: scene.check(), again, scene };
  };
  return again();
}
