import type { Node } from 'web-tree-sitter';
import type { Alterations, Functions, Link, Mark, Probing } from '../syntax/functions.js';
import type { TextEdit } from '../syntax/nodes.js';
import {
  atStartOfBody,
  childrenOf,
  codeIn,
  fieldsOf,
  fieldText,
  insertion,
  shortCircuited,
  statementsOf,
  wrapped,
} from '../syntax/nodes.js';
import { importsOf } from './items.js';
import { switching } from './switching.js';

/** Each test has a thread of its own, which has its name. */
function probeText({ folder, number }: Mark): string {
  const seen = 'std::thread_local!(static SEEN: std::cell::Cell<bool> = std::cell::Cell::new(false));';
  const line = String.raw`std::format!("{}\n", std::thread::current().name().unwrap_or(""))`;
  const write = `std::fs::OpenOptions::new().create(true).append(true).open(${JSON.stringify(`${folder}/${number}`)}).and_then(|mut file| std::io::Write::write_all(&mut file, ${line}.as_bytes()))`;
  return `#[allow(warnings, unused_extern_crates, unused_qualifications)] { extern crate std; ${seen} let _ = SEEN.try_with(|seen| if !seen.replace(true) { let _ = ${write}; }); };`;
}

const hasModifier = (node: Node, word: RegExp): boolean =>
  childrenOf(node).some(({ type, text }) => type === 'function_modifiers' && word.test(text));

const probing: Probing = {
  entry: (node, mark) => (hasModifier(node, /const/) ? [] : atStartOfBody(node, probeText(mark))),
  // A probe would take the attribute that belongs to a statement.
  statementsIn: (node) =>
    statementsOf(node, /^block$/, /^(?!label$|empty_|use_|macro_definition|extern_|\w+_(?:item|comment)$)/).filter(
      ({ previousNamedSibling }) => previousNamedSibling?.type !== 'attribute_item',
    ),
  armsOf: (node) =>
    (/^(?:match_arm|closure_expression)$/.test(node.type)
      ? fieldsOf(node, 'value', 'body')
      : shortCircuited(node)
    ).filter(({ type }) => type !== 'block'),
  statement: (node, mark) => [insertion(node.startIndex, probeText(mark))],
  arm: (node, mark) => wrapped(node, `{ ${probeText(mark)} `, ' }'),
  compiled: /^(?:const_item|static_item|const_block)$/,
};

const INTEGER = /^[iu](?:\d+|size)$/;

/** For a `const fn`, which can call nothing. */
function literalOf(type: string): string | undefined {
  const literals: [RegExp, string][] = [
    [INTEGER, '0'],
    [/^f\d+$/, '0.0'],
    [/^bool$/, 'false'],
    [/^&(?:'\w+ )?str$/, '""'],
    [/^&(?:'\w+ )?\[[^;]*\]$/, '&[]'],
    [/^Option</, 'None'],
  ];
  return literals.find(([pattern]) => pattern.test(type))?.[1];
}

/** An `Option` with the default of a type. Only the compiler knows if there is one, and it picks the method that fits. */
function defaultOf(type: string): string {
  const of = 'struct FableOf<T>(std::marker::PhantomData<T>);';
  const some =
    'trait FableSome<T> { fn fable_value(&self) -> Option<T>; } impl<T: Default> FableSome<T> for FableOf<T> { fn fable_value(&self) -> Option<T> { Some(T::default()) } }';
  const none =
    'trait FableNone<T> { fn fable_value(&self) -> Option<T> { None } } impl<T> FableNone<T> for &FableOf<T> {}';
  return `{ extern crate std; ${of} ${some} ${none} (&FableOf::<${type}>(std::marker::PhantomData)).fable_value() }`;
}

/** An `Option` with an empty value of a type. */
function emptyOf(type: Node): string {
  const [inner] =
    type.type === 'reference_type'
      ? fieldsOf(type, 'type')
      : codeIn(type.childForFieldName('type_arguments')).filter((each) => each.type !== 'lifetime');
  if (/^(?:\w+::)*Result\b/.test(type.text)) return `(${inner ? emptyOf(inner) : 'Some(Default::default())'}).map(Ok)`;
  const isSized = inner && !/^(?:str$|\[[^;]*\]$|dyn |(?:\w+::)*(?:Path|OsStr|CStr)$)/.test(inner.text);
  if (type.type !== 'reference_type' || !isSized) return defaultOf(type.text);
  return `(${defaultOf(inner.text)}).map(|value| { extern crate std; &${/^&(?:'\w+ )?mut /.test(type.text) ? 'mut ' : ''}*std::boxed::Box::leak(std::boxed::Box::new(value)) })`;
}

function empty(node: Node, _: string | undefined, mark: () => Mark): TextEdit[] {
  const type = node.childForFieldName('return_type');
  const returning = (value: string | undefined): TextEdit[] =>
    value === undefined ? [] : atStartOfBody(node, `if true { return ${value}; }`);
  if (!type) return returning('');
  // A builder hands itself back.
  const own = /^\(\s*(&(?:'\w+ )?(?:mut )?)?(?:mut )?self\b/.exec(fieldText(node, 'parameters'));
  if (own && type.text === `${own[1] ?? ''}Self`) return returning('self');
  if (hasModifier(node, /const/)) return returning(literalOf(type.text));
  if (/\bimpl\b|^!$/.test(type.text)) return [];
  return atStartOfBody(
    node,
    `#[allow(warnings)] { let empty = ${emptyOf(type)}; if let Some(value) = empty { ${probeText(mark())} return value; } };`,
  );
}

/** An expression for a wrong value in place of `v`, which starts with `probe`. */
function wrongOf(type: Node, probe: string): string | undefined {
  const { text } = type;
  const [inner] = codeIn(type.childForFieldName('type_arguments'));
  if (type.type === 'tuple_type') {
    const fields = codeIn(type).map((each, at) => `{ let v = v.${at}; ${wrongOf(each, probe) ?? 'v'} },`);
    return `(${fields.join(' ')})`;
  }
  if (inner && /^(?:(?:\w+::)*Result|Option)</.test(text)) {
    const mapped = `v.map(|v| { ${wrongOf(inner, probe) ?? 'v'} })`;
    return text.startsWith('Option') ? `${mapped}.or_else(|| (${emptyOf(inner)}).map(|v| { ${probe} v }))` : mapped;
  }
  if (inner && text.startsWith('Vec<'))
    return `let mut v = v; if v.pop().is_some() { ${probe} } else if let Some(one) = (${emptyOf(inner)}) { ${probe} v.push(one); } v`;
  const wrongs: [RegExp, string][] = [
    [INTEGER, 'v.wrapping_add(1)'],
    [/^f\d+$/, 'v + 1.0'],
    [/^bool$/, '!v'],
    [/^String$/, 'v + "?"'],
    [/^&(?:'\w+ )?str$/, 'if v == "?" { "" } else { "?" }'],
  ];
  const wrong = wrongs.find(([pattern]) => pattern.test(text))?.[1];
  return wrong && `${probe} ${wrong}`;
}

const alterations: Alterations = {
  empty,
  falsify(node, _, mark) {
    const [type, body] = fieldsOf(node, 'return_type', 'body');
    const wrong =
      type &&
      body &&
      !hasModifier(node, /const|async/) &&
      !/\bimpl\b/.test(type.text) &&
      wrongOf(type, probeText(mark));
    // A closure that takes a value runs only once, so it may return a reference to what it has borrowed.
    return wrong && body
      ? wrapped(
          body,
          `{ #[allow(warnings)] { struct Once; let once = Once; let v = (|| -> ${type.text} { let _once = once; `,
          `})(); return { ${wrong} }; } }`,
        )
      : [];
  },
  nodes: {
    operations: /^(?:binary_expression|compound_assignment_expr)$/,
    numbers: /^integer_literal$/,
    strings: /^(?:raw_)?string_literal$/,
    choices: /^if_expression$/,
    effects: /^expression_statement$/,
  },
  takesPattern: /\bRegex(?:Builder)?::new\(\s*$/,
  wording: /^(?:\w+!|Err\(|\w*Error::)/,
  opposites: [
    ['starts_with', 'ends_with'],
    ['to_lowercase', 'to_uppercase'],
    ['trim_start', 'trim_end'],
    ['any', 'all'],
    ['min', 'max'],
    ['floor', 'ceil'],
    ['is_some', 'is_none'],
  ],
  switching,
  logging: /^(?:[\w.]*\b(?:log|logger|slog|tracing)(?:\.|::)|(?:e?print(?:ln)?|debug|trace|info|warn|error|dbg)!\()/,
  declaration: /^(?:(?:const|let) |\w+ = )/,
  negated: (condition) => `!(${condition})`,
  disabled: (statement) => `if false { ${statement} }`,
};

function linksOf(node: Node): Link[] | undefined {
  const isExport = node.text.startsWith('pub');
  if (node.type === 'use_declaration')
    return importsOf(node.childForFieldName('argument')).map(([name, path]) => ({
      name,
      statement: `use ${path};`,
      isExport,
    }));
  const isModule =
    node.type === 'extern_crate_declaration' || (node.type === 'mod_item' && !node.childForFieldName('body'));
  return isModule ? [{ name: fieldText(node, 'name'), statement: node.text, isExport: true }] : undefined;
}

export const functions: Functions = {
  closures: ['closure_expression'],
  types: ['function_item'],
  nameOf: (node) => fieldText(node, 'name'),
  calledUnnamed: /^drop$/,
  // The only method of an `impl` goes with it, and then the compiler finds its callers.
  mayOverride: ({ parent }) => Boolean(parent?.parent?.childForFieldName('trait')) && codeIn(parent).length > 1,
  leading: /^attribute_item$/,
  linksOf,
  probing,
  alterations,
};
