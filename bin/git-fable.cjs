#!/usr/bin/env node
const [command, ...flags] = process.argv.slice(2);
const isBareCheck = command === 'check' && flags.every((flag) => flag === '--json');
const part = Object.entries(require('./launcher/command-bundles.cjs')).find(([, { commands }]) =>
  commands.includes(command),
)?.[0];
require('./launcher/load-bundle.cjs').run(isBareCheck ? 'check' : part ? `cli-${part}` : 'cli');
