//! What Mosaic's start hooks say to a harness.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Result;
use crate::base::diff;
use crate::base::notice::{Notice, NoticeCode};
use crate::delivery::{link, scoped_files};
use crate::harness::driver::routes::{Payload, ReadCopy};
use crate::harness::{Harness, HookEvent};
use crate::home::pack_settings::Declaration;
use crate::home::packs::{self, Reach};
use crate::home::store::Store;
use crate::ops::operation::Operation;
use crate::ops::pack;
use crate::sources::install;

/// Answers a start hook, making the home ready first as a launch does.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct HookRequest {
    pub harness: Harness,
    pub event: HookEvent,
    /// Which part of a subagent's law or of the scoped packs, counted from 1, for a harness that limits a hook's text.
    #[serde(default)]
    pub part: Option<usize>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct HookReply {
    /// What the hook prints.
    pub output: String,
}

impl Operation for HookRequest {
    const NAME: &str = "hook";
    type Response = HookReply;

    fn run(self, store: &Store) -> Result<HookReply> {
        let driver = self.harness.driver()?;
        let config_dir = link::config_dir_of(store, self.harness)?;
        let index = self.part.unwrap_or(1).saturating_sub(1);
        let ready = install::make_ready(store, |home| {
            let payload = Payload::read_text(home, self.harness)?;
            let copy = driver.routes.copy_read_at_start(&config_dir, &payload);
            let scoped = if driver.plugin.is_some() { &[] } else { &payload.scoped[..] };
            let part_of = |layers: &[String]| {
                driver.routes.subagent_parts(layers).into_iter().nth(index).unwrap_or_default()
            };
            Ok(match self.event {
                HookEvent::Refresh => {
                    copy.filter(|_| index == 0).map(update).unwrap_or_default() + &part_of(scoped)
                }
                HookEvent::Contract => payload.contract,
                // A subagent that reads the linked copy lacks only the scoped packs.
                HookEvent::Subagent if copy.is_some_and(|copy| copy.read == copy.current) => {
                    part_of(&payload.scoped)
                }
                HookEvent::Subagent => part_of(&payload.law),
            })
        });
        let mut text = match ready {
            // The harness goes on with the linked copy, and a hook that fails would tell nobody.
            Err(error)
                if self.event == HookEvent::Refresh
                    && link::is_linked_in(store, self.harness, &config_dir.dir) =>
            {
                let hint = error.hint.as_ref().map(|hint| format!("; {hint}")).unwrap_or_default();
                let message =
                    format!("cannot refresh the link, so this session has an older contract: {error}{hint}");
                let output = driver.protocol.start_output(
                    self.event,
                    &for_model(&message),
                    &format!("Mosaic: {message}"),
                );
                return Ok(HookReply { output });
            }
            ready => ready?,
        };
        if self.event != HookEvent::Subagent && index == 0 {
            pack::expected::announce(store);
            if self.event == HookEvent::Refresh {
                // Only a link asks for this, and it may have come with a pull of the user's dotfiles.
                link::reclaim(store, [self.harness]);
            }
            let assets_before = link::asset_trees(store, self.harness);
            let outdated = link::on_start(store).into_iter().find(|(harness, _)| *harness == self.harness);
            text.extend(outdated.map(|(_, warning)| for_model(&warning)));
            if driver.assets.is_read_before_refresh && assets_before != link::asset_trees(store, self.harness)
            {
                let message =
                    "your skills, commands or subagents have changed; if one is missing here, start again";
                store.notify(Notice::new(NoticeCode::Delivery, message));
            }
        }
        let mut files_here = None;
        if let Some(plugin) = driver.plugin.filter(|_| self.event == HookEvent::Refresh)
            && packs::within(store, Reach::Here).iter().any(Declaration::is_scoped)
        {
            // A mistake in the settings is reported with the link, and must not keep the contract back.
            let payload = store.read(|home| {
                Payload::read(home, self.harness).or_else(|_| Payload::read_text(home, self.harness))
            })?;
            files_here = Some(scoped_files::provide(store, self.harness, plugin, &config_dir, &payload)?);
        }
        // A harness shows nobody what a hook that succeeds writes to standard error.
        let notices = store.take_notices().into_iter().filter(|notice| notice.code != NoticeCode::Waiting);
        // The other hooks run in a session whose start has already said that the home is pinned.
        let is_news = |code| self.event == HookEvent::Refresh || code != NoticeCode::Pinned;
        let lines: Vec<_> = notices
            .filter(|notice| is_news(notice.code))
            .map(|notice| format!("Mosaic: {}", notice.message))
            .collect();
        let output = driver.protocol.start_output(self.event, &text, &lines.join("\n"));
        let Some(files) = files_here else { return Ok(HookReply { output }) };
        let mut output: Value = serde_json::from_str(&output).unwrap_or_default();
        output["filesHere"] = files;
        Ok(HookReply { output: format!("{output}\n") })
    }
}

/// The model is told, since a headless run shows the user no message.
fn for_model(warning: &str) -> String {
    format!("Pass this warning from Mosaic on to the user, once: {warning}\n")
}

/// Brings a model that has read one copy up to the current one. It sends the changes, or all of it if that is shorter.
fn update(ReadCopy { read, current }: ReadCopy) -> String {
    let changes = diff::unified(&read, &current);
    if changes.is_empty() {
        changes
    } else if changes.len() >= current.len() {
        current
    } else {
        format!(
            "The Mosaic contract has changed since the copy in this conversation was read. These changes \
             supersede it: a line marked `-` no longer holds, and one marked `+` does.\n\n{changes}"
        )
    }
}
