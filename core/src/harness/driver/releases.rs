//! The releases of a harness that Mosaic works with, and how to know one when it is installed.

use semver::Version;

use super::probe::Probe;

pub(crate) struct Releases {
    /// One range for each generation of the harness, oldest first. Generations take different options.
    pub ranges: &'static [VersionRange],
    /// The npm packages that hold the program and share its version. A `*` stands for any run of characters.
    pub packages: &'static [&'static str],
    /// Where, in the config folder, an installer puts the program for a shell alias to reach it.
    pub aliased_program: Option<&'static str>,
}

pub(crate) struct VersionRange {
    /// The tests run both ends of a range. Later releases of the same major version are taken to work too.
    pub least: Version,
    pub tested: Version,
    /// How `verify` drives this generation, where the driver's own probe does not fit.
    pub probe: Option<&'static Probe>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum VersionSupport {
    InRange,
    TooOld { least: Version },
    NewerMajor { tested: Version },
}

impl VersionRange {
    pub(crate) const fn new(least: Version, tested: Version) -> Self {
        Self { least, tested, probe: None }
    }
}

impl Releases {
    /// Finds the range of a version's generation, or else the nearest.
    pub(crate) fn range_of(&self, version: &Version) -> Option<&'static VersionRange> {
        self.ranges.iter().rfind(|range| range.least.major <= version.major).or(self.ranges.first())
    }

    pub(crate) fn judge(&self, version: &Version) -> VersionSupport {
        match self.range_of(version) {
            Some(range) if *version < range.least => VersionSupport::TooOld { least: range.least.clone() },
            Some(range) if version.major > range.tested.major => {
                VersionSupport::NewerMajor { tested: range.tested.clone() }
            }
            _ => VersionSupport::InRange,
        }
    }
}
