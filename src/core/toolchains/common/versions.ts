import type { Versions } from '../toolchain.js';
import { withoutVersionNumbers } from './tables.js';

/** An image stays the same one with other numbers in its tag, or another digest. */
function withoutBaseVersions(text: string): string {
  const bases = text.match(/^FROM .*/gim)?.join() ?? '';
  return text
    .replace(
      /^(FROM (?:--\S+ )*[^\s@]+?)(:[^\s/@]+)?(?:@sha256:\w+)?(?=\s|$)/gim,
      (_, image, tag = '') => image + withoutVersionNumbers(tag),
    )
    .replace(/^(ARG (\w+)=["']?)v?\d[\d.]*/gim, (all, start, name) =>
      new RegExp(String.raw`:\S*\$\{?${name}\b`).test(bases) ? start : all,
    );
}

/** Those that belong to no one toolchain. */
export const OTHER_VERSIONS: Versions[] = [
  { file: /(?:^|[/.])(?:Docker|Container)file(?:\.[\w-]+)?$/i, without: withoutBaseVersions },
  { file: /(?:^|\/)\.tool-versions$/, without: (text) => text.replace(/(?<=[ -])v?\d[\w.+]*/g, '') },
  { file: /(?:^|\/)\.?mise\.toml$/, keys: /^tools\// },
];
