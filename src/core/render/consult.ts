import type { ConsultResult, Headroom } from '../model/consultation.js';
import { ASPECTS } from '../model/records.js';
import { plural } from '../util/phrases.js';
import { manyLines, oneLine } from './plain-text.js';
import type { Style } from './style.js';

function reviewLines({ review, recorded }: ConsultResult, style: Style): string[] {
  if (!review) return [];
  const paint = { pass: style.green, fail: style.red, unclear: style.yellow };
  return [
    '',
    ...ASPECTS.map(
      (aspect) =>
        `${aspect.padEnd(10)} ${paint[review[aspect].verdict](review[aspect].verdict.padEnd(7))} ${oneLine(review[aspect].reason)}`,
    ),
    ...review.findings.map(({ severity, aspect, file, line, message }) =>
      oneLine(`- ${severity} (${aspect})${file ? ` ${file}${line ? `:${line}` : ''}` : ''}: ${message}`),
    ),
    `Recorded as ${recorded.join(', ')}.`,
  ];
}

export function consultationFacts({
  id,
  profile,
  model,
  effort,
  armed,
  cost_usd,
  duration_ms,
  turns,
  permission_denials,
}: ConsultResult): string {
  const facts = [
    `${model} (${profile})`,
    `${effort} effort`,
    armed ? 'armed' : 'read-only',
    cost_usd === null ? 'cost not reported' : `$${cost_usd.toFixed(2)}`,
    `${(duration_ms / 1000).toFixed(1)} s`,
    turns !== null && plural(turns, 'turn'),
    plural(permission_denials.length, 'permission denial'),
    `id ${id}`,
  ];
  return oneLine(facts.filter(Boolean).join(' · '));
}

export function renderConsultation(result: ConsultResult, style: Style): string {
  const { id, failure, answer, warnings } = result;
  return [
    ...warnings.map((warning) => style.bold(style.yellow(oneLine(warning)))),
    failure ? `${style.red(`${failure.kind}:`)} ${manyLines(failure.message)}` : manyLines(answer ?? '').trim(),
    ...reviewLines(result, style),
    ...(id ? [style.dim(consultationFacts(result))] : []),
    ...(failure ? [`${style.bold('Next:')} ${oneLine(failure.next)}`] : []),
  ].join('\n');
}

export function renderHeadroom({ profiles, picked, problem }: Headroom, style: Style): string {
  const width = Math.max(0, ...profiles.map(({ name }) => name.length));
  const lines = profiles.flatMap(({ name, adapter, models, windows, headroom_percent: left, reason }) => {
    const state = reason
      ? style.yellow(oneLine(reason))
      : style.green(left === null ? 'eligible, not measured' : `${Math.round(left)}% left`);
    return [
      `${name === picked ? '→' : ' '} ${style.bold(name.padEnd(width))}  ${state}  ${style.dim(oneLine(`${adapter}: ${models.join(', ')}`))}`,
      ...windows.map(({ label, used_percent, resets_at }) =>
        style.dim(`    ${oneLine(`${label}: ${used_percent}% used${resets_at ? `, resets ${resets_at}` : ''}`)}`),
      ),
    ];
  });
  return [
    ...lines,
    ...(problem ? [style.yellow(`The usage command failed: ${oneLine(problem)}`)] : []),
    picked ? `A consultation would go to ${picked}.` : 'No profile is eligible.',
  ].join('\n');
}
