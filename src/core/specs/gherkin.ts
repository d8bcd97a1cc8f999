import { messageOf } from '../model/errors.js';
import { MARKS } from '../model/plan.js';
import { normalId } from '../plan/ids.js';
import { foldSpace } from '../plan/normal-text.js';
import { isOneOf, unique } from '../util/collections.js';
import { escapeRegExp } from '../util/text.js';
import { type Scenario, type Spec, withOwnMarks } from './scenario.js';

type Gherkin = typeof import('@cucumber/gherkin');
type Feature = NonNullable<ReturnType<InstanceType<Gherkin['Parser']>['parse']>['feature']>;
type Child = Feature['children'][number];
type Step = NonNullable<Child['scenario']>['steps'][number];
type Tags = Feature['tags'];

const tableText = (rows: readonly NonNullable<Step['dataTable']>['rows'][number][]): string =>
  rows.map(({ cells }) => `| ${cells.map(({ value }) => value).join(' | ')} |`).join(' ');

function stepText({ keyword, text, docString, dataTable }: Step): string {
  return [
    keyword.trim(),
    text,
    docString?.mediaType,
    docString && `\n${docString.content}\n`,
    dataTable && tableText(dataTable.rows),
  ]
    .filter(Boolean)
    .join(' ');
}

/** Cucumber's JSON fills an example's values into the name. Its JUnit also joins the rule, the outline and the example's number. */
function spellingsOf({ name, examples }: NonNullable<Child['scenario']>, rule: string | undefined): string[] {
  const joined = (...parts: (string | undefined)[]): string => parts.filter(Boolean).join(' - ');
  const ofExamples = examples.flatMap(({ name: title, tableHeader, tableBody }, table) =>
    tableBody.flatMap(({ cells }, row) => {
      const filled = (tableHeader?.cells ?? []).reduce(
        (text, { value }, at) => text.replaceAll(`<${value}>`, () => cells[at]?.value ?? ''),
        name,
      );
      const number = `#${table + 1}.${row + 1}${filled === name ? '' : `: ${filled}`}`;
      return [filled, joined(rule, name, title, number), joined(rule, name, title, `Example ${number}`)];
    }),
  );
  return unique([joined(rule, name), ...ofExamples]).filter((each) => each !== name);
}

/** A scenario means its rule, its background, its examples and what describes each of them too. */
function scenariosIn(
  children: readonly Child[],
  path: string,
  within: { names: string[]; steps: readonly Step[]; tags: Tags; notes: string[] },
): Scenario[] {
  const steps = [...within.steps, ...children.flatMap(({ background }) => background?.steps ?? [])];
  const notes = [...within.notes, ...children.map(({ background }) => background?.description ?? '')];
  return children.flatMap(({ rule, scenario }): Scenario[] => {
    if (rule)
      return scenariosIn(rule.children, path, {
        names: [...within.names, rule.name],
        steps,
        tags: [...within.tags, ...rule.tags],
        notes: [...notes, rule.name, rule.description],
      });
    if (!scenario) return [];
    const { text: name, id, braces } = withOwnMarks(scenario.name);
    const words = [...within.tags, ...scenario.tags].map((tag) => tag.name.slice(1));
    // Projects use @smoke, @browser and the like for their own purposes.
    const marks = words.filter((word) => isOneOf([...MARKS, 'unchanged', 'screenshot'], word));
    const examples = scenario.examples.map(
      ({ tableHeader, tableBody }) => `Examples: ${tableText([tableHeader ?? [], tableBody].flat())}`,
    );
    const described = [
      ...notes,
      scenario.description,
      ...scenario.examples.flatMap((each) => [each.name, each.description]),
    ];
    const about = described.map(foldSpace).filter(Boolean).join('; ');
    return [
      {
        lineNumber: scenario.location.line,
        id: scenario.tags.map((tag) => normalId(tag.name.slice(1))).find(Boolean) ?? id,
        text: `${name}: ${[...[...steps, ...scenario.steps].map(stepText), ...examples].join('; ')}${about && ` (${about})`}`,
        key: [...within.names, name].join('\n'),
        braces: braces ?? ['test', ...marks].join(),
        hints: [
          { name: scenario.name, file: path, isImplied: true },
          ...spellingsOf(scenario, within.names[1]).map((each) => ({
            name: each,
            file: path,
            isImplied: true,
            isSpelling: true,
          })),
        ],
      },
    ];
  });
}

/** Gherkin takes a step for a description if a no-break space follows its keyword. */
function withPlainKeywords(source: string, dialects: Gherkin['dialects']): string {
  if (!source.includes('\u00a0')) return source;
  const keywords = Object.values(dialects).flatMap(({ given, when, then, and, but }) => [
    ...given,
    ...when,
    ...then,
    ...and,
    ...but,
  ]);
  const spaced = unique(keywords.filter((keyword) => keyword.endsWith(' '))).sort((a, b) => b.length - a.length);
  const step = new RegExp(
    `^[ \\t\\u00a0]*(?:${spaced.map(escapeRegExp).join('|').replaceAll(' ', '[ \\u00a0]')})`,
    'gm',
  );
  return source.replace(step, (start) => start.replaceAll('\u00a0', ' '));
}

export async function readGherkin(source: string, path: string): Promise<Spec> {
  const { AstBuilder, dialects, GherkinClassicTokenMatcher, GherkinInMarkdownTokenMatcher, Parser } = await import(
    '@cucumber/gherkin'
  );
  try {
    const matcher = path.endsWith('.md') ? new GherkinInMarkdownTokenMatcher() : new GherkinClassicTokenMatcher();
    const { feature } = new Parser(new AstBuilder(() => ''), matcher).parse(withPlainKeywords(source, dialects));
    return {
      goal: feature?.name,
      scenarios: feature
        ? scenariosIn(feature.children, path, { names: [feature.name], steps: [], tags: feature.tags, notes: [] })
        : [],
    };
  } catch (error) {
    const [, line = '1', message = messageOf(error)] = /\((\d+):\d+\): (.*)/.exec(messageOf(error)) ?? [];
    return { goal: undefined, scenarios: [], problems: [{ lineNumber: Number(line), message }] };
  }
}
