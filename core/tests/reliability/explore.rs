//! Puts one scenario through failures, kills and power cuts, and judges what each leaves behind.

use std::collections::{BTreeSet, HashMap};
use std::io::ErrorKind;

use fastrand::Rng;
use mosaic_core::fs::{Fs, MemoryFs};
use mosaic_core::unstable::journal::{self, Journal};
use mosaic_core::{Code, Result};

use crate::disk::{Disk, Image};
use crate::scenarios::Scenario;
use crate::sim::{Call, Failure, FlushSite, Moment, Sim};
use crate::world::{self, Tree, at, has, with_store};

/// Says which promise was broken, and how.
pub type Verdict<T = ()> = std::result::Result<T, String>;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Found {
    Old,
    New,
}

#[derive(Debug, Default)]
pub struct Counts {
    pub failures: usize,
    pub kills: usize,
    pub power_cuts: usize,
}

/// All that must be wholly old or wholly new: every file and link anywhere, the home's folders, the
/// records, and the number of the newest change.
#[derive(PartialEq)]
struct View(Tree, Option<String>);

impl View {
    fn of(fs: &MemoryFs) -> Self {
        let fs = fs.clone();
        let history = fs.list(&at(".state/history")).unwrap_or_default();
        let newest = history.into_iter().map(|(name, _)| name).rfind(|name| name != "stage");
        fs.take(&at(".state/history"));
        fs.take(&at(".state/lock"));
        fs.take(&at(".state/.gitignore"));
        let mut tree = fs.nodes();
        for made_for_the_lock in at(".state").ancestors() {
            tree.remove(made_for_the_lock);
        }
        Self(tree, newest)
    }

    fn difference(&self, other: &Self) -> String {
        let paths: BTreeSet<_> = self.0.keys().chain(other.0.keys()).collect();
        let differing: Vec<_> =
            paths.into_iter().filter(|path| self.0.get(*path) != other.0.get(*path)).collect();
        format!("{differing:?}, history {:?} against {:?}", self.1, other.1)
    }
}

pub struct Explorer<'a> {
    scenario: &'a Scenario,
    skipped_flush: Option<FlushSite>,
    /// The state before the command. It is `None` if the home starts out damaged, so that a reader must
    /// refuse it.
    old: Option<View>,
    new: View,
    /// The changes in the history that start out as empty folders.
    hollow: BTreeSet<u32>,
    judged: HashMap<u64, Found>,
    rng: Rng,
    pub counts: Counts,
}

impl<'a> Explorer<'a> {
    pub fn new(scenario: &'a Scenario, skipped_flush: Option<FlushSite>) -> Self {
        let old = scenario.before.clone();
        let new = scenario.before.clone();
        let old = world::recover(&old).is_ok().then_some(old);
        (scenario.command)(&new).unwrap();
        for tree in old.iter().chain([&new]).map(world::visible) {
            for text in &scenario.users_texts {
                assert!(world::holds(&tree, text), "{}: {text:?} is lost without any fault", scenario.name);
            }
        }
        let is_hollow =
            |id: &u32| scenario.before.list(&at(&format!(".state/history/{id:06}"))) == Ok(Vec::new());
        Self {
            scenario,
            skipped_flush,
            old: old.as_ref().map(View::of),
            new: View::of(&new),
            hollow: (1..100).filter(is_hollow).collect(),
            judged: HashMap::new(),
            rng: Rng::with_seed(1),
            counts: Counts::default(),
        }
    }

    pub fn distinct_states(&self) -> usize {
        self.judged.len()
    }

    fn sim(&self, disk: &Disk, live: MemoryFs) -> Sim<'static> {
        let mut sim = Sim::on(disk, live);
        sim.skipped_flush = self.skipped_flush;
        sim
    }

    /// The calls that the command makes when nothing goes wrong.
    pub fn calls(&self) -> Vec<Call> {
        let sim = Sim::observing(self.scenario.before.clone(), &|_, _, _| {});
        (self.scenario.command)(&sim).unwrap();
        sim.calls.take()
    }

    /// Runs a reader on an image, which must then be wholly old or wholly new.
    fn judge(&mut self, image: &Image) -> Verdict<Found> {
        // No reader looks inside the stage.
        let fingerprint = image.fingerprint(|path| path.contains("/history/stage/"));
        if let Some(found) = self.judged.get(&fingerprint) {
            return Ok(*found);
        }
        let fs = image.mount();
        let found = match (self.read(&fs), &self.old) {
            (Err(error), None) if error.code == Code::StateDamaged => {
                (self.scenario.command)(&fs).map_err(|error| format!("cannot be repaired: {error}"))?;
                self.expect_new(&fs).map(|()| Found::Old)?
            }
            (Err(error), _) => return Err(format!("a reader fails: {error}")),
            (Ok(()), old) => match View::of(&fs) {
                view if view == self.new => Found::New,
                view if old.as_ref() == Some(&view) => Found::Old,
                view => return Err(format!("neither old nor new; from new: {}", view.difference(&self.new))),
            },
        };
        self.judged.insert(fingerprint, found);
        Ok(found)
    }

    /// Recovers, and checks that each change in the history still has all that its undo needs.
    fn read(&self, fs: &MemoryFs) -> Result<()> {
        let check = |home: &mosaic_core::store::Home| {
            if home.manifest()?.is_some() {
                home.installed()?;
            }
            for id in journal::committed_ids(home.store)?.into_iter().filter(|id| !self.hollow.contains(id)) {
                let folder = journal::committed(home.store, id);
                for (index, entry) in Journal::read(home.store, &folder)?.entries.iter().enumerate() {
                    entry.old_node(home.store, &folder, index)?;
                }
            }
            Ok(())
        };
        with_store(fs, |store| store.read(check)).0
    }

    fn expect_new(&self, fs: &MemoryFs) -> Verdict {
        let view = View::of(fs);
        if view == self.new {
            Ok(())
        } else {
            Err(format!("not the new state: {}", view.difference(&self.new)))
        }
    }

    fn cut_power(&mut self, disk: &Disk, is_thorough: bool) -> Vec<Image> {
        let mut images = disk.after_power_cut(&mut self.rng);
        if is_thorough {
            images.extend(disk.after_each_single_loss());
        }
        self.counts.power_cuts += images.len();
        images
    }

    /// Checks that what a finished command reported is true, both now and after a power cut.
    fn judge_outcome(&mut self, sim: &Sim, outcome: &Result<()>) -> Verdict {
        let disk = sim.disk();
        let mut images = self.cut_power(&disk, false);
        images.push(disk.after_kill());
        let Err(error) = outcome else {
            // No recovery runs first, because success means that the whole change is on the disk.
            self.expect_new(&images[0].mount())
                .map_err(|fault| format!("success is not durable: {fault}"))?;
            self.expect_new(&sim.live)?;
            return images.iter().try_for_each(|image| match self.judge(image)? {
                Found::New => Ok(()),
                Found::Old => Err("success was reported, and the home is old".to_owned()),
            });
        };
        let is_old = |view: View| self.old.as_ref().is_none_or(|old| view == *old);
        if error.message.ends_with("nothing was changed") && !is_old(View::of(&sim.live)) {
            return Err(format!("untrue: {error}"));
        }
        let may_be_new = self.old.as_ref() == Some(&self.new) || error.message.contains("either wholly made");
        for image in &images {
            if self.judge(image)? == Found::New && !may_be_new {
                return Err(format!("the home is new after a failure: {error}"));
            }
        }
        Ok(())
    }

    /// Runs the command, and cuts the power before each of its writes and flushes from the `first` call on.
    fn run_with_cuts(&mut self, mut sim: Sim, first: usize) -> Verdict<Vec<Moment>> {
        sim.moments = Some(Default::default());
        let outcome = (self.scenario.command)(&sim);
        if let Err(error) = &outcome
            && sim.failure.get().is_none()
        {
            return Err(format!("the command fails: {error}"));
        }
        let mut moments = sim.moments.take().unwrap().into_inner();
        moments.retain(|moment| moment.call >= first);
        for moment in &moments {
            for image in self.cut_power(&moment.disk, moment.is_flush) {
                self.judge(&image)
                    .map_err(|fault| format!("power cut before call {}: {fault}", moment.call))?;
            }
        }
        self.judge_outcome(&sim, &outcome)?;
        Ok(moments)
    }

    /// Kills the command at each moment. Where it was about to flush, and so has the most unflushed, the
    /// rerun has its power cut at every step; elsewhere only once it has finished.
    fn kill_and_rerun(&mut self, moments: &[Moment]) -> Verdict {
        for Moment { call, is_flush, disk } in moments {
            self.counts.kills += 1;
            let context = |fault| format!("killed before call {call}, then: {fault}");
            let image = disk.after_kill();
            if self.judge(&image).map_err(context)? == Found::New && !self.scenario.is_repeatable {
                continue;
            }
            let sim = self.sim(disk, image.mount());
            // A reader that finds nothing pending reports nothing, and so promises nothing.
            if self.old.as_ref() == Some(&self.new) && !has(&sim.live, ".state/history/pending") {
                continue;
            }
            if *is_flush {
                self.run_with_cuts(sim, 0).map_err(context)?;
            } else {
                let outcome = (self.scenario.command)(&sim);
                outcome.clone().map_err(|error| context(error.to_string()))?;
                self.judge_outcome(&sim, &outcome).map_err(context)?;
            }
        }
        Ok(())
    }

    pub fn crash_everywhere(&mut self) -> Verdict {
        let before = &self.scenario.before;
        let moments = self.run_with_cuts(self.sim(&Disk::holding(before), before.clone()), 0)?;
        self.kill_and_rerun(&moments)
    }

    /// Fails the last flush, after which the most has to be rolled back, and crashes at each step of the
    /// rollback.
    pub fn crash_while_taking_back(&mut self) -> Verdict {
        let calls = self.calls();
        let call = calls.iter().rposition(|call| matches!(call, Call::Flush(_))).unwrap();
        let before = &self.scenario.before;
        let sim = self.sim(&Disk::holding(before), before.clone());
        sim.failure.set(Some(Failure { call, cause: ErrorKind::Other, is_lasting: false }));
        let mut moments =
            self.run_with_cuts(sim, call + 1).map_err(|fault| format!("last flush failed: {fault}"))?;
        // Later kills leave what `crash_everywhere` finds in a rollback.
        moments.truncate(2);
        self.kill_and_rerun(&moments).map_err(|fault| format!("last flush failed: {fault}"))
    }

    /// Fails each call, both once and from then on. A write or flush gets every cause; reads take the causes
    /// in turn.
    pub fn fail_everywhere(&mut self) -> Verdict {
        const CAUSES: [ErrorKind; 3] =
            [ErrorKind::Other, ErrorKind::StorageFull, ErrorKind::PermissionDenied];
        let disk = Disk::holding(&self.scenario.before);
        for (call, kind) in self.calls().into_iter().enumerate() {
            let turns = if kind == Call::Look { 2 } else { 4 };
            for turn in 0..turns {
                let failure = Failure { call, cause: CAUSES[(call + turn) % 3], is_lasting: turn == 0 };
                let sim = self.sim(&disk, self.scenario.before.clone());
                sim.failure.set(Some(failure));
                self.counts.failures += 1;
                let outcome = (self.scenario.command)(&sim);
                self.judge_outcome(&sim, &outcome).map_err(|fault| format!("{failure:?}: {fault}"))?;
            }
        }
        Ok(())
    }
}
