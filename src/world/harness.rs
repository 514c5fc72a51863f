//! The systems that a program runs, and how a scenario and a seed become a run.

use std::any::Any;
use std::sync::Arc;

use super::extensions::Extensions;
use super::setup::PartFactory;
use super::{Models, Plan, Setup, World, server_faults, swarm};
use crate::activity::Handlers;
use crate::check::{self, Check};
use crate::input::{Document, IncidentNote, InputError, Problem, Scenario};
use crate::machine::{AnyPart, Protocol};
use crate::random::{Random, Seed};
use crate::server::ServerCall;

/// A system: its parts, players, checks and faults. The built-in ones are written against this too.
///
/// A closure with the signature of [`System::install`] is a system with no keys of its own.
///
/// ```
/// use liveops_sim::input::{Document, InputError, Scenario};
/// use liveops_sim::world::{Harness, Setup, System};
///
/// struct Guilds;
///
/// impl System for Guilds {
///     fn keys(&self) -> &'static [&'static str] {
///         &["guilds"]
///     }
///
///     fn install(&self, scenario: &Scenario, setup: &mut Setup) -> Result<(), InputError> {
///         let guilds: u32 = scenario.section("guilds")?.unwrap_or(0);
///         setup.notice(format!("{guilds} guilds")); // and its parts, behaviours and checks
///         Ok(())
///     }
/// }
///
/// let scenario = "timezone = 'UTC'\nstart = '2027-05-01'\nduration = '1d'\nguilds = 3";
/// let prepared = Harness::standard().system(Guilds).prepare(&Document::parse(scenario)?, 7)?;
/// assert_eq!(prepared.notices, ["3 guilds"]);
/// # Ok::<(), InputError>(())
/// ```
pub trait System: Send + Sync + 'static {
    /// The scenario keys that it reads: top-level ones, and `design.NAME`.
    fn keys(&self) -> &'static [&'static str] {
        &[]
    }

    /// Reads its keys, and adds itself to a run. This is called for every seed.
    fn install(&self, scenario: &Scenario, setup: &mut Setup) -> Result<(), InputError>;

    /// Copies the files that its keys name into `document`, so that the document stands alone.
    fn inline(
        &self,
        _scenario: &Scenario,
        _setup: &Setup,
        _document: &mut Document,
    ) -> Result<(), InputError> {
        Ok(())
    }

    /// Describes one of its keys, for `liveops schema`.
    fn schema(
        &self,
        _key: &str,
        _generator: &mut schemars::SchemaGenerator,
    ) -> Option<schemars::Schema> {
        None
    }

    /// Keys that shrinking may cut: it drops a section, takes items from a list and lowers a number.
    fn shrinkable(&self) -> &'static [&'static str] {
        &[]
    }
}

impl<F> System for F
where
    F: Fn(&Scenario, &mut Setup) -> Result<(), InputError> + Send + Sync + 'static,
{
    fn install(&self, scenario: &Scenario, setup: &mut Setup) -> Result<(), InputError> {
        self(scenario, setup)
    }
}

/// A set of systems, with the handlers, parsers and battle that they use. Cloning is cheap.
///
/// ```
/// use liveops_sim::championship::{Rated, Teams};
/// use liveops_sim::schedule::{Chain, Context, Parsed};
/// use liveops_sim::world::Harness;
///
/// fn daily_reset(text: &str, _: Context) -> Parsed {
///     (text == "daily reset").then(|| Chain::standard().parse("0 0 5 * * ?"))
/// }
///
/// let harness = Harness::standard().parser_last(daily_reset).battle(Teams(Rated));
/// assert!(harness.chain().parse("daily reset").is_ok());
/// ```
#[derive(Clone, Default)]
pub struct Harness {
    pub(super) systems: Vec<Arc<dyn System>>,
    extensions: Extensions,
}

/// A run that is ready for a driver.
pub struct Prepared {
    pub scenario: Scenario,
    pub seed: u64,
    pub plan: Plan,
    pub parts: Parts,
    pub(crate) world: World,
    pub(crate) models: Models,
    pub checks: Vec<Box<dyn Check>>,
    pub notices: Vec<String>,
    /// With `server.journal`, the same again, whose parts and checks are for the replay.
    pub(crate) twin: Option<Box<Prepared>>,
}

/// Builds the server's parts afresh for each boot.
pub struct Parts(Vec<PartFactory>);

impl Parts {
    pub fn build(&self) -> Vec<Box<dyn AnyPart>> {
        self.0.iter().map(|build| build()).collect()
    }

    /// The protocol of each part, and the server's own.
    pub(crate) fn protocols(&self) -> Vec<Protocol> {
        let parts = self.build().into_iter().map(|part| part.protocol());
        [Protocol::of::<ServerCall>()].into_iter().chain(parts).collect()
    }
}

impl Harness {
    #[must_use]
    pub fn system(mut self, system: impl System) -> Harness {
        self.systems.push(Arc::new(system));
        self
    }

    /// Sets the one `T` that systems get from [`Setup::extension`].
    #[must_use]
    pub fn extend<T: Any + Send + Sync>(mut self, extension: T) -> Harness {
        self.extensions.set(extension);
        self
    }

    pub fn extension<T: Any>(&self) -> Option<&T> {
        self.extensions.get()
    }

    /// Checks a scenario, and expands a seed to a plan.
    pub fn prepare(&self, document: &Document, seed: u64) -> Result<Prepared, InputError> {
        self.prepare_with_secret(document, seed, secret_of(Seed(seed)))
    }

    /// Like [`Harness::prepare`], for a live server, whose secret must not follow from a seed.
    pub(crate) fn prepare_with_secret(
        &self,
        document: &Document,
        seed: u64,
        secret: [u8; 32],
    ) -> Result<Prepared, InputError> {
        let prepare = || -> Result<Prepared, InputError> {
            let mut varied = document.clone();
            let knobs = swarm::draw_knobs(&mut varied, Seed(seed))?;
            let scenario = self.check_keys(varied)?;
            let mut setup = Setup::new(Seed(seed), secret, self.extensions.clone());
            server_faults::install(&mut setup);
            setup.check(check::ServerCheck::default()).check(check::MessageCheck::default());
            for system in &self.systems {
                system.install(&scenario, &mut setup)?;
            }
            let plan = setup.plan(&scenario, knobs)?;
            let Setup { parts, behaviours, models, checks, notices, .. } = setup;
            let world = World::new(&scenario, Seed(seed), behaviours);
            let models = Models::new(scenario.start, models);
            Ok(Prepared {
                scenario,
                seed,
                plan,
                parts: Parts(parts),
                world,
                models,
                checks,
                notices,
                twin: None,
            })
        };
        let with_twin = |prepared: Prepared| {
            let twin = prepared.scenario.server.journal.then(prepare).transpose()?.map(Box::new);
            Ok(Prepared { twin, ..prepared })
        };
        prepare().and_then(with_twin).map_err(|error| document.locate(error))
    }

    /// The same scenario with every file that it names copied in.
    pub fn inline(&self, document: &Document) -> Result<Document, InputError> {
        let inline = || -> Result<Document, InputError> {
            let scenario = self.scenario(document)?;
            let setup = Setup::new(Seed(0), secret_of(Seed(0)), self.extensions.clone());
            let mut alone = document.clone();
            for system in &self.systems {
                system.inline(&scenario, &setup, &mut alone)?;
            }
            Ok(alone)
        };
        inline().map_err(|error| document.locate(error))
    }

    /// Prepares the scenario as written first, so that a mistake is reported with its file and line.
    pub(crate) fn prepare_and_inline(
        &self,
        document: &Document,
        seed: u64,
    ) -> Result<(Prepared, Document), InputError> {
        Ok((self.prepare(document, seed)?, self.inline(document)?))
    }

    /// The same harness as a live server has it: an activity of unknown type is refused.
    #[must_use]
    pub(crate) fn strict(&self) -> Harness {
        let handlers: Handlers = self.extension().cloned().unwrap_or_default();
        self.clone().extend(handlers.strict())
    }

    /// What a live server runs of a scenario: it stands alone, and has no players, faults or downloads.
    pub(crate) fn served(&self, document: &Document) -> Result<Document, InputError> {
        let mut served = document.clone();
        for key in [
            "players",
            "downloads",
            "faults",
            "swarm",
            "at",
            "thresholds",
            "load",
            "incident",
            "seed",
        ] {
            served.remove(key);
        }
        self.prepare_and_inline(&served, 0).map(|(_, alone)| alone)
    }

    /// A scenario that stands alone and gives the run of `seed` without drawing a plan.
    pub fn explicit(&self, document: &Document, seed: u64) -> Result<Document, InputError> {
        let (_, alone) = self.prepare_and_inline(document, seed)?;
        let Prepared { scenario, plan, .. } = self.prepare(&alone, seed)?;
        let mut explicit = scenario.document;
        for key in ["faults", "swarm", "at", "thresholds", "load", "incident"] {
            explicit.remove(key);
        }
        explicit.set_seed(seed);
        let steps: Vec<_> =
            plan.steps.iter().map(|(step, _)| step.to_table(&scenario.zone)).collect();
        if !steps.is_empty() {
            explicit.set("at", steps)?;
        }
        Ok(explicit)
    }

    pub(crate) fn shrinkable(&self) -> impl Iterator<Item = &'static str> + '_ {
        self.systems.iter().flat_map(|system| system.shrinkable()).copied()
    }

    /// Checks the keys that belong to no one system.
    pub fn scenario(&self, document: &Document) -> Result<Scenario, Problem> {
        self.check_keys(document.clone())
    }

    fn check_keys(&self, document: Document) -> Result<Scenario, Problem> {
        IncidentNote::read(&document)?;
        let known = || {
            Scenario::KEYS
                .iter()
                .chain(self.systems.iter().flat_map(|system| system.keys()))
                .copied()
        };
        let top_level = || known().filter(|key| !key.contains('.'));
        if let Some(key) =
            document.keys().keys().find(|key| !top_level().any(|known| known == *key))
        {
            return Err(Problem::at(key, "unknown key").suggest(key, top_level()));
        }
        let designs = || known().filter_map(|key| key.strip_prefix("design."));
        let chosen: toml::Table = document.read("design")?.unwrap_or_default();
        if let Some(key) = chosen.keys().find(|key| !designs().any(|known| known == *key)) {
            return Err(Problem::at(format!("design.{key}"), "unknown key").suggest(key, designs()));
        }
        Scenario::new(document, self.extension().cloned().unwrap_or_default())
    }
}

fn secret_of(seed: Seed) -> [u8; 32] {
    let mut dice = seed.named("secret").dice();
    std::array::from_fn(|_| dice.next_u64() as u8)
}
