import type { FormattedStep } from '../../model/next-step.js';
import { isRefuted } from '../../model/reasons.js';
import type { RecordView, RunView } from '../../model/record-view.js';
import { type Block, html, type Markup } from './html.js';

export type Light = 'verified' | 'waived' | 'failed' | 'flaky' | 'open';

const SIGNS: Record<Light, string> = { verified: '✓', waived: '!', failed: '✕', flaky: '~', open: '' };

export function lightOf(state: string): Light {
  if (state === 'verified' || state === 'passed' || state === 'supports') return 'verified';
  if (state === 'waived' || state === 'approved') return 'waived';
  if (state === 'flaky') return 'flaky';
  return isRefuted(state) || state === 'does-not-support' ? 'failed' : 'open';
}

/** Each light has a shape and a sign of its own, and always stands beside its word: colour only repeats them. */
export function light(kind: Light): Markup {
  return html`<span class="light ${kind}" aria-hidden="true">${SIGNS[kind]}</span>`;
}

export function status(state: string, label = state.replaceAll('-', ' ')): Markup {
  return html`<span class="status ${lightOf(state)}">${light(lightOf(state))}${label}</span>`;
}

export function runLink(id: string): Markup {
  return html`<a class="id" href="#${id}">${id}</a>`;
}

export function runName({ type, check }: RunView): string {
  return check === null || check === type ? type : `${type} (${check})`;
}

export function timeOf({ created_at }: Pick<RecordView, 'created_at'>): string {
  return created_at?.slice(0, 16).replace('T', ' ') ?? '';
}

/** Backticks are the one piece of Markdown that plans use for meaning. */
export function withCode(text: string): Block {
  return text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? html`<code>${part}</code>` : part));
}

export function nextStep({ advice, command }: FormattedStep): Markup {
  return html`<span class="next">Next: ${advice}${advice && command && ': '}${command && html`<code>${command}</code>`}</span>`;
}

/** It scrolls, so the keyboard must be able to reach it. */
export function output(text: string, label: string): Markup {
  return html`<pre tabindex="0" role="group" aria-label="${label}">${text}</pre>`;
}

export function section(title: string, items: readonly Block[]): Block {
  return (
    items.length > 0 &&
    html`<section><h2>${title}</h2><ul class="rows">${items.map((item) => html`<li>${item}</li>`)}</ul></section>`
  );
}

/** A link to a run inside it opens it. */
export function foldedSection(title: string, items: readonly Block[], intro?: string): Block {
  return (
    items.length > 0 &&
    html`<details class="folded"><summary><h2>${title}</h2> <span class="muted">${items.length}</span></summary>${intro && html`<p class="muted">${intro}</p>`}<ul class="rows">${items.map((item) => html`<li>${item}</li>`)}</ul></details>`
  );
}
