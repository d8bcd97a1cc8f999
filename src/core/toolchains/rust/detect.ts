import { unique } from '../../util/collections.js';
import { entriesAt, parseToml } from '../common/tables.js';
import { fromEntry, leadOf, ownSuites, recipeEntries, withoutOptions } from '../entries/own-suites.js';
import { type Found, type FoundCheck, NOTHING, type Project } from '../project.js';
import { NOT_OURS, together } from '../subfolders.js';
import type { Runner } from '../toolchain.js';

const WHAT = 'cargo test, read from its output';
const CHOOSES_FEATURES = /^(?:--(?:all-|no-default-)?features|-F)(?:=|$)/;
const NEEDS_NIGHTLY = /nightly|unstable|^bench|^rustc-dep|^docsrs$/;

/** The arguments that turn on every feature that can be on. A test behind one that is off would never run. */
async function featuresOf({ files, read }: Project): Promise<{ args: string[]; notes: string[] }> {
  const paths = [...files].filter((file) => !NOT_OURS.test(file));
  const manifests = await Promise.all(
    paths.filter((file) => /(?:^|\/)Cargo\.toml$/.test(file)).map((file) => parseToml(read(file)).catch(() => ({}))),
  );
  const names = unique(manifests.flatMap((root) => entriesAt(root, 'features').map(([name]) => name))).filter(
    (name) => name !== 'default',
  );
  const code = paths
    .filter((file) => file.endsWith('.rs'))
    .slice(0, 2000)
    .map(read);
  if (names.length === 0 && !code.some((text) => /\bcfg\(feature\b/.test(text))) return { args: [], notes: [] };
  const named = (pattern: RegExp): string[] =>
    code.flatMap((text) => text.match(pattern) ?? []).flatMap((each) => each.match(/(?<=feature *= *")[\w-]+/g) ?? []);
  // Some features exclude each other, some turn the standard library off, and some need a nightly compiler.
  const unsafe = new Set([
    ...named(/#\[cfg\(all\((?![^\]]*not\()[^\]]*\]\s*compile_error!/g),
    ...named(/#!\[cfg_attr\((?!not\()[^\]]*?,\s*(?:feature\(|no_std)/g),
    ...names.filter((name) => NEEDS_NIGHTLY.test(name)),
  ]);
  if (unsafe.size === 0) return { args: ['--all-features'], notes: [] };
  const safe = names.filter((name) => !unsafe.has(name));
  return {
    args: safe.length > 0 ? ['--features', safe.join(',')] : [],
    notes: [
      `No check turns these features on, because they may not build beside the others: ${[...unsafe].join(', ')}.`,
    ],
  };
}

export async function detectRust(project: Project, runner: Runner): Promise<Found> {
  if (!project.files.has('Cargo.toml')) return NOTHING;
  const own = ownSuites(recipeEntries(project), [runner]);
  const [whole] = own.checks;
  if (own.wholeOf && whole)
    return { checks: [{ name: 'cargo', type: 'test', command: whole.command, what: fromEntry(WHAT, own) }], notes: [] };
  const suites =
    own.suites.length > 0 ? own.suites : [{ lead: leadOf(own), start: 'cargo test', args: ['--workspace'] }];
  const hasChosen = suites.some(({ args }) => args.some((arg) => CHOOSES_FEATURES.test(arg)));
  const features = hasChosen ? { args: [], notes: [] } : await featuresOf(project);
  const checks = suites.map(({ lead, start, args }): FoundCheck => {
    const kept = withoutOptions(
      args,
      /^(?:-[qv]+|--(?:quiet|verbose|no-fail-fast|no-?capture|show-output))$/,
      /^--(?:color|message-format)(?:=|$)/,
    );
    const end = kept.includes('--') ? kept.indexOf('--') : kept.length;
    const words = [
      start,
      ...kept.slice(0, end),
      ...features.args,
      '--no-fail-fast',
      ...(end < kept.length - 1 ? kept.slice(end) : []),
    ];
    return {
      name: 'cargo',
      type: 'test',
      runner: 'cargo',
      command: lead + words.join(' '),
      what: own.suites.length > 0 ? fromEntry(WHAT, own) : WHAT,
    };
  });
  return together([{ checks: [...checks, ...own.checks], notes: [...own.notes, ...features.notes] }]);
}
