//! A program written against release 0.1.0 of the crate. It names every public path, and writes each request
//! out field by field. Do not edit it to follow a change: if it stops compiling, the change breaks users.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use mosaic_core::adapter::{InstallAction, SEED_FILES};
use mosaic_core::api::{self, Reply};
use mosaic_core::bootstrap::{BootstrapAction, BootstrapReport, BootstrapRequest, BootstrapStep};
use mosaic_core::checks::{Excerpt, Finding, FindingCode, Severity};
use mosaic_core::compose::{ComposeRequest, Contract, LayerKind, Size, Span};
use mosaic_core::config::{
    Config, ConfigGetRequest, ConfigPath, ConfigPathRequest, ConfigSetRequest, ConfigShowRequest,
    ConfigValue, Section,
};
use mosaic_core::context::Context;
use mosaic_core::doctor::{
    Cost, CostPart, DoctorReport, DoctorRequest, InstructionFile, Origin, Reading, Runner, Treatment,
};
use mosaic_core::fs::{self, Contents, DiskFs, Fs, Kind, Lock, LockMode, MemoryFs, MemoryNode, Stat};
use mosaic_core::guard::{Decision, Denial, GuardExplainRequest, GuardRequest, Verdict};
use mosaic_core::harness::{Harness, HookEvent};
use mosaic_core::history::{History, HistoryRequest, PastChange, PastStep, UndoRequest};
use mosaic_core::init::InitRequest;
use mosaic_core::launch::{LaunchPlan, LaunchRequest, Leases};
use mosaic_core::link::{HookReply, HookRequest, LinkReport, LinkRequest, LinkStep, UnlinkRequest};
use mosaic_core::lint::{LintReport, LintRequest};
use mosaic_core::notice::{Notice, NoticeCode};
use mosaic_core::operation::{Operation, Visitor};
use mosaic_core::plan::{ChangeReport, Reason, Step, StepKind};
use mosaic_core::preview::{
    ContractPreview, FileGroup, FolderEntry, FolderNeeds, NewFile, PreviewContractRequest, PreviewFile,
    PreviewNewFileRequest, PreviewSnapshotRequest, PreviewUpgradeRequest, Snapshot, UpgradePreview,
    UpgradeProgress,
};
use mosaic_core::settings::{Budget, McpServer, Settings};
use mosaic_core::store::Store;
use mosaic_core::store::journal::Action;
use mosaic_core::uninstall::{UninstallReport, UninstallRequest};
use mosaic_core::upgrade::{PlanRequest, UpgradeRequest};
use mosaic_core::verify::{Ending, Exit, Start};
use mosaic_core::{Code, Error, Result};
use serde_json::{Value, json};

/// A caller's own file system, which has only the methods that the release asked for.
struct OwnFs(MemoryFs);

impl Fs for OwnFs {
    fn stat(&self, path: &Path) -> Result<Option<Stat>> {
        let rebuilt = |stat: Stat| Stat { kind: stat.kind, mode: stat.mode, len: stat.len, modified: None };
        Ok(self.0.stat(path)?.map(rebuilt))
    }
    fn read(&self, path: &Path, limit: u64) -> Result<Contents> {
        self.0.read(path, limit).map(|file| Contents { bytes: file.bytes, mode: file.mode })
    }
    fn read_link(&self, path: &Path) -> Result<PathBuf> {
        self.0.read_link(path)
    }
    fn list(&self, dir: &Path) -> Result<Vec<(String, Kind)>> {
        self.0.list(dir)
    }
    fn create_file(&self, path: &Path, bytes: &[u8], mode: u32) -> Result<()> {
        self.0.create_file(path, bytes, mode)
    }
    fn create_dir(&self, path: &Path, mode: u32) -> Result<()> {
        self.0.create_dir(path, mode)
    }
    fn create_link(&self, path: &Path, target: &Path) -> Result<()> {
        self.0.create_link(path, target)
    }
    fn rename(&self, from: &Path, to: &Path) -> Result<()> {
        self.0.rename(from, to)
    }
    fn remove_file(&self, path: &Path) -> Result<()> {
        self.0.remove_file(path)
    }
    fn remove_dir(&self, path: &Path) -> Result<()> {
        self.0.remove_dir(path)
    }
    fn flush(&self, paths: &[PathBuf]) -> Result<()> {
        self.0.flush(paths)
    }
    fn lock(&self, path: &Path, mode: LockMode, on_wait: &dyn Fn()) -> Result<Lock> {
        self.0.lock(path, mode, on_wait)
    }
}

fn context() -> Context {
    let env = [("HOME", "/home/u"), ("PATH", "/bin")].map(|(name, value)| (name.into(), value.into()));
    Context {
        home: None,
        env: env.into(),
        cwd: "/work".into(),
        now: Some(1),
        program: Some("/bin/mosaic".into()),
    }
}

fn init() -> InitRequest {
    InitRequest {
        name: Some("Scout".into()),
        role: None,
        style: None,
        user_name: None,
        pronouns: None,
        timezone: None,
        human_merges: false,
        sequential_thinking: false,
        link: false,
        force: false,
        dry_run: false,
    }
}

fn on_a_new_home(program: impl FnOnce(&Store)) {
    let memory = MemoryFs::default();
    for path in ["/bin/mosaic", "/bin/claude", "/work/.git/HEAD"] {
        memory.insert(path, MemoryNode::File { bytes: Vec::new(), mode: fs::EXECUTABLE_FILE });
    }
    let own = OwnFs(memory);
    let context = context();
    let store = Store::open(&own, &context, &|_| {}).unwrap();
    assert_eq!(run(&store, init()).action, Action::Init);
    program(&store);
}

fn run<O: Operation>(store: &Store, request: O) -> O::Response {
    let Reply { response, notices: _ } = api::run(store, request).unwrap();
    response
}

#[test]
fn a_home_is_changed_and_the_change_is_undone() {
    on_a_new_home(|store| {
        assert_eq!(store.root(), Path::new("/home/u/.config/mosaic"));
        assert!(store.is_initialized().unwrap() && fs::exists(store.fs, &store.path("SOUL.md")).unwrap());
        let upgrade =
            UpgradeRequest { source: Some("builtin".into()), remember: true, reset: false, dry_run: false };
        assert!(!run(store, upgrade).changed && !run(store, PlanRequest { source: None }).changed);

        let values = BTreeMap::from([("mcp.docs.command".to_owned(), json!("docs-server"))]);
        let ChangeReport { steps, .. } = run(store, ConfigSetRequest { values, dry_run: false });
        assert!(matches!(steps[..], [Step { kind: StepKind::Replace, reason: Reason::Configured, .. }]));
        let Config { settings: Settings { budget: Budget { tokens, .. }, mcp, .. }, .. } =
            run(store, ConfigShowRequest {});
        let McpServer { command, .. } = &mcp["docs"];
        assert_eq!((tokens, command.as_str()), (6000, "docs-server"));
        let ConfigValue { value, .. } = run(store, ConfigGetRequest { key: "soul.agentName".into() });
        assert_eq!(value, "Scout");
        let ConfigPath { path, .. } = run(store, ConfigPathRequest { section: Some(Section::Soul) });
        assert_eq!(path, store.path("SOUL.md"));

        assert_eq!(run(store, UndoRequest { dry_run: false }).undoes, Some(2));
        let History { transactions, .. } = run(store, HistoryRequest {});
        let PastChange { action, files, .. } = &transactions[0];
        assert!(
            *action == Action::Undo && matches!(&files[..], [PastStep { path, .. }] if path == "mosaic.toml")
        );
        let UninstallReport { kept, .. } = run(store, UninstallRequest { dry_run: false });
        assert!(kept.contains(&"SOUL.md".to_owned()));
    });
}

#[test]
fn a_contract_is_composed_launched_and_linked() {
    struct Held(Vec<PathBuf>);
    impl Leases for Held {
        fn hold(&mut self, folder: &Path) {
            self.0.push(folder.to_owned());
        }
        fn claim(&self, _: &Path) -> Option<Lock> {
            None
        }
    }

    on_a_new_home(|store| {
        let harness: Harness = "claude".parse().unwrap();
        assert!(
            Harness::supported().any(|known| known.name() == "claude") && Harness::ALL.contains(&harness)
        );
        let contract: Contract = run(store, ComposeRequest { harness });
        let first: &Span = &contract.layers[0];
        assert_eq!((first.kind, first.size), (LayerKind::Constitution, Size::of(contract.text_of(first))));

        let request = LaunchRequest { harness, args: vec!["-p".into()], yolo: false };
        let mut held = Held(Vec::new());
        let prepared: LaunchPlan = request.prepare(store, &mut held).unwrap();
        let is_ready = |path: &PathBuf| {
            fs::exists(store.fs, path).unwrap() && held.0.iter().any(|folder| path.starts_with(folder))
        };
        assert!(
            prepared.files.values().any(|text| *text == contract.text) && prepared.files.keys().all(is_ready)
        );
        assert_eq!(run(store, request), prepared);

        let LinkReport { steps, .. } =
            run(store, LinkRequest { harnesses: vec![harness], allow_git: false, dry_run: false });
        assert!(matches!(
            steps.first(),
            Some(LinkStep { harness: Harness::Claude, kind: StepKind::Add, .. })
        ));
        let HookReply { output, .. } =
            run(store, HookRequest { harness, event: HookEvent::Contract, part: None });
        assert!(output.contains("Scout"));
        assert_eq!(run(store, UnlinkRequest { harnesses: Vec::new(), dry_run: false }).harnesses, [harness]);
    });
}

#[test]
fn the_guard_judges() {
    on_a_new_home(|store| {
        let input = json!({"tool_name": "Bash", "tool_input": {"command": "git commit -n"}}).to_string();
        let Decision { verdict, denials, .. } = run(store, GuardRequest { harness: Harness::Codex, input });
        assert!(
            verdict == Verdict::Deny && matches!(&denials[..], [Denial { gate, .. }] if gate == "no-bypass")
        );
        assert_eq!(
            run(store, GuardExplainRequest { command: "ls".into(), cwd: None }).verdict,
            Verdict::Allow
        );
    });
}

#[test]
fn a_machine_and_a_repository_are_checked() {
    on_a_new_home(|store| {
        let BootstrapReport { steps, .. } = run(store, BootstrapRequest { dir: None, dry_run: false });
        assert!(matches!(steps.first(), Some(BootstrapStep { action: BootstrapAction::Create, .. })));

        let runner: Runner = |starts: &[Start]| {
            starts.iter().map(|_| Exit { ending: Ending::Succeeded, output: "0.0.1".into() }).collect()
        };
        let DoctorReport { findings, costs, instructions, .. } =
            run(store, DoctorRequest { fix: false, dry_run: false, home_only: false, runner: Some(runner) });
        assert!(findings.iter().any(|finding| finding.code == FindingCode::HarnessOutdated));
        let Cost { parts, .. } = &costs[0];
        assert!(matches!(parts[0], CostPart { origin: Origin::Framework, .. }));
        let is_read = |InstructionFile { readings, .. }: &InstructionFile| {
            matches!(readings[0], Reading { treatment: Treatment::Read, .. })
        };
        assert!(instructions.iter().any(is_read));

        fs::create_dirs(store.fs, "/fork/defaults".as_ref(), fs::PUBLIC_DIR).unwrap();
        store
            .fs
            .create_file("/fork/defaults/CONSTITUTION.md".as_ref(), b"Ask Acme.\n", fs::PUBLIC_FILE)
            .unwrap();
        let LintReport { backstop, .. } =
            run(store, LintRequest { dir: "/fork".into(), deny: Vec::new(), deny_word: vec!["Acme".into()] });
        let Finding { severity, excerpt, .. } = &backstop[0];
        assert!(
            Severity::fails(*severity) && matches!(excerpt, Some(Excerpt { marked, .. }) if marked == "Acme")
        );
    });
}

#[test]
fn the_preview_is_answered() {
    on_a_new_home(|store| {
        let Snapshot { upgrade, .. } = run(store, PreviewSnapshotRequest { sample: false });
        assert!(matches!(upgrade, Some(UpgradePreview { report, .. }) if !report.changed));
        let ContractPreview { files, .. } = run(store, PreviewContractRequest { harness: Harness::Generic });
        assert!(matches!(files[0], PreviewFile { group: FileGroup::Framework, .. }));
        let NewFile { path, .. } = run(store, PreviewNewFileRequest { path: "policy/team.md".into() });
        assert_eq!(path, "policy/team.md");
        let folder = BTreeMap::from([("guides".to_owned(), FolderEntry::Folder)]);
        let progress = run(store, PreviewUpgradeRequest { folder: Some(folder) });
        assert!(matches!(progress, UpgradeProgress::Needs { needs: FolderNeeds { .. } }));
    });
}

#[test]
fn json_callers_reach_every_operation() {
    struct Names(Vec<&'static str>);
    impl Visitor for Names {
        fn visit<O: Operation>(&mut self) {
            self.0.push(O::NAME);
        }
    }
    let mut names = Names(Vec::new());
    api::each_operation(&mut names);
    assert!(names.0.contains(&"upgrade") && names.0 == api::operation_names());

    let memory = MemoryFs::default();
    let Error { code, hint, .. } =
        api::call(&memory, &context(), "compose", json!({"harness": "pi"})).unwrap_err();
    assert!(code == Code::NotInstalled && hint.is_some());
    let request = InstallAction::Fresh.request(None);
    let message = json!({"context": context(), "operation": "upgrade", "request": request});
    let envelope: Value =
        serde_json::from_str(&api::envelope(api::answer(&memory, &message.to_string()))).unwrap();
    assert_eq!(envelope["reply"]["action"], "install");
    assert!(memory.nodes().contains_key(&Path::new("/home/u/.config/mosaic").join(SEED_FILES[0])));
}

#[test]
fn a_home_on_disk_tells_its_listener() {
    let folder = tempfile::tempdir().unwrap();
    let context = Context { home: Some(folder.path().join("home")), ..context() };
    let heard = RefCell::new(Vec::new());
    let listener = |notice: &Notice| heard.borrow_mut().push(notice.code);
    let store = Store::open(&DiskFs, &context, &listener).unwrap();
    UpgradeRequest::default().run(&store).unwrap();
    ComposeRequest { harness: Harness::Pi }.run(&store).unwrap();
    assert_eq!(*heard.borrow(), [NoticeCode::NotInitialized]);
    assert_eq!(store.take_notices().len(), 1);
}
