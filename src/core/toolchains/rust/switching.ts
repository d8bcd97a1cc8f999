import type { Mark, Switching } from '../syntax/functions.js';
import { SWITCH_FILE } from '../syntax/functions.js';
import { childrenOf, fieldText } from '../syntax/nodes.js';

/**
 * The choice is read once for each function, and kept one higher, so that zero means "not read". A macro or a build script
 * would keep the choice of its build. So a function that runs during the build fails it, and each fault then gets its own.
 */
function prelude({ folder }: Mark): string {
  const [atomic, relaxed] = ['std::sync::atomic::AtomicUsize', 'std::sync::atomic::Ordering::Relaxed'];
  const read = `std::fs::read_to_string(${JSON.stringify(`${folder}/${SWITCH_FILE}`)}).ok().and_then(|text| text.parse::<usize>().ok()).unwrap_or(0)`;
  return `#[allow(warnings, unused_extern_crates, unused_qualifications)] let fable_variant = { extern crate std; static CHOICE: ${atomic} = ${atomic}::new(0); if CHOICE.load(${relaxed}) == 0 { if std::env::var_os("CARGO_MAKEFLAGS").is_some() { std::process::exit(1); } CHOICE.store(${read} + 1, ${relaxed}); } CHOICE.load(${relaxed}) - 1 };`;
}

export const switching: Switching = {
  startOf(node) {
    // Each copy of a closure has a type of its own, and a `const fn` can read no file.
    const isConst = childrenOf(node).some(({ type, text }) => type === 'function_modifiers' && /const/.test(text));
    return isConst || /\bimpl\b/.test(fieldText(node, 'return_type'))
      ? undefined
      : node.childForFieldName('body')?.startIndex;
  },
  prelude,
  branch: (variant, altered) => `#[allow(warnings)] { if fable_variant == ${variant} { return ${altered}; } };`,
};
