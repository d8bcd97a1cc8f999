import type { Node } from 'web-tree-sitter';
import {
  type Alterations,
  atStartOfBody,
  childrenOf,
  type Functions,
  fieldText,
  insertion,
  type Mark,
  statementsOf,
  wrapped,
} from '../syntax/language.js';

function probeText({ path }: Mark): string {
  const once = 'static ONCE: std::sync::Once = std::sync::Once::new();';
  const make = `ONCE.call_once(|| { let _ = std::fs::create_dir(${path}); });`;
  return `#[allow(warnings, unused_extern_crates)] { extern crate std; ${once} ${make} }`;
}

const hasModifier = (node: Node, word: RegExp): boolean =>
  childrenOf(node).some(({ type, text }) => type === 'function_modifiers' && word.test(text));

const INTEGER = /^[iu](?:\d+|size)$/;
const HAS_DEFAULT =
  /^(?:\(\)|[iuf](?:\d+|size)|bool|char|String|&(?:'\w+ )?(?:str|\[[^;]*\])|(?:\w+::)*(?:(?:Option|Vec|VecDeque|HashMap|HashSet|BTreeMap|BTreeSet)<[\s\S]*>|Duration|PathBuf))$/;

/** Undefined for a type that may have no default. */
function emptyValueOf(type: Node): string | undefined {
  const isResult = /^(?:\w+::)*Result\b/.test(type.text);
  if (!isResult) return HAS_DEFAULT.test(type.text) ? 'Default::default()' : undefined;
  const [inner] = childrenOf(type.childForFieldName('type_arguments')).filter((each) => each.type !== 'lifetime');
  const value = inner ? emptyValueOf(inner) : /fmt::Result$/.test(type.text) && '()';
  return value ? `Ok(${value})` : undefined;
}

/** An expression for a wrong value in place of `v`, which starts with `probe`. */
function wrongOf(type: string, probe: string): string | undefined {
  const inner = /^(?:(?:\w+::)*Result|Option)<(\w+)[,>]/.exec(type)?.[1];
  const mapped = inner && wrongOf(inner, probe);
  if (mapped) return `v.map(|v| { ${mapped} })`;
  const wrong = INTEGER.test(type)
    ? 'v.wrapping_add(1)'
    : new Map(Object.entries({ f32: 'v + 1.0', f64: 'v + 1.0', bool: '!v', String: 'v + "?"' })).get(type);
  return wrong && `${probe} ${wrong}`;
}

const alterations: Alterations = {
  // A probe would take the attribute that belongs to a statement.
  statementsIn: (node) =>
    statementsOf(node, /^block$/, /^(?!label$|empty_|use_|macro_definition|extern_|\w+_(?:item|comment)$)/).filter(
      ({ previousNamedSibling }) => previousNamedSibling?.type !== 'attribute_item',
    ),
  probeStatement: (node, mark) => [insertion(node.startIndex, probeText(mark))],
  empty(node) {
    const type = node.childForFieldName('return_type');
    const value = type ? emptyValueOf(type) : '';
    return value === undefined || hasModifier(node, /const/) ? [] : atStartOfBody(node, `if true { return ${value}; }`);
  },
  falsify(node, _, mark) {
    const [type, body] = [fieldText(node, 'return_type'), node.childForFieldName('body')];
    const wrong = wrongOf(type, probeText(mark));
    return wrong && body && !hasModifier(node, /const|async/)
      ? wrapped(body, `{ let v = (|| -> ${type} `, `)(); ${wrong} }`)
      : [];
  },
  negated: (condition) => `!(${condition})`,
  disabled: (statement) => `if false { ${statement} }`,
};

export const functions: Functions = {
  closures: ['closure_expression'],
  types: ['function_item'],
  nameOf: (node) => fieldText(node, 'name'),
  probe: (node, mark) => (hasModifier(node, /const/) ? [] : atStartOfBody(node, probeText(mark))),
  alterations,
};
