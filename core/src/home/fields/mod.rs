//! The fields of the persona, the profile and the tool notes: their keys, their places and their defaults.

mod markdown;
mod table;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use self::markdown::{LastSection, Place};
use crate::base::text::{self, template};
use crate::home::layout;
use crate::{Code, Error, Result};

/// One of the files that `config` reads and writes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "ConfigSection"))]
pub enum Section {
    Soul,
    User,
    Tools,
    Settings,
}

impl Section {
    pub const ALL: [Self; 4] = [Self::Soul, Self::User, Self::Tools, Self::Settings];

    pub fn name(self) -> &'static str {
        match self {
            Self::Soul => "soul",
            Self::User => "user",
            Self::Tools => "tools",
            Self::Settings => "settings",
        }
    }

    pub fn file(self) -> &'static str {
        match self {
            Self::Soul => layout::SOUL,
            Self::User => layout::USER,
            Self::Tools => layout::TOOLS,
            Self::Settings => layout::SETTINGS,
        }
    }

    pub fn fields(self) -> impl Iterator<Item = &'static Field> {
        FIELDS.iter().filter(move |field| field.section == self)
    }

    /// Fills this section's template. A field for which `answer` has nothing gets its neutral default.
    pub fn render(self, template: &str, answer: impl Fn(&Field) -> Option<String>) -> Result<String> {
        let value_of = |field: &Field| {
            answer(field).filter(|value| !value.trim().is_empty()).unwrap_or_else(|| field.neutral.to_owned())
        };
        // A token in its field's own place is filled by `set`, which checks the value. Any other token is
        // replaced with the value as it is.
        let mut text = template.to_owned();
        for field in self.fields() {
            if field.get(&text) == format!("{{{{{}}}}}", field.token) {
                text = field.place.write(&text, &Value::Null);
            }
        }
        text = markdown::tidy(&template::render(&text, |token| {
            self.fields().find(|field| field.token == token).map(value_of)
        }));
        for field in self.fields() {
            let value = value_of(field);
            if !value.is_empty() {
                text = field.set(&text, &Value::String(value))?;
            }
        }
        Ok(text)
    }
}

impl std::str::FromStr for Section {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Self::ALL.into_iter().find(|section| section.name() == name).ok_or_else(|| {
            Error::new(Code::UnknownKey, format!("unknown section `{name}`"))
                .hint(text::suggest(name, &Self::ALL.map(Self::name)))
        })
    }
}

#[derive(Debug)]
pub struct Field {
    pub section: Section,
    pub key: &'static str,
    /// The name of the field's `{{TOKEN}}` in the section's template.
    pub token: &'static str,
    place: Place,
    /// The default that `init` writes when it gets no answer.
    pub neutral: &'static str,
}

const fn field(
    section: Section,
    key: &'static str,
    token: &'static str,
    place: Place,
    neutral: &'static str,
) -> Field {
    Field { section, key, token, place, neutral }
}

const PROVIDER_COLUMNS: &[(&str, &str)] =
    &[("name", "Name"), ("url", "URL"), ("cli", "CLI"), ("purpose", "Purpose")];

#[rustfmt::skip]
pub static FIELDS: [Field; 11] = {
    use Place::{Item, PersonaName, Prose, Table};
    use Section::{Soul, Tools, User};
    [
        field(Soul, "soul.agentName", "AGENT_NAME", PersonaName, "Assistant"),
        field(Soul, "soul.roleDescription", "ROLE_DESCRIPTION", Item("Role"), "software engineering partner"),
        field(Soul, "soul.communicationStyle", "COMMUNICATION_STYLE", Item("Style"), "direct and concise"),
        field(Soul, "soul.accessibility", "ACCESSIBILITY", Prose("Accessibility"), ""),
        field(Soul, "soul.customGuardrails", "CUSTOM_GUARDRAILS", Prose("Guardrails"), ""),
        field(User, "user.userName", "USER_NAME", Item("Name"), ""),
        field(User, "user.pronouns", "PRONOUNS", Item("Pronouns"), ""),
        field(User, "user.timezone", "TIMEZONE", Item("Timezone"), ""),
        field(User, "user.background", "BACKGROUND", Prose("Background"), ""),
        field(Tools, "tools.gitProviders", "GIT_PROVIDERS", Table("Git providers", PROVIDER_COLUMNS), ""),
        field(Tools, "tools.credentialsLocation", "CREDENTIALS_LOCATION", Prose("Credentials"), ""),
    ]
};

impl Field {
    pub fn by_key(key: &str) -> Option<&'static Self> {
        FIELDS.iter().find(|field| field.key == key)
    }

    /// The key without its section.
    pub fn name(&self) -> &'static str {
        self.key.split_once('.').map_or(self.key, |(_, name)| name)
    }

    /// Reads the field's value, which is `null` if the field is blank or the file does not have it.
    pub fn get(&self, text: &str) -> Value {
        self.place.read(text)
    }

    /// Finds the field's section, if it is prose and nothing follows it in the file.
    pub(crate) fn as_last_section(&self, text: &str) -> Option<LastSection> {
        self.place.as_last_section(text)
    }

    /// Returns the text with this one field changed.
    pub fn set(&self, text: &str, value: &Value) -> Result<String> {
        let invalid = |fault: &str, hint: &str| {
            Error::new(Code::InvalidValue, format!("{} {fault}", self.key)).hint(hint)
        };
        let value = self
            .place
            .accept(value)
            .map_err(|wanted| invalid("cannot take that value", &format!("give it {wanted}")))?;
        if self.get(text) == value {
            return Ok(text.to_owned());
        }
        let changed = self.place.write(text, &value);
        // Markdown can swallow what follows it (an unclosed code fence does), so the result is read back.
        let is_lost = |other: &&Field| other.key != self.key && other.get(&changed) != other.get(text);
        let reads_back = self.get(&changed) == value && markdown::keeps_outline(text, &changed);
        if let Some(other) = self.section.fields().find(is_lost).filter(|_| reads_back) {
            let hint =
                format!("move that field out of this one, with `mosaic config edit {}`", self.section.name());
            Err(invalid(&format!("cannot be set without changing {}", other.key), &hint))
        } else if reads_back {
            Ok(changed)
        } else {
            let hint = format!(
                "close any code fence or comment in the value and the file, or use `mosaic config edit {}`",
                self.section.name()
            );
            Err(invalid("would not read back as it was given", &hint))
        }
    }
}
