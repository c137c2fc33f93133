//! Reading from a home all that one harness is to get.

use crate::contract::Layers;
use crate::harness::Harness;
use crate::harness::driver::routes::Payload;
use crate::home::grant::Grant;
use crate::home::sound_servers::SoundServers;
use crate::home::store::Home;
use crate::{Result, contract};

impl Payload {
    pub(crate) fn read(home: &Home, harness: Harness) -> Result<Self> {
        let SoundServers { servers, faults } = SoundServers::read(home.store.fs, home.store.root())?;
        Ok(Self { servers, server_faults: faults, ..Self::read_text(home, harness)? })
    }

    /// Leaves out the servers, so that a mistake in the settings cannot hold up the contract.
    pub(crate) fn read_text(home: &Home, harness: Harness) -> Result<Self> {
        let origin = home.display();
        let (contract, law_ranges) = contract::compose_with_law(&Layers::read(home, harness)?, &origin)?;
        let mut law = vec![format!("You are bound by this law, from the Mosaic contract in {origin}.\n")];
        law.extend(law_ranges.into_iter().map(|range| contract.text[range].to_owned()));
        let grant = Grant::in_home(home.store.root());
        Ok(Self { contract: contract.text, law, origin, grant, ..Self::default() })
    }
}
