// Generated from the core's commands by `UPDATE_TYPES=1 cargo test`. Do not edit.

export type Accept = { id: number, 
/**
 * The `fingerprint` of the review that the person saw. By default the one last printed in a terminal.
 */
seen?: string, };

export type AccessOverview = { grants: Array<GrantView>, 
/**
 * What it declares, and project access: the switches to offer.
 */
offers: Array<GrantView>, secrets: Array<Secret>, 
/**
 * The folder that it can always write.
 */
data_dir: string, 
/**
 * Changes to its code that must be reviewed before it runs again.
 */
unreviewed: Unreviewed | null, };

export type ActionDetail = { name: string, 
/**
 * Sanitised.
 */
html: string, };

export type ActivityEvent = "run" | "denial" | "question" | "broadcast";

export type ActivityRecord = { id: number, 
/**
 * Unix seconds.
 */
at: number, event: ActivityEvent, capability: string, 
/**
 * The capability's path, which `allow` accepts as its name.
 */
path: string | null, draft: Draft | null, tool: string, caller: string, args: JsonValue, success: boolean, output: string, error: string | null, 
/**
 * What the code printed.
 */
log: string, duration_ms: number, 
/**
 * The grants that it lacked.
 */
wanted: Array<Grant>, };

export type AddJob = { 
/**
 * The cap's name or path.
 */
cap: string, 
/**
 * By default its first handler, else its first script; bash comes before JavaScript.
 */
script?: string, timing: Timing, 
/**
 * By default the script's.
 */
name?: string, enabled?: boolean, recurring?: boolean, auto_correct?: boolean, sandbox?: Sandbox, project?: string, };

export type AddedFolder = { 
/**
 * What was brought along, and what could not be.
 */
notes: Array<string>, path: string, 
/**
 * How many capabilities it holds now.
 */
count: number, 
/**
 * Why its capabilities are not there.
 */
problem: string | null, };

export type Adopt = { path: string, 
/**
 * Copies its capabilities into the library, where otherwise the folder is watched in place.
 */
copy: boolean, };

export type AdoptMoss = { 
/**
 * A `moss.db` or its folder; by default `~/.moss`.
 */
path?: string, };

export type Adopted = { path: string, count: number, refused: Array<Refused>, 
/**
 * What was brought along, and what could not be.
 */
notes: Array<string>, };

export type AgentChange = { agent: string, name: string, 
/**
 * The files that change.
 */
files: Array<string>, 
/**
 * Only in a dry run: the lines around a change may hold other servers' keys.
 */
diff: Array<FileDiff>, backups: Array<string>, notes: Array<string>, };

export type AgentName = { agent: string, };

export type AgentStatus = { id: string, name: string, detected: boolean, custom: boolean, connected: boolean, 
/**
 * The file that takes its MCP servers; null where Capdeck can only link.
 */
config: string | null, 
/**
 * Whether Capdeck's hooks are in; null where it takes none.
 */
hooks: boolean | null, 
/**
 * The tool groups that it is limited to.
 */
tool_groups: Array<string>, 
/**
 * Why its connection cannot work.
 */
problem: string | null, 
/**
 * The skill folders that it reads. Links go into the first.
 */
folders: Array<string>, project_folders: Array<string>, 
/**
 * How many skills are linked for it.
 */
linked: number, };

export type AgentTest = { tools: Array<string>, 
/**
 * From starting the server to its list of tools.
 */
duration_ms: number, };

export type Allow = { name: string, grants: Array<Grant>, 
/**
 * The `version` of changed code that the person has looked at: it may use what earlier code was given.
 */
reviewed?: string, };

export type Answer = { id: string, choice: string, };

export type AppendToCapsule = { 
/**
 * The heading's text, such as Decisions
 */
section: string, content: string, expected_revision?: number, id?: string, workspace?: string, name?: string, };

export type AssignVariable = { name: string, key: string, };

export type Autocomplete = { title: string, limit: number, multi: boolean, };

export type BackedUp = { path: string, bytes: number, note: string, };

export type Backup = { path: string, 
/**
 * Replaces a file that is already there.
 */
replace: boolean, };

export type BadLine = { line: number, id?: string, name?: string, code: string, message: string, };

export type Blob = { base64: string, capability?: string, key: string, };

export type BlobKey = { capability?: string, key: string, };

export type BrowseCapsules = { query?: string, trash?: boolean, workspace?: string, tag?: string, name_prefix?: string, run_id?: string, phase?: string, role?: string, limit?: number, offset?: number, };

export type BrowseTable = { name: string, view: TableView, offset: number, limit: number, };

export type BundleFormat = "markdown" | "json";

export type CapDetail = { version: number, tags: Array<string>, tested: boolean, auto_active: boolean, project: string | null, scripts: Array<ScriptDetail>, actions: Array<ActionDetail>, needs_setup: boolean, };

export type CapsuleAddress = { id?: string, workspace?: string, name?: string, };

export type CapsuleAppended = { id: string, fetch_key?: FetchKey, section_hit: string, replaced: boolean, revision: number, };

export type CapsuleBundle = { bundle_text: string, bundle_chars: number, parts_count: number, stored?: CapsuleSaved, };

export type CapsuleCheck = { chars: number, max_chars: number, tokens_estimate: number, missing_sections: Array<string>, };

export type CapsuleDeleted = { deleted: boolean, id: string, revision: number, };

export type CapsuleFacet = { name: string, count: number, };

/**
 * What the active capsules can be narrowed by.
 */
export type CapsuleFacets = { workspaces: Array<CapsuleFacet>, tags: Array<CapsuleFacet>, 
/**
 * The most recent first.
 */
runs: Array<CapsuleFacet>, active: number, deleted: number, };

export type CapsuleFilter = { workspace?: string, tag?: string, name_prefix?: string, run_id?: string, phase?: string, role?: string, };

export type CapsuleHistory = { items: Array<CapsuleRevision>, pagination: Pagination, sort: string, };

export type CapsuleImportMode = "error" | "replace" | "rename";

export type CapsuleList = { items: Array<CapsuleSummary>, pagination: Pagination, sort: string, };

export type CapsuleMerge = { text: string, 
/**
 * The revision that `text` now builds on.
 */
revision: number, 
/**
 * Both sides rewrote the same lines, and both versions are in `text`.
 */
needs_review: boolean, };

export type CapsuleRevision = { 
/**
 * Such as "created" or "appended to Decisions".
 */
change: string, author: string, id: string, workspace: string, workspace_norm: string, name?: string, name_norm?: string, title?: string, 
/**
 * Only where it was asked for; never in a list.
 */
capsule_text?: string, capsule_chars: number, tokens_estimate: number, tags?: Array<string>, source?: string, run_id?: string, phase?: string, role?: string, created_at: number, updated_at: number, deleted_at?: number, revision: number, fetch_key: FetchKey, 
/**
 * In search results: escaped HTML, with `<b>` round the matches.
 */
snippet?: string, };

export type CapsuleSaved = { id: string, fetch_key: FetchKey, revision: number, };

export type CapsuleStoreMode = "error" | "replace";

export type CapsuleSummary = { id: string, workspace: string, workspace_norm: string, name?: string, name_norm?: string, title?: string, 
/**
 * Only where it was asked for; never in a list.
 */
capsule_text?: string, capsule_chars: number, tokens_estimate: number, tags?: Array<string>, source?: string, run_id?: string, phase?: string, role?: string, created_at: number, updated_at: number, deleted_at?: number, revision: number, fetch_key: FetchKey, 
/**
 * In search results: escaped HTML, with `<b>` round the matches.
 */
snippet?: string, };

export type CapsuleView = { capsule: CapsuleSummary, html: string, sections: Array<string>, missing_sections: Array<string>, };

export type CapsulesDeleted = { deleted: number, message: string, };

export type CapsulesExported = { path: string, count: number, exported_at: number, };

export type CapsulesFetched = { items: Array<CapsuleSummary>, errors: Array<FetchFailure>, };

export type CapsulesImported = { imported: number, 
/**
 * With `restore_deleted`: active capsules that the store already has as they are.
 */
skipped: number, 
/**
 * Of those imported, how many are in the trash.
 */
kept_deleted: number, 
/**
 * Of those imported, how many were deleted and are now active.
 */
restored: number, errors: Array<BadLine>, message: string, };

export type CapsulesPurged = { purged: number, message: string, };

export type CapsulesUpdated = { updated: number, message: string, };

export type Cause = "import" | "found" | "edit" | "accept" | "agent" | "restore" | "remove";

/**
 * `before` is `null` for something new, and `after` for something dropped.
 */
export type ChangeNote = { 
/**
 * Such as `Tool` or `Host`.
 */
subject: string, name: string, before: string | null, after: string | null, };

export type Chat = { message: string, 
/**
 * The last turn's `messages`. Without any, a new conversation starts.
 */
history: Array<JsonValue>, 
/**
 * `history` holds the message already, and the model goes on from where its turn failed.
 */
resume: boolean, tools: ChatTools, };

export type ChatStep = { 
/**
 * The id of the subagent's task, where one took this step.
 */
task: string | null, } & ({ "type": "skills", skills: Array<Triggered>, } | { "type": "command", output: string, message: string | null, } | { "type": "request", endpoint: string, headers: { [key in string]: string }, body: JsonValue, usage: JsonValue | null, 
/**
 * `None` while the model answers.
 */
duration_ms: number | null, } | { "type": "text", text: string, html: string, } | { "type": "reasoning", text: string, } | { "type": "tool" } & ChatToolCall | { "type": "hook", plugin: string, stage: HookStage, runs: number, changes: Array<HookChange>, diff: Array<FileDiff>, error: string | null, duration_ms: number, } | { "type": "append", plugin: string, text: string, } | { "type": "notice", plugin: string | null, title: string, body: string, is_error: boolean, });

export type ChatToolCall = { id: string, name: string, 
/**
 * Whose tool it is; `None` for one of Capdeck's own.
 */
capability: string | null, path: string | null, 
/**
 * As the model wrote them: text, where they are not JSON.
 */
arguments: JsonValue, 
/**
 * `None` while it runs.
 */
outcome: Outcome | null, duration_ms: number, };

/**
 * Which tools the model is offered.
 */
export type ChatTools = "all" | "triggered" | "none";

export type ChatTurn = { 
/**
 * The model's last words, or a command's output where the model had no part.
 */
text: string, error: CommandError | null, skills: Array<Triggered>, steps: Array<ChatStep>, 
/**
 * The whole conversation, without the system prompt or what hooks changed in it.
 */
messages: Array<JsonValue>, 
/**
 * It failed, and `messages` holds the message. One that was never sent is left out.
 */
can_resume: boolean, duration_ms: number, };

export type Check = { path: string, };

export type CheckCapsule = { text: string, };

export type CheckUpdates = { 
/**
 * Empty means all that came from git.
 */
names?: Array<string>, 
/**
 * Also accepts those without conflicts.
 */
accept?: boolean, };

export type Choice = { id: string, label: string, };

export type CommandCompletion = { text: string, value: string, 
/**
 * The whole line once this is chosen.
 */
line: string, };

export type CommandError = { code: string, 
/**
 * What failed, where, and what to try.
 */
message: string, details?: JsonValue, };

export type CommandLine = { line: string, 
/**
 * The arguments, where a shell has already split them.
 */
words?: Array<string>, 
/**
 * As for `run`.
 */
yes?: boolean, };

export type Compare = { name: string, from: number, to: number, };

export type Completed = { result: string, };

export type Completion = { system?: string, prompt: string, };

export type ComposeCapsules = { items: Array<CapsuleAddress>, format?: BundleFormat, 
/**
 * Only these sections of each
 */
sections?: Array<string>, store_as?: StoreBundleAs, };

export type ConnectAgent = { agent: string, 
/**
 * Also add `capdeck hook` to Claude Code's hooks.
 */
hooks?: boolean, 
/**
 * The tool groups to list; none means all.
 */
tools?: Array<string>, dry_run?: boolean, };

export type ContextCost = { 
/**
 * The skills that it loads from its folders, whoever put them there.
 */
skills: number, 
/**
 * How many of them its model is told of, and how many with their description.
 */
named: number, described: number, skill_tokens: number, tools: number, 
/**
 * For Capdeck's tools and instructions.
 */
tool_tokens: number, };

export type Correction = { 
/**
 * The fix that waits for the person.
 */
proposal: number | null, message: string, };

export type Create = { kind: Kind, name: string, description?: string, 
/**
 * For a skill: with a tool and its plugin.
 */
with_tool?: boolean, 
/**
 * An installed capability to copy in place of the template.
 */
from?: string, };

export type CustomAgent = { name: string, 
/**
 * The folder that it reads skills from.
 */
skills: string, 
/**
 * The same within a project, as a relative path.
 */
project_skills?: string, 
/**
 * A JSON file with an `mcpServers` table.
 */
mcp_file?: string, };

export type DeleteCapsule = { expected_revision?: number, id?: string, workspace?: string, name?: string, };

export type Detail = { body: string, 
/**
 * The body as sanitised HTML.
 */
html: string, files: Array<FileInfo>, schemas: Array<OfferedTool>, triggers: Array<string>, patterns: Array<Pattern>, requires: Array<string>, 
/**
 * A Lua plugin's command, permissions and hooks.
 */
lua: LuaPlugin | null, 
/**
 * The rest of the frontmatter.
 */
notes: { [key in string]: JsonValue }, warnings: Array<string>, 
/**
 * It is broken on disk, and what is shown and served is its last good version.
 */
serves_last_good: boolean, name: string, kind: Kind, description: string, 
/**
 * Unique, and accepted wherever a name is.
 */
path: string, origin: Origin, enabled: boolean, tools: Array<string>, problem: string | null, 
/**
 * The path of a namesake that serves in its place.
 */
hidden_by: string | null, 
/**
 * Part of Capdeck itself, so it cannot be disabled.
 */
built_in: boolean, grants: Array<GrantView>, 
/**
 * What it declares, and project access: the switches to offer.
 */
offers: Array<GrantView>, secrets: Array<Secret>, 
/**
 * The folder that it can always write.
 */
data_dir: string, 
/**
 * Changes to its code that must be reviewed before it runs again.
 */
unreviewed: Unreviewed | null, };

export type DiffCapsule = { 
/**
 * By default the revision before `to`.
 */
from?: number, 
/**
 * By default the current revision.
 */
to?: number, id?: string, workspace?: string, name?: string, };

/**
 * An added line has no `old` number, a removed one no `new`.
 */
export type DiffLine = { old: number | null, new: number | null, 
/**
 * Without its final `\n`; a `\r` stays.
 */
text: string, 
/**
 * In a Markdown file, the language of the code block or frontmatter that holds it.
 */
language?: string, };

export type DisconnectAgent = { agent: string, only_hooks?: boolean, dry_run?: boolean, };

export type Discovered = { path: string, 
/**
 * With `~` for the home folder.
 */
shown: string, 
/**
 * Whose folder it is.
 */
owner: string, kind: Kind, 
/**
 * The folder or file names of the capabilities that are new.
 */
names: Array<string>, };

export type Draft = { proposal: number, tree: string, };

export type EditCheck = { 
/**
 * Why it cannot be saved.
 */
problem: EditProblem | null, warnings: Array<string>, 
/**
 * Sanitised, for a Markdown file.
 */
html: string | null, description: string | null, tools: Array<string>, };

export type EditProblem = { cause: string, fix: string, line: number | null, };

export type EditProposal = { id: number, 
/**
 * The `fingerprint` of the review that the edit started from.
 */
seen?: string, file: string, 
/**
 * `null` deletes the file. Saving a file without conflict markers settles its conflict.
 */
content: string | null, };

export type Enforcement = { 
/**
 * False when confined runs are refused; `summary` then says why.
 */
confined: boolean, summary: string, 
/**
 * Whether `/tmp` is the run's own. Elsewhere only `$TMPDIR` can be written.
 */
private_tmp: boolean, layers: Array<string>, caveats: Array<string>, };

export type Example = { name: string, description: string, };

export type ExportCapsules = { 
/**
 * Default: a new file in the exports folder
 */
path?: string, workspace?: string, include_deleted?: boolean, };

export type ExportRows = { name: string, source: RowSource, file: string, };

export type ExportZip = { names: Array<string>, output: string, };

export type Exported = { rows: number, secrets_left_out: number, };

export type ExportedZip = { output: string, names: Array<string>, 
/**
 * Each says what stayed behind, and why.
 */
left_out: Array<string>, };

export type Fact = { file: string, 
/**
 * `null` for a fact about the whole file.
 */
line: number | null, text: string, };

export type FactList = { shown: Array<Fact>, total: number, };

export type FetchCapsule = { 
/**
 * Default true
 */
include_text?: boolean, include_deleted?: boolean, 
/**
 * An earlier revision
 */
revision?: number, id?: string, workspace?: string, name?: string, };

export type FetchCapsules = { items: Array<CapsuleAddress>, 
/**
 * Default true
 */
include_text?: boolean, include_deleted?: boolean, };

export type FetchFailure = { ref: CapsuleAddress, code: string, message: string, };

export type FetchKey = { moss_capsule: string, moss_workspace: string, } | { moss_id: string, };

export type FetchLatest = { workspace?: string, 
/**
 * Default false
 */
include_text?: boolean, include_deleted?: boolean, run_id?: string, phase?: string, role?: string, };

export type FileContent = { file: string, size: number, 
/**
 * `null` for a file that is not UTF-8 text.
 */
text: string | null, next_offset: number | null, };

export type FileDiff = { path: string, status: FileStatus, 
/**
 * A change that lines cannot show: binary content, a link, the executable bit.
 */
note: string | null, hunks: Array<Array<DiffLine>>, };

export type FileEdit = { name: string, file: string, text: string, };

export type FileFacts = { 
/**
 * Lines that run a download.
 */
downloads: FactList, invisible: FactList, scripts: FactList, binaries: FactList, 
/**
 * Each at its first mention.
 */
hosts: FactList, };

export type FileInfo = { path: string, size: number, executable: boolean, };

export type FileStatus = "added" | "removed" | "changed";

export type Finding = { subject: string, health: Health, 
/**
 * With the fix, unless all is well.
 */
text: string, };

export type FixSkill = { name: string, dry_run?: boolean, };

export type Folder = { path: string, 
/**
 * How many capabilities it holds now.
 */
count: number, 
/**
 * Why its capabilities are not there.
 */
problem: string | null, };

export type FolderPath = { path: string, };

export type GitSource = { 
/**
 * Without any password or token.
 */
url: string, 
/**
 * A branch, tag or commit; `null` for the repository's default branch.
 */
reference: string | null, path: string, commit: string | null, 
/**
 * Files that the person changed, added or deleted since.
 */
edited: Array<string>, };

export type Grant = { "type": "host", host: string, } | { "type": "read", path: string, } | { "type": "write", path: string, } | { "type": "store", cap: string, } | { "type": "model" } | { "type": "hooks" } | { "type": "permission", name: string, } | { "type": "manage" } | { "type": "edits" } | { "type": "unconfined" };

export type GrantView = { grant: Grant, 
/**
 * Completes "It can …".
 */
text: string, held: boolean, this_session_only: boolean, };

export type Health = "ok" | "warning" | "failed";

export type HookChange = { field: string, before: JsonValue, after: JsonValue, };

export type HookScope = "orchestrator" | "subagents" | "all";

export type HookStage = "before_messages" | "before_tools" | "before_request" | "on_stream_chunk" | "before_tool_call" | "after_subagents" | "after_tool_call" | "after_agent_turn";

export type Image = { media_type: string, 
/**
 * Base64.
 */
data: string, };

export type Import = { 
/**
 * Paths of `.md` and `.lua` files, folders, and `.zip` or `.skill` archives, or addresses of git repositories.
 */
sources: Array<string>, 
/**
 * Installs nothing, and adds a preview to each answer.
 */
dry_run?: boolean, 
/**
 * A taken name replaces its holder, whose last version stays in the history.
 */
replace?: boolean, 
/**
 * Names, or `source` texts from a dry run. Empty means all.
 */
only?: Array<string>, 
/**
 * New names, by name or `source` text.
 */
rename?: { [key in string]: string }, 
/**
 * A taken name gets a number.
 */
keep_both?: boolean, 
/**
 * The branch, tag or commit of a repository.
 */
reference?: string, };

export type ImportCapsules = { path: string, 
/**
 * When an id or name is taken; default error
 */
mode?: CapsuleImportMode, 
/**
 * Bring deleted capsules back as active
 */
restore_deleted?: boolean, };

export type ImportExamples = { 
/**
 * By default coin-flip, dice-roller and color-mixer.
 */
names?: Array<string>, };

export type ImportReport = { imported: Array<Imported>, refused: Array<Refused>, };

export type Imported = { name: string, kind: Kind, description: string, 
/**
 * Its folder in the library.
 */
path: string, 
/**
 * Where it was found. Accepted by `only`.
 */
source: string, warnings: Array<string>, replaces: boolean, from_git: boolean, preview?: Preview, };

export type InventoryCapsules = { include_deleted?: boolean, workspace?: string, tag?: string, name_prefix?: string, run_id?: string, phase?: string, role?: string, limit?: number, offset?: number, };

export type Job = { 
/**
 * The timing in words.
 */
schedule: string, 
/**
 * The cap's path.
 */
path: string, created_by: string, 
/**
 * Unix seconds; `null` while paused.
 */
next_run: number | null, last_run: JobRun | null, running: boolean, 
/**
 * Why it cannot run as things are.
 */
problem: string | null, id: string, name: string, cap: string, script: string, timing: Timing, 
/**
 * False while paused.
 */
enabled: boolean, 
/**
 * False removes it at its first timed run.
 */
recurring: boolean, auto_correct: boolean, 
/**
 * For a script that names none of its own.
 */
sandbox: Sandbox | null, 
/**
 * The folder that the cap's `project` grants stand for.
 */
project: string | null, };

export type JobId = { id: string, };

/**
 * Secrets are masked throughout.
 */
export type JobRun = { 
/**
 * Unix seconds.
 */
at: number, success: boolean, exit_code: number | null, output: string, error: string | null, duration_ms: number, 
/**
 * What auto-correct did about a failure.
 */
correction: Correction | null, };

/**
 * All that the person decides about a job.
 */
export type JobSpec = { id: string, name: string, cap: string, script: string, timing: Timing, 
/**
 * False while paused.
 */
enabled: boolean, 
/**
 * False removes it at its first timed run.
 */
recurring: boolean, auto_correct: boolean, 
/**
 * For a script that names none of its own.
 */
sandbox: Sandbox | null, 
/**
 * The folder that the cap's `project` grants stand for.
 */
project: string | null, };

export type JsonValue = number | string | boolean | Array<JsonValue> | { [key in string]: JsonValue } | null;

export type KeySource = "none" | "stored" | "environment";

export type Kind = "skill" | "cap" | "lua";

export type LatestCapsule = { item: CapsuleSummary | null, };

/**
 * Ordered from the mildest to the strictest.
 */
export type Level = "warn" | "confirm" | "block";

export type LinkReport = { agent: string, done: Array<LinkedSkill>, refused: Array<RefusedLink>, };

export type LinkSkills = { agent: string, names: Array<string>, 
/**
 * Link into this project instead of the agent's user folder.
 */
project?: string, 
/**
 * A copy that Capdeck keeps up to date, for agents and projects that cannot follow a link.
 */
copy?: boolean, };

export type LinkedSkill = { name: string, 
/**
 * In the agent's folder.
 */
path: string, warnings: Array<string>, 
/**
 * This call linked it, so an Undo should unlink it.
 */
is_new: boolean, };

export type List = { kind?: Kind, };

export type ListCapsules = { workspace?: string, include_deleted?: boolean, run_id?: string, phase?: string, role?: string, limit?: number, offset?: number, };

export type ListJobs = { 
/**
 * Only this cap's, by name or path.
 */
cap?: string, };

export type ListProposals = { status?: ProposalStatus, };

export type ListRevisions = { id?: string, workspace?: string, name?: string, limit?: number, offset?: number, };

export type LocalServer = { name: string, url: string, 
/**
 * `None` when no model server answers there.
 */
models: Array<string> | null, };

export type LuaHook = { stage: HookStage, 
/**
 * Completes "It can …".
 */
reach: string, 
/**
 * Among the plugin's hooks of this stage, from 1.
 */
position: number, priority: number, scope: HookScope, };

export type LuaPermission = { tool: string, 
/**
 * `null` for a tool that is never checked.
 */
name: string | null, 
/**
 * The tool has a `permission_target` function.
 */
has_target: boolean, };

export type LuaPlugin = { 
/**
 * The table's `name`. Capdeck knows a plugin by its `id`.
 */
title: string, command: string | null, 
/**
 * Whether the command's result goes to the model.
 */
history: boolean, autocomplete: Autocomplete | null, permissions: Array<LuaPermission>, 
/**
 * By stage, then as registered.
 */
hooks: Array<LuaHook>, };

export type Match = { message: string, };

export type Matrix = { 
/**
 * Those that are installed, connected or linked to.
 */
agents: Array<MatrixAgent>, rows: Array<MatrixRow>, };

export type MatrixAgent = { cost: ContextCost | null, id: string, name: string, detected: boolean, custom: boolean, connected: boolean, 
/**
 * The file that takes its MCP servers; null where Capdeck can only link.
 */
config: string | null, 
/**
 * Whether Capdeck's hooks are in; null where it takes none.
 */
hooks: boolean | null, 
/**
 * The tool groups that it is limited to.
 */
tool_groups: Array<string>, 
/**
 * Why its connection cannot work.
 */
problem: string | null, 
/**
 * The skill folders that it reads. Links go into the first.
 */
folders: Array<string>, project_folders: Array<string>, 
/**
 * How many skills are linked for it.
 */
linked: number, };

export type MatrixCell = { sight: Sight, 
/**
 * Linked for this agent, in the user folder or, with a project, in that.
 */
wanted?: boolean, reason?: string, remedy?: Remedy, };

export type MatrixOf = { 
/**
 * As the agents see it in this project.
 */
project?: string, 
/**
 * Only this capability, and no costs.
 */
name?: string, };

export type MatrixRow = { name: string, kind: Kind, path: string, enabled: boolean, 
/**
 * One for each agent.
 */
cells: Array<MatrixCell>, uses: number, 
/**
 * Unix seconds.
 */
last_used: number | null, };

export type MergeCapsule = { 
/**
 * The revision that the edit started from.
 */
base_revision: number, text: string, id?: string, workspace?: string, name?: string, };

export type ModelSettings = { url: string, name: string, key: KeySource, };

export type MossAdopted = { adopted: number, updated: number, skipped: number, 
/**
 * The new names of capsules whose own was taken here.
 */
renamed: Array<string>, 
/**
 * The settings carried over from Moss's `config.json`.
 */
settings: Array<string>, message: string, };

export type MossOffer = { path: string, count: number, };

/**
 * A capability: `NAME`, `KIND:NAME`, or its path.
 */
export type Named = { name: string, };

/**
 * The arguments of a command that takes none.
 */
export type Nothing = Record<symbol, never>;

export type OfferedTool = { 
/**
 * What agents call it, where its own name is taken or unusable.
 */
offered_as: string | null, name: string, description: string, 
/**
 * The JSON Schema that a model sees. Always an object schema.
 */
schema: JsonValue, 
/**
 * The arguments whose absence is an error; the schema may ask a model for more.
 */
required: Array<string>, };

export type OpenFile = { name: string, 
/**
 * A path inside the capability; by default its defining file. It need not exist yet.
 */
file?: string, };

export type OpenedFile = { file: string, 
/**
 * On disk.
 */
path: string, 
/**
 * With LF line ends. Saving restores the file's own.
 */
text: string, 
/**
 * Pass it back as `opened`. `null` while the file does not exist.
 */
version: string | null, };

export type Origin = "official" | "unknown";

export type Outcome = { success: boolean, output: string, error: string | null, images?: Array<Image>, exit_code?: number, 
/**
 * What a slash command has for the model; `output` is then what the person sees.
 */
message?: string, };

export type Pagination = { limit: number, offset: number, has_more: boolean, total: number, };

export type Pattern = { 
/**
 * A JavaScript regular expression, matched ignoring case.
 */
pattern: string, level: Level, reason: string | null, };

export type PauseJob = { id: string, paused: boolean, };

export type Preview = { files: Array<FileInfo>, tools: Array<Tool>, patterns: Array<Pattern>, requires: Array<string>, 
/**
 * What its `package.json` installs on first use, as `name@range`.
 */
npm: Array<string>, 
/**
 * The hosts it will ask for.
 */
hosts: Array<string>, 
/**
 * A Lua plugin's command, permissions and hooks.
 */
lua: LuaPlugin | null, facts: FileFacts, 
/**
 * From the installed holder of its name to this one.
 */
diff: Array<FileDiff> | null, };

export type Progress = { message: string, done: number, 
/**
 * Zero when the amount of work is unknown.
 */
total: number, 
/**
 * A step of a chat, in place of a message.
 */
chat?: StepUpdate, };

export type Project = { path: string, };

export type Proposal = { id: number, name: string, kind: Kind, status: ProposalStatus, action: ProposalAction, origin: ProposalOrigin, proposer: string, reason: string, 
/**
 * The project that the proposer worked in.
 */
project: string | null, 
/**
 * Files to settle before it can be accepted.
 */
conflicts: Array<string>, 
/**
 * What the person said in rejecting it.
 */
note: string | null, 
/**
 * Unix seconds.
 */
created_at: number, updated_at: number, };

export type ProposalAction = "create" | "change" | "remove" | "schedule" | "unschedule";

export type ProposalFile = { id: number, file: string, };

export type ProposalId = { id: number, };

/**
 * Why it exists, with whatever accepting it must also record.
 */
export type ProposalOrigin = { "type": "agent" } | { "type": "job", job: JobSpec, } | { "type": "auto_correct", script: string, error: string, } | { "type": "update", source: string, commit: string, };

export type ProposalStatus = "pending" | "accepted" | "rejected";

export type PurgeCapsules = { workspace?: string, 
/**
 * Days since deletion
 */
older_than_days?: number, 
/**
 * Only this one
 */
id?: string, };

export type QueryTables = { sql: string, 
/**
 * The values of its `?` placeholders.
 */
args?: JsonValue, limit?: number, };

export type Question = { id: string, capability: string, 
/**
 * The proposal, when it is a draft that asks.
 */
draft: number | null, caller: string, title: string, detail: string, diff: Array<FileDiff>, 
/**
 * The narrowest yes comes first; the last is always `no`.
 */
choices: Array<Choice>, };

export type ReadFile = { name: string, 
/**
 * A path inside the capability. By default its SKILL.md, CAP.md or Lua source.
 */
file?: string, 
/**
 * The `next_offset` of the previous page.
 */
offset?: number, max_bytes?: number, };

export type Refused = { source: string, 
/**
 * Its own name or, failing that, its folder's or file's.
 */
name: string, 
/**
 * The file, the cause and the fix.
 */
cause: string, 
/**
 * Only its name is in the way, and `replace` would let it in.
 */
replaceable: boolean, preview?: Preview, };

export type RefusedLink = { name: string, cause: string, };

export type Reject = { id: number, 
/**
 * For the agent to read.
 */
note?: string, };

export type Remedy = "rewrite" | "link" | "enable";

export type Remove = { names: Array<string>, };

export type RemoveSecret = { name: string, key: string, };

export type RenameCapsule = { new_name?: string, new_workspace?: string, expected_revision?: number, id?: string, workspace?: string, name?: string, };

export type Restore = { name: string, 
/**
 * By default what was removed or, for an installed capability, the version before this one.
 */
version?: number, };

export type RestoreCapsule = { revision?: number, 
/**
 * For when its name has been reused
 */
new_name?: string, expected_revision?: number, id?: string, workspace?: string, name?: string, };

export type Review = { 
/**
 * Pass it back as `seen`.
 */
fingerprint: string, 
/**
 * The version proposed, as its draft's runs name it.
 */
tree: string | null, description: string, diff: Array<FileDiff>, changes: Array<ChangeNote>, 
/**
 * What the new code would hold at once. Each completes "It can …".
 */
grants: Array<string>, 
/**
 * Why it cannot be accepted before it is refreshed.
 */
stale: string | null, warnings: Array<string>, files: Array<string>, tools: Array<Tool>, 
/**
 * A cap's scripts that are not tools. They can be tried too.
 */
handlers: Array<string>, 
/**
 * Set when it is about a job.
 */
scheduled: Scheduled | null, 
/**
 * The draft's runs, newest first.
 */
runs: Array<ActivityRecord>, 
/**
 * A tool succeeded with exactly these files.
 */
tested: boolean, id: number, name: string, kind: Kind, status: ProposalStatus, action: ProposalAction, origin: ProposalOrigin, proposer: string, reason: string, 
/**
 * The project that the proposer worked in.
 */
project: string | null, 
/**
 * Files to settle before it can be accepted.
 */
conflicts: Array<string>, 
/**
 * What the person said in rejecting it.
 */
note: string | null, 
/**
 * Unix seconds.
 */
created_at: number, updated_at: number, };

export type ReviewSetting = { review_agent_changes: boolean, };

export type Revoke = { name: string, grants: Array<Grant>, };

export type RowSource = { "table": TableView } | { "sql": string };

export type Run = { 
/**
 * The name it is offered under or, with `capability`, its own.
 */
tool: string, args: { [key in string]: JsonValue }, capability?: string, 
/**
 * Agrees to confirmations and installs. It counts only from the person, and grants nothing.
 */
yes?: boolean, };

export type Runs = { 
/**
 * A capability's name.
 */
name?: string, event?: ActivityEvent, success?: boolean, 
/**
 * Text anywhere in the record.
 */
query?: string, 
/**
 * Only records older than the one with this id.
 */
before?: number, limit?: number, };

export type Sandbox = "none" | "standard" | "strict";

export type SaveFile = { opened: string | null, name: string, file: string, text: string, };

/**
 * The code that a proposed job would run.
 */
export type Scheduled = { 
/**
 * The timing in words.
 */
schedule: string, language: string, 
/**
 * Empty if the cap has no such script.
 */
body: string, };

/**
 * Who would start a job that is due.
 */
export type SchedulerStatus = { window: boolean, background: boolean, };

export type ScriptDetail = { name: string, kind: ScriptKind, runtime: ScriptRuntime, body: string, sandbox: Sandbox | null, timeout_seconds: number | null, allowed_hosts: Array<string>, calls_model: boolean, 
/**
 * The line of CAP.md on which its body starts.
 */
line: number, };

export type ScriptKind = "tool" | "handler";

export type ScriptRuntime = "repl" | "bash";

export type Search = { 
/**
 * A few words, or a whole task.
 */
query: string, limit?: number, };

export type SearchCapsules = { 
/**
 * Words, "phrases", prefix*, AND, OR, NOT
 */
query: string, include_deleted?: boolean, workspace?: string, tag?: string, name_prefix?: string, run_id?: string, phase?: string, role?: string, limit?: number, offset?: number, };

export type Secret = { key: string, in_keychain: boolean, };

export type SelfImprovement = { enabled: boolean, };

export type SetAutoActive = { name: string, auto_active: boolean, };

export type SetConfig = { name: string, key: string, value: string, };

export type SetEnabled = { names: Array<string>, enabled: boolean, };

export type SetModel = { url: string, name: string, 
/**
 * Absent keeps the server's stored key, and empty removes it.
 */
key?: string, };

export type SetSecret = { name: string, 
/**
 * The environment variable that holds it in a run.
 */
key: string, value: string, };

export type SetTag = { tag: string, names: Array<string>, 
/**
 * False takes it off.
 */
tagged: boolean, };

export type Sight = "linked" | "copied" | "shared" | "blocked" | "search" | "none";

export type SlashCommand = { 
/**
 * With its slash. Where an earlier plugin has it, `/<plugin>__<command>`.
 */
command: string, description: string, plugin: string, path: string, 
/**
 * Whether its result goes to the model.
 */
history: boolean, autocomplete: Autocomplete | null, };

/**
 * A new step, or a later state of one.
 */
export type StepUpdate = { index: number, step: ChatStep, };

export type StoreAction = "create_table" | "upsert" | "query" | "delete" | "list_tables" | "claim_and_read";

export type StoreBundleAs = { name: string, workspace?: string, mode?: CapsuleStoreMode, };

export type StoreCapsule = { capsule_text: string, workspace?: string, 
/**
 * Unique in its workspace; omit for an unnamed capsule
 */
name?: string, 
/**
 * When the name is taken; default error
 */
mode?: CapsuleStoreMode, 
/**
 * Skip the section check
 */
allow_thin?: boolean, expected_revision?: number, title?: string, tags?: Array<string>, source?: string, run_id?: string, phase?: string, role?: string, };

export type StoreRequest = { 
/**
 * The cap that owns the table.
 */
capability?: string, action: StoreAction, 
/**
 * The short name, without `cap_<name>__`.
 */
table?: string, 
/**
 * create_table: [{name, type: TEXT|INTEGER|REAL|BLOB, unique?, not_null?}]. id, created_at and updated_at are added.
 */
columns?: JsonValue, 
/**
 * upsert: the row. It replaces the given columns of the row with the same id or UNIQUE value, or is inserted.
 */
data?: JsonValue, 
/**
 * An SQL condition with `?` placeholders. delete needs one; `1=1` matches all.
 */
where?: string, 
/**
 * The values of the placeholders, as an array.
 */
args?: JsonValue, 
/**
 * `column [ASC|DESC], …`. query starts at the newest row, claim_and_read at the oldest.
 */
order?: string, 
/**
 * query: a number, 100 unless given and at most 1000.
 */
limit?: JsonValue, 
/**
 * query: the number of rows to skip.
 */
offset?: JsonValue, 
/**
 * claim_and_read: the columns to change in the first match.
 */
set?: JsonValue, 
/**
 * claim_and_read: the columns to return, as an array.
 */
returning?: JsonValue, };

export type StoreRows = { columns: Array<string>, rows: Array<Array<JsonValue>>, };

export type Summary = { name: string, kind: Kind, description: string, 
/**
 * Unique, and accepted wherever a name is.
 */
path: string, origin: Origin, enabled: boolean, tools: Array<string>, problem: string | null, 
/**
 * The path of a namesake that serves in its place.
 */
hidden_by: string | null, 
/**
 * Part of Capdeck itself, so it cannot be disabled.
 */
built_in: boolean, };

export type TablePage = { total: number, columns: Array<string>, rows: Array<Array<JsonValue>>, };

export type TableSummary = { name: string, row_count: number, created_at: string, };

/**
 * Which of a table's rows, in which order.
 */
export type TableView = { table: string, 
/**
 * Text that some cell of the row holds.
 */
filter: string, 
/**
 * Without one, the newest row comes first.
 */
sort_by: string | null, descending: boolean, };

export type Tag = { name: string, 
/**
 * Of the capabilities that carry it.
 */
paths: Array<string>, };

export type Timetable = { schedule: string, 
/**
 * Unix seconds.
 */
runs: Array<number>, };

export type Timing = { "cron": string } | { "interval_seconds": number };

export type Tool = { name: string, description: string, 
/**
 * The JSON Schema that a model sees. Always an object schema.
 */
schema: JsonValue, 
/**
 * The arguments whose absence is an error; the schema may ask a model for more.
 */
required: Array<string>, };

export type Topic = "library" | "access" | "activity" | "agents" | "questions" | "proposals" | "jobs" | "settings" | "store" | "capsules";

export type TrashIds = { ids: Array<string>, };

export type Trashed = { id: string, name: string, kind: Kind, description: string, 
/**
 * Unix seconds.
 */
removed_at: number, };

export type Triggered = { always_on: boolean, 
/**
 * The triggers found in the message.
 */
matched: Array<string>, name: string, kind: Kind, description: string, 
/**
 * Unique, and accepted wherever a name is.
 */
path: string, origin: Origin, enabled: boolean, tools: Array<string>, problem: string | null, 
/**
 * The path of a namesake that serves in its place.
 */
hidden_by: string | null, 
/**
 * Part of Capdeck itself, so it cannot be disabled.
 */
built_in: boolean, };

export type TryProposal = { id: number, tool: string, args: { [key in string]: JsonValue }, };

export type UnlinkSkills = { agent: string, names: Array<string>, 
/**
 * Unlink from this project instead of the agent's user folder.
 */
project?: string, 
/**
 * From the user folder and from every project.
 */
everywhere?: boolean, };

export type Unreviewed = { 
/**
 * Pass it to `allow` as `reviewed`.
 */
version: string, diff: Array<FileDiff>, };

export type Update = { name: string, kind: Kind, path: string, source: string, state: UpdateState, proposal: number | null, 
/**
 * The files in conflict, or what went wrong.
 */
detail: string | null, 
/**
 * What the new version holds once it is accepted. Each completes "It can …".
 */
grants: Array<string>, };

export type UpdateCapsule = { capsule_text?: string, allow_thin?: boolean, 
/**
 * Fail with CONFLICT if the capsule changed since this revision
 */
expected_revision?: number, id?: string, workspace?: string, name?: string, title?: string, tags?: Array<string>, source?: string, run_id?: string, phase?: string, role?: string, };

export type UpdateCapsules = { set_phase?: string, set_role?: string, set_tags?: Array<string>, workspace?: string, tag?: string, name_prefix?: string, run_id?: string, phase?: string, role?: string, };

export type UpdateState = "current" | "available" | "conflict" | "updated" | "gone" | "broken" | "failed";

export type Variable = { key: string, };

export type Version = { version: number, cause: Cause, 
/**
 * Unix seconds.
 */
at: number, };

export type ViewGrant = { name: string, grant: Grant, };

export type Commands = {
  list: { args: List; output: Array<Summary> };
  search: { args: Search; output: Array<Summary> };
  match_message: { args: Match; output: Array<Triggered> };
  show: { args: Named; output: Detail };
  read_file: { args: ReadFile; output: FileContent };
  set_enabled: { args: SetEnabled; output: Array<Summary> };
  resync: { args: Nothing; output: Array<Summary> };
  remove: { args: Remove; output: Array<Trashed> };
  trash: { args: Nothing; output: Array<Trashed> };
  restore_trashed: { args: TrashIds; output: Array<Summary> };
  empty_trash: { args: TrashIds; output: Array<Trashed> };
  history: { args: Named; output: Array<Version> };
  compare_versions: { args: Compare; output: Array<FileDiff> };
  restore: { args: Restore; output: Summary };
  agents: { args: Nothing; output: Array<AgentStatus> };
  connect_agent: { args: ConnectAgent; output: AgentChange };
  disconnect_agent: { args: DisconnectAgent; output: AgentChange };
  test_agent: { args: AgentName; output: AgentTest };
  add_agent: { args: CustomAgent; output: AgentStatus };
  remove_agent: { args: AgentName; output: null };
  link_skills: { args: LinkSkills; output: LinkReport };
  unlink_skills: { args: UnlinkSkills; output: LinkReport };
  agent_matrix: { args: MatrixOf; output: Matrix };
  fix_skill: { args: FixSkill; output: Array<FileDiff> };
  import: { args: Import; output: ImportReport };
  check: { args: Check; output: ImportReport };
  examples: { args: Nothing; output: Array<Example> };
  import_examples: { args: ImportExamples; output: ImportReport };
  source: { args: Named; output: GitSource | null };
  check_updates: { args: CheckUpdates; output: Array<Update> };
  folders: { args: Nothing; output: Array<Folder> };
  missing_folders: { args: Nothing; output: Array<Folder> };
  add_folder: { args: FolderPath; output: AddedFolder };
  remove_folder: { args: FolderPath; output: Folder };
  discover: { args: Nothing; output: Array<Discovered> };
  adopt: { args: Adopt; output: Adopted };
  variables: { args: Nothing; output: Array<string> };
  assign_variable: { args: AssignVariable; output: AccessOverview };
  forget_variable: { args: Variable; output: Array<string> };
  create: { args: Create; output: Imported };
  defining_file: { args: Named; output: string };
  open_file: { args: OpenFile; output: OpenedFile };
  check_edit: { args: FileEdit; output: EditCheck };
  save_file: { args: SaveFile; output: OpenedFile };
  export: { args: ExportZip; output: ExportedZip };
  facts: { args: Named; output: FileFacts };
  tags: { args: Nothing; output: Array<Tag> };
  set_tag: { args: SetTag; output: Tag };
  run: { args: Run; output: Outcome };
  install_dependencies: { args: Named; output: null };
  access: { args: Named; output: AccessOverview };
  view_grant: { args: ViewGrant; output: GrantView };
  current_project: { args: Nothing; output: string | null };
  allow: { args: Allow; output: AccessOverview };
  revoke: { args: Revoke; output: AccessOverview };
  set_secret: { args: SetSecret; output: AccessOverview };
  remove_secret: { args: RemoveSecret; output: AccessOverview };
  enforcement: { args: Nothing; output: Enforcement };
  proposals: { args: ListProposals; output: Array<Proposal> };
  proposal: { args: ProposalId; output: Review };
  accept_proposal: { args: Accept; output: Proposal };
  reject_proposal: { args: Reject; output: Proposal };
  refresh_proposal: { args: ProposalId; output: Review };
  proposal_file: { args: ProposalFile; output: string };
  edit_proposal: { args: EditProposal; output: Review };
  try_proposal: { args: TryProposal; output: Outcome };
  review_setting: { args: Nothing; output: ReviewSetting };
  set_review_setting: { args: ReviewSetting; output: ReviewSetting };
  jobs: { args: ListJobs; output: Array<Job> };
  add_job: { args: AddJob; output: Job };
  remove_job: { args: JobId; output: Job };
  pause_job: { args: PauseJob; output: Job };
  run_job: { args: JobId; output: JobRun };
  preview_timing: { args: Timing; output: Timetable };
  scheduler_status: { args: Nothing; output: SchedulerStatus };
  questions: { args: Nothing; output: Array<Question> };
  answer: { args: Answer; output: null };
  backup: { args: Backup; output: BackedUp };
  doctor: { args: Nothing; output: Array<Finding> };
  cap_detail: { args: Named; output: CapDetail };
  set_auto_active: { args: SetAutoActive; output: CapDetail };
  set_cap_config: { args: SetConfig; output: null };
  cap_store: { args: StoreRequest; output: JsonValue };
  query_tables: { args: QueryTables; output: StoreRows };
  put_blob: { args: Blob; output: null };
  get_blob: { args: BlobKey; output: string };
  cap_tables: { args: Named; output: Array<TableSummary> };
  browse_table: { args: BrowseTable; output: TablePage };
  browse_query: { args: QueryTables; output: StoreRows };
  export_rows: { args: ExportRows; output: Exported };
  trusted_projects: { args: Nothing; output: Array<string> };
  trust_project: { args: Project; output: Array<Summary> };
  distrust_project: { args: Project; output: Array<string> };
  model_settings: { args: Nothing; output: ModelSettings };
  set_model: { args: SetModel; output: ModelSettings };
  list_models: { args: SetModel; output: Array<string> };
  find_local_models: { args: Nothing; output: Array<LocalServer> };
  test_model: { args: Nothing; output: string };
  llm_complete: { args: Completion; output: Completed };
  runs: { args: Runs; output: Array<ActivityRecord> };
  capsule_store: { args: StoreCapsule; output: CapsuleSaved };
  capsule_update: { args: UpdateCapsule; output: CapsuleSaved };
  capsule_append: { args: AppendToCapsule; output: CapsuleAppended };
  capsule_delete: { args: DeleteCapsule; output: CapsuleDeleted };
  capsule_fetch: { args: FetchCapsule; output: CapsuleSummary };
  capsule_fetch_many: { args: FetchCapsules; output: CapsulesFetched };
  capsule_latest: { args: FetchLatest; output: LatestCapsule };
  capsule_list: { args: ListCapsules; output: CapsuleList };
  capsule_inventory: { args: InventoryCapsules; output: CapsuleList };
  capsule_search: { args: SearchCapsules; output: CapsuleList };
  capsule_compose: { args: ComposeCapsules; output: CapsuleBundle };
  capsule_export: { args: ExportCapsules; output: CapsulesExported };
  capsule_import: { args: ImportCapsules; output: CapsulesImported };
  capsule_purge: { args: PurgeCapsules; output: CapsulesPurged };
  capsule_bulk_delete: { args: CapsuleFilter; output: CapsulesDeleted };
  capsule_bulk_update: { args: UpdateCapsules; output: CapsulesUpdated };
  capsule_history: { args: ListRevisions; output: CapsuleHistory };
  capsule_restore: { args: RestoreCapsule; output: CapsuleSaved };
  capsule_rename: { args: RenameCapsule; output: CapsuleSaved };
  capsule_diff: { args: DiffCapsule; output: Array<FileDiff> };
  capsule_browse: { args: BrowseCapsules; output: CapsuleList };
  capsule_facets: { args: Nothing; output: CapsuleFacets };
  capsule_view: { args: CapsuleAddress; output: CapsuleView };
  capsule_template: { args: Nothing; output: string };
  capsule_check: { args: CheckCapsule; output: CapsuleCheck };
  capsule_merge: { args: MergeCapsule; output: CapsuleMerge };
  capsule_moss_offer: { args: Nothing; output: MossOffer | null };
  capsule_decline_moss: { args: Nothing; output: null };
  capsule_adopt_moss: { args: AdoptMoss; output: MossAdopted };
  slash_commands: { args: Nothing; output: Array<SlashCommand> };
  complete_command: { args: CommandLine; output: Array<CommandCompletion> };
  run_command: { args: CommandLine; output: Outcome };
  self_improvement: { args: Nothing; output: SelfImprovement };
  set_self_improvement: { args: SelfImprovement; output: SelfImprovement };
  chat: { args: Chat; output: ChatTurn };
};
