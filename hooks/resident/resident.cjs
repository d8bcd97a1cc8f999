// Keeps a test runner up between git fable's experiments. It takes the place of the runner's own main script.
// Each request is a line of JSON from a socket. The end of its output is marked, and a line of JSON answers it.
const { realpathSync } = require('node:fs');
const Module = require('node:module');
const { connect } = require('node:net');
const { createInterface } = require('node:readline');

const main = realpathSync(process.argv[1]);
const [, folder, name] = /^(.*\/node_modules\/(vitest|jest)(?:-cli)?)\/(?:bin\/)?\2\.m?js$/.exec(main) ?? [];

async function serve(address) {
  const [out, err] = [process.stdout, process.stderr].map((stream) => stream.write.bind(stream));
  const runner = await require(`./${name}.cjs`)(folder);
  const socket = connect(address);
  for await (const line of createInterface({ input: socket })) {
    const { args, changes, isQuick, mark } = JSON.parse(line);
    // A module that this process has loaded by itself cannot be loaded anew.
    const isStale = changes.some(({ path, isSettings }) => isSettings || require.cache[path] || runner.hasLoaded(path));
    const answer = isStale ? { isStale } : await runner.run(args, changes, isQuick);
    out(mark);
    err(mark);
    socket.write(`${JSON.stringify(answer)}\n`);
  }
  process.exit();
}

if (name) {
  const address = process.argv.pop().replace(/^.*?=/, '');
  Module.runMain = () =>
    serve(address).catch((error) => {
      console.error(error);
      process.exit(1);
    });
}
