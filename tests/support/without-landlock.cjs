// Runs a command on what looks like a Linux from before Landlock: a seccomp filter answers its first call with ENOSYS.
const { spawnSync } = require('node:child_process');
const koffi = require('koffi');

const prctl = koffi.load(null).func('int prctl(int, long, void *, long, long)');
const filter = Buffer.from(Uint32Array.of(0x20, 0, 0x15 | (1 << 24), 444, 6, 0x50000 | 38, 6, 0x7fff0000).buffer);
const program = Buffer.from(BigUint64Array.of(4n, koffi.address(filter)).buffer);
if (prctl(38, 1, null, 0, 0) !== 0 || prctl(22, 2, program, 0, 0) !== 0) throw new Error('The filter was refused');
process.exitCode = spawnSync(process.argv[2], process.argv.slice(3), { stdio: 'inherit' }).status;
