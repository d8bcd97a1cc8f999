import { messageOf } from '../model/errors.js';
import { MARKS } from '../model/plan.js';
import { normalId } from '../plan/ids.js';
import { isOneOf } from '../util/collections.js';
import { type Scenario, type Spec, withOwnMarks } from './scenario.js';

type Gherkin = typeof import('@cucumber/gherkin');
type Feature = NonNullable<ReturnType<InstanceType<Gherkin['Parser']>['parse']>['feature']>;
type Child = Feature['children'][number];
type Step = NonNullable<Child['scenario']>['steps'][number];
type Tags = Feature['tags'];

const tableText = (rows: readonly NonNullable<Step['dataTable']>['rows'][number][]): string =>
  rows.map(({ cells }) => `| ${cells.map(({ value }) => value).join(' | ')} |`).join(' ');

function stepText({ keyword, text, docString, dataTable }: Step): string {
  return [keyword.trim(), text, docString && `\n${docString.content}\n`, dataTable && tableText(dataTable.rows)]
    .filter(Boolean)
    .join(' ');
}

/** A scenario means its background's steps and its examples too. */
function scenariosIn(
  children: readonly Child[],
  path: string,
  within: { names: string[]; steps: readonly Step[]; tags: Tags },
): Scenario[] {
  const steps = [...within.steps, ...children.flatMap(({ background }) => background?.steps ?? [])];
  return children.flatMap(({ rule, scenario }): Scenario[] => {
    if (rule)
      return scenariosIn(rule.children, path, {
        names: [...within.names, rule.name],
        steps,
        tags: [...within.tags, ...rule.tags],
      });
    if (!scenario) return [];
    const { text: name, id, braces } = withOwnMarks(scenario.name);
    const words = [...within.tags, ...scenario.tags].map((tag) => tag.name.slice(1));
    // Projects use @smoke, @browser and the like for their own purposes.
    const marks = words.filter((word) => isOneOf([...MARKS, 'unchanged', 'screenshot'], word));
    const examples = scenario.examples.map(
      ({ tableHeader, tableBody }) => `Examples: ${tableText([tableHeader ?? [], tableBody].flat())}`,
    );
    return [
      {
        lineNumber: scenario.location.line,
        id: scenario.tags.map((tag) => normalId(tag.name.slice(1))).find(Boolean) ?? id,
        text: `${name}: ${[...[...steps, ...scenario.steps].map(stepText), ...examples].join('; ')}`,
        key: [...within.names, name].join('\n'),
        braces: braces ?? ['test', ...marks].join(),
        hint: { name: scenario.name, file: path, isImplied: true },
      },
    ];
  });
}

export async function readGherkin(source: string, path: string): Promise<Spec> {
  const { AstBuilder, GherkinClassicTokenMatcher, Parser } = await import('@cucumber/gherkin');
  try {
    const { feature } = new Parser(new AstBuilder(() => ''), new GherkinClassicTokenMatcher()).parse(source);
    return {
      goal: feature?.name,
      scenarios: feature
        ? scenariosIn(feature.children, path, { names: [feature.name], steps: [], tags: feature.tags })
        : [],
    };
  } catch (error) {
    const [, line = '1', message = messageOf(error)] = /\((\d+):\d+\): (.*)/.exec(messageOf(error)) ?? [];
    return { goal: undefined, scenarios: [], problems: [{ lineNumber: Number(line), message }] };
  }
}
