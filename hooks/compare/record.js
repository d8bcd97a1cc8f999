// The body of a function that a test file's realm runs. It writes down each call of the file that gets to a probe.
const { openSync, writeSync } = host.getBuiltinModule('fs');
const { argument, kindOf } = load('values.js');

const [MOST_TRIED, MOST_WRITTEN] = [2000, 150];
const reply = openSync(`${folder}/reply`, 'a');
const [made, named, counts] = [new WeakMap(), new WeakMap(), new Map()];
/** The latest call. What an async one goes on to execute counts for it too. */
let current;

globalThis.fableHit = (number) => {
  if (!current || current.hits.has(number)) return;
  if (current.hits.size === 0) current.count.written++;
  current.hits.add(number);
  writeSync(reply, `${number}\t${current.line}\n`);
};

function callOf([, name, sources], owner, member, args) {
  const receiver = member && typeof owner === 'object' ? made.get(owner) : undefined;
  if (!receiver && !name) return undefined;
  const items = args.map((value, at) => {
    try {
      return argument(value, made);
    } catch {
      return sources[at] && ['code', sources[at]];
    }
  });
  if (!items.every(Boolean)) return undefined;
  return receiver ? ['method', member, [receiver, ...items]] : ['call', name, items];
}

function recorded(site, owner, member, perform) {
  return (...args) => {
    const key = `${site}${member}`;
    const count = counts.get(key) ?? counts.set(key, { tried: 0, written: 0 }).get(key);
    const isWanted = count.tried++ < MOST_TRIED && count.written < MOST_WRITTEN;
    const call = isWanted ? callOf(site, owner, member, args) : undefined;
    if (call || site[1]) current = call && { line: JSON.stringify([site[0], call]), hits: new Set(), count };
    const value = perform(args);
    const isMade = typeof value === 'object' && value !== null && !Array.isArray(value) && kindOf(value) === 'instance';
    if (call && isMade && !made.has(value) && typeof value.then !== 'function') made.set(value, call);
    return value;
  };
}

/** What the test file calls a function: one of its names, or a member of one. */
function nameOf(wanted, names) {
  const all = Object.entries(names());
  const members = () =>
    all.flatMap(([name, owner]) => Object.entries(Object(owner)).map(([key, value]) => [`${name}.${key}`, value]));
  const isIt = ([, value]) => value === wanted;
  try {
    return (all.find(isIt) ?? members().find(isIt))?.[0];
  } catch {
    return undefined;
  }
}

module.exports = {
  passed([path, , sources], names, value) {
    if (typeof value === 'function' && !named.has(value)) named.set(value, nameOf(value, names));
    return named.get(value) ? this.called([path, named.get(value), sources], value) : value;
  },
  called: (site, owner, member) =>
    recorded(site, owner, member, (args) => (member ? owner[member](...args) : owner(...args))),
  made: (site, Class) => recorded(site, undefined, undefined, (args) => new Class(...args)),
};
