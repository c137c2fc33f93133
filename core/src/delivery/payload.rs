//! Reading from a home all that one harness is to get.

use crate::contract::{Layers, PACK_TERMS};
use crate::harness::Harness;
use crate::harness::driver::routes::Payload;
use crate::home::catalog::AssetKind;
use crate::home::grant::Grant;
use crate::home::item::LayerKind;
use crate::home::pack_settings::Declaration;
use crate::home::packs::{self, Reach};
use crate::home::shelves;
use crate::home::sound_servers::SoundServers;
use crate::home::store::Home;
use crate::{Result, contract};

impl Payload {
    /// Reads what a start in the working folder gets.
    pub(crate) fn read(home: &Home, harness: Harness) -> Result<Self> {
        let packs = packs::within(home.store, Reach::Here);
        Self::text_of(home, harness, &packs)?.with_assets(home, &packs).with_servers(home, &packs)
    }

    /// Reads only the assets and the servers, for a report on them. What cannot be read has a finding of its own.
    pub(crate) fn read_assets(home: &Home) -> Self {
        let packs = packs::within(home.store, Reach::Here);
        let servers = Self::default().with_servers(home, &packs).unwrap_or_default();
        Self { catalog: shelves::whole_catalog(home.store, &packs), ..servers }
    }

    /// Leaves out the servers and the assets, so that a mistake in the settings cannot hold up the contract.
    pub(crate) fn read_text(home: &Home, harness: Harness) -> Result<Self> {
        Self::text_of(home, harness, &packs::within(home.store, Reach::Here))
    }

    /// Reads what a link holds, which is the same from every folder.
    pub(crate) fn read_for_link(home: &Home, harness: Harness) -> Result<Self> {
        let mut packs = packs::within(home.store, Reach::All);
        let payload = Self::text_of(home, harness, &packs)?.unscoped();
        // The hook after a tool call goes by the folder, so it serves scoped packs too.
        let mut payload = payload.with_assets(home, &packs);
        if packs.iter().any(Declaration::is_scoped) {
            packs.retain(|pack| !pack.is_scoped());
            payload.catalog = shelves::catalog(home.store, &packs);
        }
        payload.with_servers(home, &packs)
    }

    pub(crate) fn read_text_for_link(home: &Home, harness: Harness) -> Result<Self> {
        Ok(Self::text_of(home, harness, &packs::within(home.store, Reach::All))?.unscoped())
    }

    /// `law` and `scoped` stay, since a link needs hooks enough for the most that any folder gets.
    fn unscoped(self) -> Self {
        Self { contract: self.unscoped_contract.unwrap_or(self.contract), unscoped_contract: None, ..self }
    }

    fn with_assets(self, home: &Home, packs: &[Declaration]) -> Self {
        let catalog = shelves::catalog(home.store, packs);
        let has_scoped_instructions = catalog.of_kind(AssetKind::Instruction).next().is_some();
        Self { catalog, has_scoped_instructions, ..self }
    }

    /// The home's own server wins a name, even one that is left out for a mistake.
    fn with_servers(self, home: &Home, packs: &[Declaration]) -> Result<Self> {
        let SoundServers { servers: own, faults } =
            home.store.recall("", || SoundServers::read(home.store.fs, home.store.root()))?;
        let mut of_packs = packs::servers(home.store, packs);
        of_packs.retain(|name, _| !own.contains_key(name) && !faults.contains_key(name));
        let server_packs = of_packs.iter().map(|(name, (_, pack))| (name.clone(), (*pack).clone())).collect();
        let servers = of_packs.into_iter().map(|(name, (server, _))| (name, server)).chain(own).collect();
        Ok(Self { servers, server_packs, server_faults: faults, ..self })
    }

    fn text_of(home: &Home, harness: Harness, packs: &[Declaration]) -> Result<Self> {
        let origin = home.display();
        let mut layers = Layers::read_of(home, harness, packs)?;
        let (contract, places) = contract::compose_with_places(&layers, &origin)?;
        let is_scoped =
            |name: Option<&str>| packs.iter().any(|pack| pack.is_scoped() && name == Some(&pack.name));
        let mut law = vec![format!("You are bound by this law, from the Mosaic contract in {origin}.\n")];
        let mut scoped = Vec::new();
        let mut instructions = Vec::new();
        for (layer, place) in layers.included.iter().zip(places) {
            let labelled = || contract.text[place.clone()].to_owned();
            law.extend(layer.kind.is_law().then(labelled));
            instructions
                .extend((layer.kind == LayerKind::Instructions && layer.pack().is_none()).then(labelled));
            scoped.extend(is_scoped(layer.pack()).then(labelled));
        }
        let mut unscoped_contract = None;
        if !scoped.is_empty() {
            scoped.insert(
                0,
                format!(
                    "In this folder, the Mosaic contract from {origin} also has these parts. {PACK_TERMS}"
                ),
            );
            layers.included.retain(|layer| !is_scoped(layer.pack()));
            unscoped_contract = Some(contract::compose(&layers, &origin)?.text);
        }
        let grant = Grant::in_home(home.store.root());
        Ok(Self {
            contract: contract.text,
            law,
            instructions,
            unscoped_contract,
            scoped,
            origin,
            grant,
            ..Self::default()
        })
    }
}
