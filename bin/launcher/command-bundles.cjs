// Loading code is most of a short command. Each of these files of src/cli/commands/ is also a bundle of its own,
// with only the commands that its function adds. Any other word goes to the bundle that has them all.
module.exports = {
  'add-evidence': { adder: 'addEvidenceCommand', commands: ['add-evidence'] },
  blocker: { adder: 'addBlockerCommands', commands: ['blocker'] },
  hooks: { adder: 'addHookCommands', commands: ['hooks'] },
  judge: { adder: 'addJudgeCommands', commands: ['check', 'status', 'approve', 'review', 'sign'] },
  plan: { adder: 'addPlanCommands', commands: ['init', 'plan'] },
  share: { adder: 'addShareCommands', commands: ['push', 'fetch'] },
  verify: { adder: 'addVerifyCommands', commands: ['verify', 'map', 'criteria'] },
};
