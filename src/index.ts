export type { ReviewOptions } from './change/record/review.js';
export type { Scope } from './change/session.js';
export type { Posting } from './ci/github.js';
export type { ConsultOptions } from './consult/request.js';
export type { Harness } from './core/model/agent-files.js';
export type { ChallengeName } from './core/model/challenges.js';
export type { ChangeKind } from './core/model/change-kinds.js';
export type {
  AgentReview,
  ConsultResult,
  Effort,
  FailureKind,
  Headroom,
  Opinion,
  ProfileHeadroom,
  Role,
  UsageWindow,
} from './core/model/consultation.js';
export type { FileProblem } from './core/model/errors.js';
export { type ErrorCode, FableError } from './core/model/errors.js';
export type { CheckType } from './core/model/evidence-types.js';
export { EVIDENCE_TYPES, type EvidenceType } from './core/model/evidence-types.js';
export type { FindingText, GuardName } from './core/model/guards.js';
export type { HookName } from './core/model/hook-files.js';
export type { PartState } from './core/model/parts.js';
export type { CriterionCaps, OwnTest, Plan, PlanCriterion, PlanScope, Risk, TestHint } from './core/model/plan.js';
export type { ChangeCode, CriterionCode, ReasonCode } from './core/model/reasons.js';
export type { ArtifactView, RecordView, RunView } from './core/model/record-view.js';
export type { Aspect, Outcome, Provenance } from './core/model/records.js';
export type { RunnerName } from './core/model/runners.js';
export type { MappedTest } from './core/model/test-map.js';
export type * from './core/model/verdict.js';
export type { Warning } from './core/model/verdict.js';
export { parsePlan } from './core/plan/parse.js';
export type { TemplateName } from './core/plan/templates.js';
export type { Annotation, CheckRunView } from './core/render/github-checks.js';
export type { FinalVerdict } from './core/render/summary.js';
export type { CriteriaResult, CriterionResult, CriterionStatus, TestView } from './core/test-reports/criteria.js';
export type { ReportFormat, TestStatus, Totals } from './core/test-reports/report.js';
export type { FoundCheck } from './core/toolchains/project.js';
export type { SuggestedService } from './core/toolchains/services.js';
export type { HookState } from './hooks/install.js';
export type { Manager } from './hooks/managers.js';
export type { Where } from './process/paths.js';
export type { Command, Echo } from './process/run-command.js';
export type { RouteResult } from './run/app/routes.js';
export type { EvidenceOptions } from './run/evidence-request.js';
export type { RunOptions } from './run/run-options.js';
export type { TriedCheck } from './run/try-checks.js';
export type { ExperimentCounts, Step, Watcher } from './run/watcher.js';
export type { Signing } from './store/recorder.js';
export type { SetVerdict } from './sync/set-verdict.js';
export { type AgentOptions, type AgentResult, installAgent, uninstallAgent } from './workflows/agents/agent-install.js';
export { consult, headroom } from './workflows/agents/consult.js';
export { type FixOptions, type FixResult, fix } from './workflows/agents/fix.js';
export { type ApproveOptions, approve } from './workflows/judge/approve.js';
export { check } from './workflows/judge/check.js';
export { checkRemote, type RemoteScope } from './workflows/judge/check-remote.js';
export { type ReleasedChange, type ReleaseResult, releaseCheck } from './workflows/judge/release.js';
export { review } from './workflows/judge/review.js';
export { type SetVerifyOptions, setCheck, setVerify } from './workflows/judge/set.js';
export { signRecords } from './workflows/judge/sign.js';
export { type Diagnosis, doctor } from './workflows/keep/doctor.js';
export { type FsckResult, fsck } from './workflows/keep/fsck.js';
export { type PurgeOptions, type PurgeResult, purge } from './workflows/keep/purge.js';
export { addBlocker, listBlockers, resolveBlocker } from './workflows/plan/blocker.js';
export type { OldCommand } from './workflows/plan/import.js';
export { type ImportOptions, type ImportResult, importWorkspace } from './workflows/plan/import.js';
export { type InitOptions, type InitResult, init } from './workflows/plan/init.js';
export { createPlan, type PlanOptions, type PlanResult } from './workflows/plan/plan.js';
export { addEvidence, type EvidenceResult } from './workflows/prove/add-evidence.js';
export { type CriteriaOptions, criteria } from './workflows/prove/criteria.js';
export { type GuardOptions, type GuardResult, guard } from './workflows/prove/guard.js';
export { type MapOptions, type MapResult, mapLine } from './workflows/prove/map.js';
export { type SmokeOptions, type SmokeResult, smoke } from './workflows/prove/smoke.js';
export { type VerifyOptions, verify } from './workflows/prove/verify.js';
export { addNote, type LedgerOptions, readLedger } from './workflows/read/log.js';
export { exportNotes, type NotesResult } from './workflows/read/notes.js';
export { type ReportOptions, type ReportResult, writeReport } from './workflows/read/report.js';
export { type Shown, type ShowOptions, show } from './workflows/read/show.js';
export { type ValidationResult, validateProve } from './workflows/read/validate-report.js';
export { type CiOptions, type CiResult, ci } from './workflows/share/ci.js';
export type { HookOptions } from './workflows/share/hooks.js';
export {
  type HooksResult,
  hooksStatus,
  type InstallOptions,
  installHooks,
  uninstallHooks,
} from './workflows/share/hooks.js';
export { type FetchResult, fetch, type PushOptions, type PushResult, push } from './workflows/share/push-fetch.js';
