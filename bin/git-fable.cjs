#!/usr/bin/env node
const commandBundles = require('./launcher/command-bundles.cjs');
const { loadBundle } = require('./launcher/load-bundle.cjs');

const [command, ...flags] = process.argv.slice(2);
const isBareCheck = command === 'check' && flags.every((flag) => flag === '--json');
const group = Object.keys(commandBundles).find((name) => commandBundles[name].commands.includes(command));
const asksForHelp = flags.includes('--help') || flags.includes('-h');
const use = asksForHelp ? 'help' : ['hooks', 'agent'].includes(command) ? [command, ...flags.slice(0, 2)] : command;
// A pipeline may restore the cache folder from a job that ran the change's code, so `ci` must not trust it.
loadBundle(isBareCheck ? 'check.cjs' : group ? `cli-${group}.cjs` : 'cli.cjs', { usesCache: command !== 'ci', use });
